package parts

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/threshold"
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
	// files are those of an output folder that the kind has named, by path.
	files map[string]namedFile
}

// New finds the work that a job can reuse, unless it is forced, and the parts of its input.
func New(ctx context.Context, job Job, force bool, place Workplace) (*Builder, error) {
	b := &Builder{
		Workplace: place, memory: &memory{store: place.Session.Store}, job: job, family: key.Family(job.Job, job.Key),
		saved: time.Now(), absorbed: map[*store.Result]bool{}, said: map[string]bool{}, files: map[string]namedFile{},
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
	if item.Size >= threshold.Bulky { // while the other parts are made
		disk.StartSync(path)
	}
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
