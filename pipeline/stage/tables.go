package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/schemas"
)

// A Batch is rows of a table whose contract is R.
type Batch[R any] struct {
	Rows []R
	// Others holds the columns outside the contract, such as ids and labels.
	Others *schemas.Table
	// First is the index of Rows[0] in the whole table.
	First int
}

// Describe names Rows[i] for a message, as "row 3", or "row 3 (smith)" if there is a column id.
func (b Batch[R]) Describe(i int) string {
	if id, err := b.Others.Column("id"); err == nil {
		return fmt.Sprintf("row %d (%s)", b.First+i+1, id.Text(i))
	}
	return fmt.Sprintf("row %d", b.First+i+1)
}

// Locate describes the row of a [schemas.RowError] as one of the whole table. It returns any other error as it is.
func (b Batch[R]) Locate(err error) error {
	if inRow, ok := errors.AsType[*schemas.RowError](err); ok {
		return fmt.Errorf("%s: %w", b.Describe(inRow.Row), inRow.Err)
	}
	return err
}

// In is an input port for a table whose rows meet the contract R. Several
// files, or the points of a gather, arrive stacked as one table.
type In[R any] struct {
	name   string
	files  []kind.File
	loaded *kind.Loaded
}

func (in *In[R]) contract() *schemas.Contract {
	c := schemas.ContractOf[R]()
	return &c
}

func (in *In[R]) bind(name string, call *kind.Call) {
	in.name, in.files, in.loaded = name, call.Inputs[name], call.Loaded[name]
}

// Connected reports whether an optional port was given a source.
func (in *In[R]) Connected() bool { return len(in.files) > 0 }

// Open gives the table undecoded, for its columns or its number of rows.
func (in *In[R]) Open() (*schemas.Reader, error) {
	sources, err := kind.Sources(in.files, in.contract())
	if err != nil {
		return nil, err
	}
	reader, err := schemas.Open(sources...)
	return reader, in.failed(err)
}

// Read loads the whole table.
func (in *In[R]) Read(ctx context.Context) (Batch[R], error) {
	if in.loaded == nil {
		return in.read(ctx)
	}
	in.loaded.Do(func() { in.loaded.Batch, in.loaded.Err = in.read(ctx) })
	all, _ := in.loaded.Batch.(Batch[R])
	all.Rows = slices.Clone(all.Rows)
	return all, in.loaded.Err
}

func (in *In[R]) read(ctx context.Context) (Batch[R], error) {
	var all Batch[R]
	var others []*schemas.Table
	for batch, err := range in.Batches(ctx) {
		if err != nil {
			return all, err
		}
		all.Rows, others = append(all.Rows, batch.Rows...), append(others, batch.Others)
	}
	var err error
	all.Others, err = schemas.Concat(others...)
	return all, in.failed(err)
}

// Batches streams the table. There is at least one batch, which may be empty,
// and an error is the last thing yielded.
func (in *In[R]) Batches(ctx context.Context) iter.Seq2[Batch[R], error] {
	if _, holdsImage := any(new(R)).(interface{ Grey() []float64 }); holdsImage {
		return batches(ctx, in, pictures.Pieces, decode[R])
	}
	return batches(ctx, in, uncut, decode[R])
}

// Raw is [In.Batches] with all the columns left in Others. It checks their types and not their values, and decodes no image.
func (in *In[R]) Raw(ctx context.Context) iter.Seq2[Batch[schemas.Any], error] {
	return batches(ctx, in, uncut, func(t *schemas.Table, first int) (Batch[schemas.Any], error) {
		return Batch[schemas.Any]{make([]schemas.Any, t.Len()), t, first}, in.contract().Check(t.Slice(0, 0))
	})
}

func uncut(t *schemas.Table) []*schemas.Table { return []*schemas.Table{t} }

