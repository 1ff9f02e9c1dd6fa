package parts

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/rows"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
	"github.com/fovea-dag/fovea/schemas"
)

// A Workplace is one try of a job.
type Workplace struct {
	Session *store.Session
	Batch   *store.Batch
	// Call has the inputs, less one whose parts are inherited, and a folder that goes with the try.
	Call *kind.Call
	// Sound reports an input that has changed since it was hashed.
	Sound func() error
}

// A Builder makes the parts of one job.
type Builder struct {
	Workplace
	*memory
	job    Job
	family key.Key
	pieces []piece // of the job's port

	// parts is set once all are made.
	parts    []*part
	withheld []string
	// overruled are the results from before a forced job, whose rows must not come back.
	overruled   []store.Member
	ran, reused int

	mu      sync.Mutex
	names   int
	unsaved []*part // those that are new, and in no result
	saved   time.Time
	damage  error
	// absorbed are the partial results that the job's own will replace.
	absorbed map[*store.Result]bool
	facts    func() *facts
	said     map[string]bool
}

// New finds the work that a job can reuse, unless it is forced, and the parts of its input.
func New(ctx context.Context, job Job, force bool, place Workplace) (*Builder, error) {
	b := &Builder{
		Workplace: place, memory: &memory{store: place.Session.Store}, job: job, family: key.Family(job.Job, job.Key),
		saved: time.Now(), absorbed: map[*store.Result]bool{}, said: map[string]bool{},
	}
	b.facts = sync.OnceValue(func() *facts {
		if i := slices.IndexFunc(b.earlier, func(e *earlier) bool { return !e.Facts.IsZero() }); i >= 0 {
			return readFacts(b.store.Note(b.earlier[i].Facts))
		}
		return &facts{}
	})
	err := disk.MkdirAll(b.Call.OutDir)
	if force {
		b.overruled = b.store.Members(b.family.Digest)
	}
	if err == nil && !force {
		err = b.Session.Hold(ctx, func() ([]content.Digest, error) {
			b.memory = recall(b.store, job, b.family.Digest)
			for _, e := range b.earlier {
				if e.Result.Rows.Partial {
					_ = b.store.Enrol(e.Result) // so that gc takes it for this run's
				}
			}
			return xslices.Map(b.earlier, func(e *earlier) content.Digest { return e.Key }), nil
		})
	}
	if err == nil {
		err = b.findPieces(ctx)
	}
	return b, cmp.Or(b.Damage(), err)
}

func (b *Builder) findPieces(ctx context.Context) error {
	p := b.job.Parts
	switch {
	case p.Inherited:
		tables, err := stored(ctx, b.store, b.job, func(err error) {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.damage = err
		})
		if err != nil {
			return err
		}
		b.Call.Inputs[p.Port] = slices.Concat(tables...)
		b.pieces, err = piecesOf(ctx, tables, b.scratch)
		return inputError(p.Port, err)
	case p.RowWise:
		var err error
		b.pieces, err = split(ctx, p.Size, b.Call.Inputs[p.Port], b.contract(), b.scratch)
		return inputError(p.Port, err)
	}
	return nil
}

func inputError(port string, err error) error {
	if err != nil {
		return fmt.Errorf("input %s: %w", port, err)
	}
	return nil
}

// contract is that of the job's port, which gives a CSV file its types.
func (b *Builder) contract() *schemas.Contract {
	if b.job.Kind == nil {
		return nil
	}
	return b.job.Kind.Inputs[slices.IndexFunc(b.job.Kind.Inputs, func(p kind.Port) bool { return p.Name == b.job.Parts.Port })].Contract
}

// Damage is what was wrong with a stored input, which a kind may have passed on in other words.
func (b *Builder) Damage() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.damage
}

// scratch is a new path in the try's folder. No port's name starts with a dot.
func (b *Builder) scratch() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.names++
	return filepath.Join(b.Call.OutDir, fmt.Sprint(".", b.names))
}

