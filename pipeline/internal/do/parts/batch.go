package parts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/fovea-dag/fovea/internal/rows"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
	"github.com/fovea-dag/fovea/schemas"
)

// A Batch is rows for one run of a command, in a file that the runner may move.
type Batch struct {
	Question
	Path   string
	Number int
}

func (b Batch) String() string {
	switch n := len(b.IDs); {
	case n == 0:
		return fmt.Sprintf("batch %d (no rows)", b.Number)
	case n <= 4:
		return fmt.Sprintf("batch %d (%s)", b.Number, strings.Join(b.IDs, ", "))
	default:
		return fmt.Sprintf("batch %d (%d rows: %s, %s … %s)", b.Number, n, b.IDs[0], b.IDs[1], b.IDs[n-1])
	}
}

// A BatchError is the command's own failure on a batch.
type BatchError struct {
	Batch Batch
	Err   error
}

func (e *BatchError) Error() string { return e.Batch.String() + ": " + e.Err.Error() }
func (e *BatchError) Unwrap() error { return e.Err }

// A Runner waits for the resources of one batch. The caller calls release when it is done with them.
type Runner func(ctx context.Context) (run func(Batch) (*store.Result, error), release func(), err error)

// mostBatchBytes ends a batch of large rows early, since a job's folder has a copy of it.
const mostBatchBytes = 1 << 30

// A questioner has a survey's unknown rows answered.
type questioner struct {
	*Builder
	*survey
	runner    Runner
	keepGoing bool

	open    *draft
	batches int
	running sync.WaitGroup

	mu sync.Mutex // of the survey, too
	// model is the part whose columns all answers must have, and modelName says where it is from.
	model     *part
	modelName string
	failure   error
	// passed are the failures of batches that the others have gone on after.
	passed []error
}

// A draft is a batch that is being written.
type draft struct {
	Batch
	file   *os.File
	writer *schemas.Writer
	bytes  int
}

// ask starts no batch after a failure, unless it is to keep going. It lets those that run finish, since each is kept.
func (q *questioner) ask(ctx context.Context) error {
	for _, p := range slices.Concat(q.survey.parts, q.tables) {
		if p != nil && q.total > 0 {
			q.failure = cmp.Or(q.failure, q.compare(p, "an earlier run"))
		}
	}
	q.Call.Progress(0, q.ran)
	err, first := q.failed(), 0
	for i := 0; err == nil && i < len(q.survey.pieces); i++ {
		err = q.askOf(ctx, i, first)
		first += q.length(i)
	}
	if err == nil && q.open != nil {
		err = q.send(ctx)
	}
	if q.open != nil {
		_ = q.open.file.Close() // it goes with the try's folder
	}
	q.running.Wait()
	switch n := len(q.passed); {
	case n == 1:
		return q.passed[0]
	case n > 1:
		return fmt.Errorf("%d batches failed, which the log lists; first %w", n, q.passed[0])
	}
	return cmp.Or(q.failure, err)
}

func (q *questioner) failed() error {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.failure
}

// askOf adds the unknown rows of a piece, which starts at row first of the input, to batches.
func (q *questioner) askOf(ctx context.Context, piece, first int) error {
	digests := q.digests[piece]
	q.mu.Lock()
	unknown := xslices.Where(digests, func(digest rows.Digest) bool {
		isNew := q.places[digest] == nowhere
		if isNew {
			q.places[digest] = asked
		}
		return isNew
	})
	q.mu.Unlock()
	// A table without rows still needs the command, to say what the columns are.
	if len(unknown) == 0 && (q.total > 0 || piece > 0) {
		return nil
	}
	table, err := read(q.survey.pieces[piece])
	if err != nil {
		return err
	}
	idOf := func(row int) string { return fmt.Sprint("row ", first+row+1) }
	if id, err := table.Column("id"); err == nil {
		idOf = id.Text
	}
	table, _ = table.Select(q.sent...) // which the survey has found
	for more := true; more && err == nil; more = len(unknown) > 0 {
		if err := q.begin(); err != nil {
			return err
		}
		now := unknown[:min(len(unknown), q.job.Parts.Batch-len(q.open.Rows))]
		unknown = unknown[len(now):]
		q.open.Rows = append(q.open.Rows, xslices.Pick(digests, now)...)
		q.open.IDs = append(q.open.IDs, xslices.Map(now, idOf)...)
		err = q.open.write(table, now)
		if err == nil && (len(q.open.Rows) == q.job.Parts.Batch || q.open.bytes >= mostBatchBytes) {
			err = q.send(ctx)
		}
	}
	return err
}

