package stage

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/schemas"
)

// Remember returns what compute gives for a file, such as its header. In a job that writes parts, that may be what
// it gave in an earlier run, so it must depend on nothing but the file and the parameters. what tells facts apart.
func (j *Job) Remember(what string, file File, compute func() ([]byte, error)) ([]byte, error) {
	if file.isMadeUp() {
		return compute()
	}
	return j.remember(what, []kind.File{file.identity()}, compute)
}

func (j *Job) remember(what string, files []kind.File, compute func() ([]byte, error)) ([]byte, error) {
	if !j.InParts() {
		return compute()
	}
	return j.call.Parts.Remember(what, files, compute)
}

// isMadeUp reports a file that did not come from a port, so that its bytes are not known.
func (f File) isMadeUp() bool { return f.digest == [sha256.Size]byte{} }

func (f File) identity() kind.File { return kind.File{Name: f.Name, Digest: f.digest} }

// A Skip is a file that gave no row.
type Skip struct {
	// File is an index into the files that [Import] was given.
	File   int
	Reason string
}

// Import writes a row for each file, and returns those that were skipped. load writes the files from up to, but not including, to:
// all of them, or a part that has no result yet. It must use only those files, those rows of labels, which has a column id,
// and the parameters. sizes are about the bytes that each row will take.
func Import[R any](ctx context.Context, job *Job, out *Out[R], files []File, labels *schemas.Table, sizes []int,
	load func(job *Job, out *Out[R], from, to int) ([]Skip, error),
) (skipped []Skip, _ error) {
	if !job.writesParts(out.name) || slices.ContainsFunc(files, File.isMadeUp) {
		return load(job, out, 0, len(files))
	}
	ids, err := labels.Column("id")
	if err != nil {
		return nil, err
	}
	ends := job.call.Parts.Ends(xslices.Generate(len(files), ids.Text), sizes)
	starts := slices.Insert(slices.Clone(ends), 0, 0)
	notes, err := job.call.Parts.Make(ctx, xslices.Generate(len(ends), func(i int) kind.Part {
		from, to := starts[i], ends[i]
		return kind.Part{
			Files: func() []kind.File { return xslices.Map(files[from:to], File.identity) },
			Rows:  func() (*schemas.Table, error) { return labels.Slice(from, to), nil },
			Write: out.part(func(job *Job, out *Out[R]) (note string, _ error) {
				skips, err := load(job, out, from, to)
				for _, skip := range skips {
					note += fmt.Sprintf("%d %q\n", skip.File-from, skip.Reason)
				}
				return note, err
			}),
		}
	}))
	for i, note := range notes {
		for line := range strings.Lines(note) {
			var skip Skip
			_, _ = fmt.Sscanf(line, "%d %q", &skip.File, &skip.Reason) // as it was written above
			skipped = append(skipped, Skip{starts[i] + skip.File, skip.Reason})
		}
	}
	return skipped, err
}

// Reuse reports that the kind need not write the file at a path in an output folder, since an earlier run has made one from
// the same things. madeFrom must cover all that the file depends on, beside the parameters. The file's folder must exist.
func (j *Job) Reuse(path string, madeFrom []byte) bool {
	return j.InParts() && j.call.Parts.Reuse(path, madeFrom)
}

// InParts reports a job that is called once, and whose table will be in parts.
func (j *Job) InParts() bool { return j.call.Parts != nil }

func (j *Job) writesParts(output string) bool { return j.InParts() && j.call.Parts.Has(output) }

// part lets write fill the port's file for one part.
func (out *Out[R]) part(write func(*Job, *Out[R]) (note string, _ error)) func(*kind.Call) (string, error) {
	return func(call *kind.Call) (string, error) {
		one := &Out[R]{}
		one.bind(out.name, call)
		note, err := write(&Job{call}, one)
		return note, cmp.Or(err, one.close())
	}
}

// parts is nil unless the input is in parts, and the job too.
func (in *In[R]) parts(job *Job) []*In[R] {
	if !job.InParts() {
		return nil
	}
	return xslices.Map(job.call.Parts.At(in.name), func(files []kind.File) *In[R] { return &In[R]{name: in.name, files: files} })
}

// Shape gives an input's columns with no rows. Of one in parts, it opens only the first.
func Shape[R any](job *Job, in *In[R]) (*schemas.Table, error) {
	if parts := in.parts(job); len(parts) > 0 {
		in = parts[0]
	}
	reader, err := in.Open()
	if err != nil {
		return nil, err
	}
	return reader.Shape(), nil
}