func take(ctx context.Context, batch *store.Batch, path string) (item content.Item, err error) {
	item.Mode = content.File
	item.Digest, item.Size, err = batch.Take(ctx, path)
	return item, err
}

// partsAtOnce is how many are made before idle cores are given back.
const partsAtOnce = 32

// saveEvery bounds the work that a kill can lose.
const saveEvery = 30 * time.Second

// build fills the gaps in parts, which has each one's name there.
func (b *Builder) build(ctx context.Context, parts []*part, names []content.Digest, write func(i int) (*part, error)) error {
	var gaps []int
	first := map[content.Digest]int{}
	for i, p := range parts {
		if _, repeated := first[names[i]]; p == nil && !repeated {
			first[names[i]], gaps = i, append(gaps, i)
		}
	}
	for chunk := range slices.Chunk(gaps, partsAtOnce) {
		err := b.Call.Parallel(ctx, len(chunk), func(k int) error {
			p, err := write(chunk[k])
			if err != nil {
				return err
			}
			p.Name, parts[chunk[k]] = names[chunk[k]], p
			b.mu.Lock()
			defer b.mu.Unlock()
			b.unsaved = append(b.unsaved, p)
			return nil
		})
		if err == nil && time.Since(b.saved) > saveEvery {
			err = b.Save(ctx)
		}
		if err != nil {
			return err
		}
	}
	for i, p := range parts {
		if p == nil {
			parts[i] = parts[first[names[i]]]
		}
	}
	b.parts = parts
	return agree(parts)
}

// Keys of [entry.Same].
const (
	columnsOf = "columns of "
	answer    = columnsOf + "the answer"
)

func agree(parts []*part) error {
	firsts := map[string]int{}
	for i, p := range parts {
		for _, what := range slices.Sorted(maps.Keys(p.Same)) {
			if _, stated := firsts[what]; !stated {
				firsts[what] = i
			}
			was, is := parts[firsts[what]].Same[what], p.Same[what]
			switch {
			case was == is:
			case strings.HasPrefix(what, columnsOf):
				return fmt.Errorf("the %s must be the same in every part: %s", what,
					differentColumns(is, fmt.Sprint("part ", i+1), was, fmt.Sprint("part ", firsts[what]+1)))
			default:
				return fmt.Errorf("%s must be the same in all rows, and is %s in part %d and %s in part %d",
					what, is, i+1, was, firsts[what]+1)
			}
		}
	}
	return nil
}

func spellColumns(t *schemas.Table) string { return strings.Join(rows.Columns(t), "\n") }

// differentColumns names the first difference between two results of [spellColumns].
func differentColumns(these, here, those, there string) string {
	a, b := strings.Split(these, "\n"), strings.Split(those, "\n")
	for i := range min(len(a), len(b)) {
		name, typeHere, _ := strings.Cut(a[i], `" `)
		typeThere, same := strings.CutPrefix(b[i], name+`" `)
		if same && typeHere != typeThere {
			return fmt.Sprintf(`column %s" is %s in %s and %s in %s`, name, typeHere, here, typeThere, there)
		}
	}
	return fmt.Sprintf("%s has [%s], and %s has [%s]", here, strings.Join(a, ", "), there, strings.Join(b, ", "))
}

// A Record is what a result says of its parts.
type Record struct {
	Outputs []store.Output
	Rows    store.Rows
	Notes   []content.Digest
}