func (q *questioner) begin() error {
	if q.open != nil {
		return nil
	}
	q.batches++
	question := Question{Family: q.family.Digest, Withheld: q.survey.withheld, Sent: q.sent}
	batch := Batch{Question: question, Path: q.scratch(), Number: q.batches}
	file, err := os.Create(batch.Path)
	if err == nil {
		q.open = &draft{Batch: batch, file: file, writer: schemas.NewWriter(file)}
	}
	return err
}

func (d *draft) write(table *schemas.Table, picked []int) (err error) {
	if len(picked) < table.Len() {
		table, err = table.Take(picked)
	}
	if err != nil {
		return err
	}
	d.bytes += table.Size()
	return d.writer.Write(table)
}

// send starts the open batch, as soon as there are resources for it.
func (q *questioner) send(ctx context.Context) error {
	d := q.open
	q.open = nil
	if err := errors.Join(d.writer.Close(), d.file.Close()); err != nil {
		return err
	}
	run, release, err := q.runner(ctx)
	if err != nil {
		return err
	}
	if err := q.failed(); err != nil {
		release()
		return err
	}
	q.running.Go(func() {
		defer release() // after a failure is known, so that no other batch takes its place
		result, err := run(d.Batch)
		_ = disk.Remove(d.Path)
		q.mu.Lock()
		defer q.mu.Unlock()
		if _, own := errors.AsType[*BatchError](err); own && q.keepGoing {
			q.passed = append(q.passed, err)
			return
		}
		if err == nil {
			err = q.receive(context.WithoutCancel(ctx), d.Batch, result)
		}
		q.failure = cmp.Or(q.failure, err)
	})
	return nil
}

func (q *questioner) receive(ctx context.Context, batch Batch, result *store.Result) error {
	e := readEarlier(q.Session.Store, result, q.job.ports())
	if e == nil {
		return &store.DamageError{What: "the answer to " + batch.String()}
	}
	if err := q.compare(e.parts[0], batch.String()); err != nil {
		return err
	}
	q.absorb(result)
	before := q.unknown
	q.locate(ctx, e)
	if before-q.unknown < len(batch.Rows) {
		return &store.DamageError{What: "the answer to " + batch.String()}
	}
	q.Call.Progress(q.ran-q.unknown, q.ran)
	return nil
}

// compare holds answers to the columns of the first. Of two batches that differ, either may be at fault, so neither is kept.
func (q *questioner) compare(p *part, name string) error {
	if q.model == nil {
		q.model, q.modelName = p, name
	}
	if p.Same[answer] == q.model.Same[answer] {
		return nil
	}
	remedy := "have the command state each column's type, so that it does not depend on the rows"
	switch schemas.TextFormat(q.job.Outputs[0].Path) {
	case "":
	case "json":
		remedy = "give the output's types with schema:, and end its name in .jsonl if it has an object a line"
	default:
		remedy = "give the output's types with schema:, or write Parquet"
	}
	orForce := ""
	for _, e := range []*earlier{p.from, q.model.from} {
		if e.Result.Rows.Partial {
			q.Session.Dismiss(e.Result)
		} else {
			orForce = "; or, if the earlier run is at fault, redo all rows with --force"
		}
	}
	return fmt.Errorf("every batch must give the same columns, but %s; %s",
		differentColumns(p.Same[answer], name, q.model.Same[answer], q.modelName), remedy+orForce)
}

// FirstRows is a batch of the input's first rows, whether or not they have answers.
func (b *Builder) FirstRows() (Batch, error) {
	s := &survey{pieces: b.pieces}
	if err := s.chooseColumns(b.job.Parts.Columns); err != nil {
		return Batch{}, err
	}
	table, err := read(b.pieces[0])
	if err != nil {
		return Batch{}, err
	}
	table, _ = table.Select(s.sent...)
	batch := Batch{Path: b.scratch(), Number: 1}
	return batch, rows.Save(batch.Path, table.Slice(0, min(table.Len(), b.job.Parts.Batch)))
}