// Survey returns a text for each row of an input, such as its key. describe gives those of a raw batch,
// and must use only each row and the parameters: a part that an earlier run has surveyed is not read.
func Survey[R any](ctx context.Context, job *Job, in *In[R], what string,
	describe func(Batch[schemas.Any]) ([]string, error),
) ([]string, error) {
	read := func(in *In[R]) (texts []string, _ error) {
		for batch, err := range in.Raw(ctx) {
			var more []string
			if err == nil {
				more, err = describe(batch)
			}
			if err != nil {
				return nil, batch.Locate(err)
			}
			texts = append(texts, more...)
		}
		return texts, nil
	}
	parts := in.parts(job)
	if len(parts) == 0 {
		return read(in)
	}
	all := make([][]string, len(parts))
	var done atomic.Int64
	err := job.Parallel(ctx, len(parts), func(i int) error {
		packed, err := job.remember("survey "+what, parts[i].files, func() ([]byte, error) {
			texts, err := read(parts[i])
			return pack(texts), err
		})
		all[i] = unpack(packed)
		if err != nil && len(parts) > 1 { // where rows are counted from the part's first
			err = fmt.Errorf("part %d of %d: %w", i+1, len(parts), err)
		}
		job.Progress(int(done.Add(1)), len(parts))
		return err
	})
	return slices.Concat(all...), err
}

func pack(texts []string) (packed []byte) {
	for _, text := range texts {
		packed = append(binary.AppendUvarint(packed, uint64(len(text))), text...)
	}
	return packed
}

func unpack(packed []byte) (texts []string) {
	for len(packed) > 0 {
		length, n := binary.Uvarint(packed)
		texts, packed = append(texts, string(packed[n:][:length])), packed[n:][length:]
	}
	return texts
}

// Amend writes what change makes of each batch of an input, and of what has been decided for its rows. decided gives that for
// the rows from up to, but not including, to, and may be asked more than once, from any goroutine. change must use only its
// arguments and the parameters: a part for which they are as in an earlier run is not read.
func Amend[A, B any](ctx context.Context, job *Job, in *In[A], out *Out[B],
	decided func(from, to int) (*schemas.Table, error), change func(batch, decided *schemas.Table) (*schemas.Table, error),
) error {
	write := func(job *Job, in *In[A], out *Out[B], first int) error {
		reader, err := in.Open()
		if err != nil {
			return err
		}
		done := 0
		for batch, err := range reader.Batches() {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			table, err := decided(first+done, first+done+batch.Len())
			if err == nil {
				table, err = change(batch, table)
			}
			if err == nil {
				err = out.WriteTable(table)
			}
			if err != nil {
				return err
			}
			done += batch.Len()
			job.Progress(done, reader.Len())
		}
		return nil
	}
	inputs := in.parts(job)
	if len(inputs) == 0 || !job.writesParts(out.name) {
		return write(job, in, out, 0)
	}
	var parts []kind.Part
	end := 0
	for _, input := range inputs {
		length, err := input.length(job)
		if err != nil {
			return err
		}
		first := end
		end += length
		parts = append(parts, kind.Part{
			Files: func() []kind.File { return input.files },
			Rows:  func() (*schemas.Table, error) { return decided(first, first+length) },
			Write: out.part(func(job *Job, out *Out[B]) (string, error) { return "", write(job, input, out, first) }),
		})
	}
	_, err := job.call.Parts.Make(ctx, parts)
	return err
}

// Visit reads raw batches in order, and gives use each with the index of its first row in the whole table.
// It may pass over the rows from up to, but not including, to, unless they are wanted.
func Visit[R any](ctx context.Context, job *Job, in *In[R], wanted func(from, to int) bool,
	use func(first int, batch *schemas.Table) error,
) error {
	inputs, first := in.parts(job), 0
	if len(inputs) == 0 {
		inputs = []*In[R]{in}
	}
	for _, input := range inputs {
		length, err := input.length(job)
		if err != nil {
			return err
		}
		if wanted(first, first+length) {
			for batch, err := range input.Raw(ctx) {
				if err == nil {
					err = use(first+batch.First, batch.Others)
				}
				if err != nil {
					return err
				}
			}
		}
		first += length
	}
	return nil
}

// length counts the rows of a part, or of a whole input.
func (in *In[R]) length(job *Job) (int, error) {
	count := func() ([]byte, error) {
		reader, err := in.Open()
		if err != nil {
			return nil, err
		}
		return binary.AppendUvarint(nil, uint64(reader.Len())), nil
	}
	packed, err := job.remember("length", in.files, count)
	length, _ := binary.Uvarint(packed)
	return int(length), err
}
