package parts

import (
	"context"
	"fmt"
	"sync"

	"github.com/fovea-dag/fovea/internal/rows"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/schemas"
)

// A survey is the rows of a command's input, and which of them have answers.
type survey struct {
	*memory
	pieces []piece
	// sent are the columns that the command gets, and withheld the others.
	sent, withheld []string
	names          []content.Digest // of the parts
	parts          []*part          // nil where no earlier result has the whole part
	digests        [][]rows.Digest  // of the rows of those
	total, unknown int

	// places says where each of those rows' answers is among tables.
	places map[rows.Digest]rows.Place
	tables []*part
}

// nowhere is the place of a row that has no answer, and asked that of one which is in a batch.
var nowhere, asked = rows.Place{Table: -1}, rows.Place{Table: -2}

// surveyRows reads only the parts that are new.
func surveyRows(ctx context.Context, m *memory, job Job, pieces []piece, call *kind.Call) (*survey, error) {
	s := &survey{
		memory: m, pieces: pieces, places: map[rows.Digest]rows.Place{},
		names: make([]content.Digest, len(pieces)), parts: make([]*part, len(pieces)), digests: make([][]rows.Digest, len(pieces)),
	}
	if err := s.chooseColumns(job.Parts.Columns); err != nil {
		return nil, err
	}
	what := fmt.Sprintf("%s %q", job.Sight.Code.Parts, s.sent)
	err := call.Parallel(ctx, len(pieces), func(i int) error {
		s.names[i] = nameOf(what, pieces[i], nil)
		s.parts[i] = m.find(s.names[i])
		if s.parts[i] != nil {
			return nil
		}
		table, err := read(pieces[i], s.withheld...)
		if err == nil {
			table, _ = table.Select(s.sent...) // which chooseColumns has found
			s.digests[i] = rows.Digests(table)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for i := range pieces {
		s.total += s.length(i)
		for _, digest := range s.digests[i] {
			s.places[digest] = nowhere
		}
	}
	if s.total == 0 { // the columns are then those that the command gives no rows
		clear(s.parts)
	}
	s.unknown = len(s.places)
	for _, e := range m.earlier {
		s.locate(ctx, e)
	}
	return s, ctx.Err()
}

func (s *survey) length(piece int) int {
	if s.parts[piece] != nil {
		return s.parts[piece].Rows
	}
	return len(s.digests[piece])
}

func (s *survey) chooseColumns(columns []string) error {
	reader, err := open(s.pieces[0], nil)
	if err != nil {
		return err
	}
	if columns == nil {
		columns = reader.Shape().Names()
	}
	sent, err := reader.Shape().Select(columns...)
	if err != nil {
		return fmt.Errorf("columns: %w", err)
	}
	s.sent, s.withheld = sent.Names(), reader.Shape().Without(columns...).Names()
	return nil
}

// locate takes the answers that are still wanted from a result. A damaged file has none.
func (s *survey) locate(ctx context.Context, e *earlier) {
	for _, p := range e.parts {
		used := false
		for row := 0; s.unknown > 0 && row < len(p.answered)/len(rows.Digest{}); row++ {
			if place, wanted := s.places[p.row(row)]; !wanted || place.Table >= 0 {
				continue
			}
			if !used && s.store.Verify(ctx, p.files[0]) != nil {
				break
			}
			if !used {
				used, s.tables = true, append(s.tables, p)
			}
			s.places[p.row(row)] = rows.Place{Table: len(s.tables) - 1, Row: row}
			s.unknown--
		}
	}
}

// RunCommand has the rows without an answer answered in batches, and lays all answers out as the input's parts are.
func (b *Builder) RunCommand(ctx context.Context, keepGoing bool, runner Runner) error {
	s, err := surveyRows(ctx, b.memory, b.job, b.pieces, b.Call)
	if err != nil {
		return inputError(b.job.Parts.Port, err)
	}
	b.withheld, b.ran, b.reused = s.withheld, s.unknown, s.total-s.unknown
	q := &questioner{Builder: b, survey: s, runner: runner, keepGoing: keepGoing}
	if err := q.ask(ctx); err != nil {
		return err
	}
	for _, p := range s.tables {
		b.absorb(p.from.Result)
	}
	answers := &answers{survey: s, model: q.model, loaded: map[*part]*schemas.Table{}}
	err = b.build(ctx, s.parts, s.names, func(i int) (*part, error) {
		table, err := answers.join(ctx, i)
		if err != nil {
			return nil, err
		}
		path := b.scratch()
		if err := rows.Save(path, table); err != nil {
			return nil, err
		}
		file, err := take(ctx, b.Batch, path)
		described := entry{Rows: table.Len(), Same: q.model.Same}
		return &part{entry: described, files: []content.Item{file}, answered: joinDigests(s.digests[i])}, err
	})
	if s.total == 0 { // the types that a command gives no rows say nothing of those that it gives some
		for _, p := range b.parts {
			p.Name = content.Digest{}
		}
	}
	return err
}

// answers reads the files that hold them, and keeps some in memory, since neighbouring parts draw on the same.
type answers struct {
	*survey
	model *part // has the columns, for a part without rows

	mu     sync.Mutex
	loaded map[*part]*schemas.Table
	bytes  int
}

const mostLoaded = 64 << 20

func (a *answers) load(ctx context.Context, p *part) (*schemas.Table, error) {
	a.mu.Lock()
	table := a.loaded[p]
	a.mu.Unlock()
	if table != nil {
		return table, nil
	}
	file := p.files[0]
	check := func() error { return a.store.Verify(ctx, file) }
	table, err := read(piece{{Path: a.store.Path(file.Digest), Check: check}}, p.from.Withheld...)
	if err != nil {
		return nil, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.bytes += table.Size()
	if a.bytes > mostLoaded {
		clear(a.loaded)
		a.bytes = table.Size()
	}
	a.loaded[p] = table
	return table, nil
}

// join puts the withheld columns of a piece in front of its rows' answers.
func (a *answers) join(ctx context.Context, piece int) (table *schemas.Table, err error) {
	places := xslices.Map(a.digests[piece], func(digest rows.Digest) rows.Place { return a.places[digest] })
	if len(places) > 0 {
		table, err = rows.Gather(places, func(i int) (*schemas.Table, error) { return a.load(ctx, a.tables[i]) })
	} else {
		table, err = a.load(ctx, a.model)
	}
	if err != nil {
		return nil, err
	}
	table = table.Slice(0, len(places))
	if len(a.withheld) == 0 {
		return table, nil
	}
	front, err := read(a.pieces[piece], a.sent...)
	if err != nil {
		return nil, err
	}
	return front.With(table.Columns()...), checkClash(table, a.withheld)
}