func batches[R, B any](ctx context.Context, in *In[R], cut func(*schemas.Table) []*schemas.Table,
	read func(t *schemas.Table, first int) (Batch[B], error),
) iter.Seq2[Batch[B], error] {
	return func(yield func(Batch[B], error) bool) {
		reader, err := in.Open()
		if err != nil {
			yield(Batch[B]{}, err)
			return
		}
		first := 0
		for table, err := range reader.Batches() {
			if err != nil {
				yield(Batch[B]{First: first}, in.failed(err))
				return
			}
			for _, piece := range cut(table) {
				batch, err := read(piece, first)
				err = cmp.Or(in.failed(err), ctx.Err())
				if !yield(batch, err) || err != nil {
					return
				}
				first += piece.Len()
			}
		}
	}
}

func decode[R any](table *schemas.Table, first int) (Batch[R], error) {
	batch := Batch[R]{Others: table, First: first}
	for _, field := range schemas.ContractOf[R]().Fields {
		batch.Others = batch.Others.Without(field.Name)
	}
	var err error
	batch.Rows, err = schemas.Decode[R](table)
	return batch, batch.Locate(err)
}

func (in *In[R]) failed(err error) error {
	if err != nil {
		return fmt.Errorf("input %s: %w", in.name, err)
	}
	return nil
}

// Out is an output port for a table whose rows meet the contract R.
type Out[R any] struct {
	name, path, origin string
	file               *os.File
	writer             *schemas.Writer
}

func (out *Out[R]) contract() *schemas.Contract {
	c := schemas.ContractOf[R]()
	return &c
}

func (out *Out[R]) bind(name string, call *kind.Call) {
	out.name, out.path = name, filepath.Join(call.OutDir, name, name+".parquet")
	out.origin = call.Job + ":" + name
}

// Origin is the user's name for the output. It is not part of the job's key, so use it only in messages.
func (out *Out[R]) Origin() string { return out.origin }

// Write appends rows, after the columns of others, which is nil or as long as rows.
// Every call must give the same columns.
func (out *Out[R]) Write(rows []R, others *schemas.Table) error {
	table := schemas.Encode(rows)
	if others != nil && len(others.Names()) > 0 {
		table = others.With(table.Columns()...)
	}
	return out.WriteTable(table)
}

// WriteTable appends a table that already has the contract's columns.
func (out *Out[R]) WriteTable(table *schemas.Table) (err error) {
	if out.file == nil {
		out.file, err = os.Create(out.path)
		if err != nil {
			return err
		}
		out.writer = schemas.NewWriter(out.file)
	}
	err = out.contract().Check(table)
	if err == nil {
		err = out.writer.Write(table)
	}
	if err != nil {
		return fmt.Errorf("output %s: %w", out.name, err)
	}
	return nil
}

func (out *Out[R]) close() error {
	if out.file == nil {
		return nil
	}
	return errors.Join(out.writer.Close(), out.file.Close())
}

// Map is the whole of a row-wise kind: it streams in to out through each, in
// parallel, passing the other columns along and moving the job's bar.
func Map[A, B any](ctx context.Context, job *Job, in *In[A], out *Out[B], each func(A) (B, error)) error {
	reader, err := in.Open()
	if err != nil {
		return err
	}
	for batch, err := range in.Batches(ctx) {
		if err != nil {
			return err
		}
		// An output row may be far larger than its input, so a batch is mapped in pieces.
		const piece = 16
		for from := 0; from == 0 || from < len(batch.Rows); from += piece {
			rows := make([]B, min(piece, len(batch.Rows)-from))
			err := job.Parallel(ctx, len(rows), func(i int) (err error) {
				rows[i], err = each(batch.Rows[from+i])
				if err != nil {
					return fmt.Errorf("%s: %w", batch.Describe(from+i), err)
				}
				return nil
			})
			if err != nil {
				return err
			}
			if err := out.Write(rows, batch.Others.Slice(from, from+len(rows))); err != nil {
				return err
			}
			job.Progress(batch.First+from+len(rows), reader.Len())
		}
	}
	return nil
}