// record adds the listings and the index of some parts to a batch.
func record(batch *store.Batch, outputs []graph.Output, parts []*part, x index, remembered []byte) (r Record, err error) {
	note := func(text []byte) content.Digest {
		digest := content.Of(text)
		r.Notes = append(r.Notes, digest)
		err = cmp.Or(err, batch.Write(digest, func() []byte { return text }))
		return digest
	}
	for i, output := range outputs {
		files := xslices.Map(parts, func(p *part) content.Item { return p.files[i] })
		folder, listErr := folderOf(batch, output.Port, output.Name(), files)
		r.Outputs, err = append(r.Outputs, folder), cmp.Or(err, listErr)
	}
	x.Version, x.Parts = indexVersion, xslices.Map(parts, func(p *part) entry { return p.entry })
	if answered := slices.Concat(xslices.Map(parts, func(p *part) []byte { return p.answered })...); len(answered) > 0 {
		x.Rows = note(answered)
	}
	if len(remembered) > 0 {
		x.Facts = note(remembered)
	}
	text, _ := json.Marshal(x) // it holds nothing that JSON cannot
	r.Rows.Index = note(text)
	return r, err
}

func (b *Builder) outputs() []graph.Output {
	return xslices.Filter(b.job.Outputs, func(o graph.Output) bool { return o.InParts })
}

// Save makes a partial result of the parts that a kind has made so far, if its inputs have not changed.
func (b *Builder) Save(ctx context.Context) error {
	b.mu.Lock()
	parts := b.unsaved
	b.unsaved, b.saved = nil, time.Now()
	b.mu.Unlock()
	if len(parts) == 0 || b.job.Batched() { // whose batches are results already
		return nil
	}
	if err := b.Sound(); err != nil {
		return err
	}
	r, err := record(b.Batch, b.outputs(), parts, index{}, nil)
	if err != nil {
		return err
	}
	lines := b.family.Lines + "partial\t" + r.Rows.Index.String() + "\n"
	r.Rows.Family, r.Rows.Partial = b.family.Digest, true
	result := &store.Result{
		Key: content.Of([]byte(lines)), Lines: lines, Outputs: r.Outputs, Notes: r.Notes, Rows: r.Rows, Started: time.Now(),
	}
	_, err = b.Batch.Commit(ctx, result, true)
	b.absorb(result)
	return err
}

func (b *Builder) absorb(r *store.Result) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if r.Rows.Partial {
		b.absorbed[r] = true
	}
}

// Finish describes the outputs that are in parts. Those that a kind has written as one file are cut now.
func (b *Builder) Finish(ctx context.Context) (r Record, err error) {
	if b.parts == nil {
		r.Outputs, err = xslices.TryMap(b.outputs(), func(output graph.Output) (store.Output, error) { return b.cut(ctx, output) })
		return r, err
	}
	r, err = record(b.Batch, b.outputs(), b.parts, index{Withheld: b.withheld}, b.facts().note())
	r.Rows.Family, r.Rows.Ran, r.Rows.Reused = b.family.Digest, b.ran, b.reused
	return r, err
}

func (b *Builder) cut(ctx context.Context, output graph.Output) (store.Output, error) {
	reader, _, err := b.written(b.Call.OutDir, output.Port)
	if err != nil {
		return store.Output{}, err
	}
	saved, err := b.job.Parts.Size.Split(ctx, reader, b.scratch)
	if err != nil {
		return store.Output{}, err
	}
	files, err := xslices.TryMap(saved, func(f rows.File) (content.Item, error) { return take(ctx, b.Batch, f.Path) })
	if err != nil {
		return store.Output{}, err
	}
	return folderOf(b.Batch, output.Port, output.Name(), files)
}

// written opens the table that a kind has left for a port.
func (b *Builder) written(dir, port string) (_ *schemas.Reader, path string, _ error) {
	path = filepath.Join(dir, port, port+".parquet")
	if _, err := os.Stat(path); err != nil {
		return nil, "", fmt.Errorf("%s wrote no table to its output %s; for no rows, write an empty one", b.job.Kind.Name, port)
	}
	reader, err := schemas.Open(schemas.Source{Path: path})
	return reader, path, err
}

// Stored tidies up once the job's result is in the store.
func (b *Builder) Stored() {
	for _, member := range b.overruled {
		if member.Key != b.job.Key.Digest {
			_ = disk.Remove(member.Path) // or else the job's own rows still come first
		}
	}
	for result := range b.absorbed {
		b.store.Dismiss(result)
	}
}
