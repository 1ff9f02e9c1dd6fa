package parts

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/schemas"
)

// RunKind runs a kind on each part that has no result or, unless it is row-wise, once.
func (b *Builder) RunKind(ctx context.Context) error {
	k, port := b.job.Kind, b.job.Parts.Port
	if !b.job.Parts.RowWise {
		call := *b.Call
		call.Parts = b
		return k.Invoke(ctx, b.job.Params, &call)
	}
	loaded := map[string]*kind.Loaded{}
	for name := range b.Call.Inputs {
		loaded[name] = &kind.Loaded{}
	}
	delete(loaded, port)
	_, err := b.Make(ctx, xslices.Map(b.pieces, func(files piece) kind.Part {
		return kind.Part{Files: func() []kind.File { return files }, Write: func(call *kind.Call) (string, error) {
			call.Inputs, call.Loaded = maps.Clone(call.Inputs), loaded
			call.Inputs[port] = files
			return "", k.Invoke(ctx, b.job.Params, call)
		}}
	}))
	return err
}

// Has reports whether the kind can write an output's parts itself, which it cannot if they go with another's.
func (b *Builder) Has(output string) bool { return slices.Equal(b.job.ports(), []string{output}) }

// At lists the parts at an input.
func (b *Builder) At(input string) [][]kind.File {
	if input != b.job.Parts.Port {
		return nil
	}
	return b.pieces
}

// Ends cuts rows by the job's size of part.
func (b *Builder) Ends(ids []string, sizes []int) []int { return b.job.Parts.Size.Ends(ids, sizes) }

// Remember looks in the facts of the first earlier result that has any.
func (b *Builder) Remember(what string, files []kind.File, compute func() ([]byte, error)) ([]byte, error) {
	name := nameOf(what, files, nil)
	if fact, known := b.facts().recall(name); known {
		return fact, nil
	}
	fact, err := compute()
	if err == nil {
		b.facts().add(name, fact)
	}
	return fact, err
}

// Make writes the parts that no earlier result has.
func (b *Builder) Make(ctx context.Context, wanted []kind.Part) (notes []string, _ error) {
	parts, names := make([]*part, len(wanted)), make([]content.Digest, len(wanted))
	lengths := make([]int, len(wanted))
	err := b.Call.Parallel(ctx, len(wanted), func(i int) (err error) {
		var table *schemas.Table
		if wanted[i].Rows != nil {
			table, err = wanted[i].Rows()
			if err != nil {
				return err
			}
			lengths[i] = table.Len()
		}
		names[i] = nameOf("", wanted[i].Files(), table)
		parts[i] = b.find(names[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	var done atomic.Int64
	gaps := len(xslices.Where(parts, func(p *part) bool { return p == nil }))
	err = b.build(ctx, parts, names, func(i int) (*part, error) {
		p, err := b.write(ctx, wanted[i])
		if err == nil && wanted[i].Rows == nil {
			lengths[i], err = lengthOf(wanted[i].Files())
		}
		if err == nil {
			p.Rows = lengths[i]
		}
		if err != nil && len(wanted) > 1 && wanted[i].Rows == nil { // where rows are counted from the part's first
			err = fmt.Errorf("part %d of %d: %w", i+1, len(wanted), err)
		}
		b.Call.Progress(int(done.Add(1)), gaps)
		return p, err
	})
	for _, p := range b.parts {
		notes = append(notes, p.Note)
		if p.from == nil {
			b.ran += p.Rows
		} else {
			b.reused += p.Rows
			b.absorb(p.from.Result)
		}
	}
	return notes, err
}

func (b *Builder) write(ctx context.Context, wanted kind.Part) (*part, error) {
	p := &part{entry: entry{Same: map[string]string{}}}
	var stating sync.Mutex
	call := *b.Call
	call.OutDir, call.Progress = b.scratch(), func(int, int) {}
	call.Log, call.Warn = b.once(b.Call.Log), b.once(b.Call.Warn)
	call.Same = func(what, value string) {
		stating.Lock()
		defer stating.Unlock()
		p.Same[what] = value
	}
	for _, port := range b.job.ports() {
		if err := disk.MkdirAll(filepath.Join(call.OutDir, port)); err != nil {
			return nil, err
		}
	}
	note, err := wanted.Write(&call)
	if err != nil {
		return nil, err
	}
	p.Note = note
	for _, port := range b.job.ports() {
		reader, path, err := b.written(call.OutDir, port)
		if err != nil {
			return nil, err
		}
		file, err := take(ctx, b.Batch, path)
		if err != nil {
			return nil, err
		}
		p.files, p.Same[columnsOf+port] = append(p.files, file), spellColumns(reader.Shape())
	}
	return p, nil
}

func lengthOf(files piece) (int, error) {
	reader, err := open(files, nil)
	if err != nil {
		return 0, err
	}
	return reader.Len(), nil
}

// once drops a line that another part has said.
func (b *Builder) once(say func(string)) func(string) {
	return func(line string) {
		b.mu.Lock()
		said := b.said[line]
		b.said[line] = true
		b.mu.Unlock()
		if !said {
			say(line)
		}
	}
}
