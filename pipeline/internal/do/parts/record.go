package parts

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/fovea-dag/fovea/internal/rows"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
	"github.com/fovea-dag/fovea/schemas"
)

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
	r, err := record(b.Batch, b.job.inParts(), parts, index{}, nil)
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
	if b.parts == nil && len(b.job.inParts()) > 0 {
		r.Outputs, err = xslices.TryMap(b.job.inParts(), func(output graph.Output) (store.Output, error) { return b.cut(ctx, output) })
		return r, err
	}
	r, err = record(b.Batch, b.job.inParts(), b.parts, index{Withheld: b.withheld}, b.facts().note())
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
	if !disk.Exists(path) {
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
