package inspect

import (
	"context"
	"iter"
	"slices"
	"sort"

	"github.com/fovea-dag/fovea/schemas"
)

// Marks tell which of an artifact's rows, or of its files, are not of its run. They are nil if all are.
type Marks []span

// A span is what one job gave. It ends before the position end.
type span struct {
	end  int
	mark string
}

// At is the mark of a row or file, or "".
func (m Marks) At(position int) string {
	i := sort.Search(len(m), func(i int) bool { return position < m[i].end })
	if i == len(m) {
		return ""
	}
	return m[i].mark
}

// FileMarks go with [Artifact.Files].
func (a *Artifact) FileMarks(ctx context.Context) (Marks, error) {
	return a.marks(ctx, func(files []Leaf) (int, error) { return len(files), nil })
}

// RowMarks go with the [Table] of all the artifact's files.
func (a *Artifact) RowMarks(ctx context.Context) (Marks, error) {
	return a.marks(ctx, func(files []Leaf) (int, error) {
		reader, err := Table(files)
		if err != nil {
			return 0, err
		}
		return reader.Len(), nil
	})
}

func (a *Artifact) marks(ctx context.Context, count func([]Leaf) (int, error)) (Marks, error) {
	if !slices.ContainsFunc(a.Parts, func(part Part) bool { return a.Freshness.Earlier(part.Job) }) {
		return nil, nil
	}
	var marks Marks
	end := 0
	for _, part := range a.Parts {
		alone := Artifact{Parts: []Part{part}, store: a.store}
		files, err := alone.Files(ctx, 0)
		if err != nil {
			return nil, err
		}
		n, err := count(files)
		if err != nil {
			return nil, err
		}
		end += n
		marks = append(marks, span{end, a.Freshness.Mark(part.Job)})
	}
	return marks, nil
}

// markColumn carries the marks through sorting and picking. No table of a user's has a column of this name.
const markColumn = "\x00mark"

// markHead is the heading of the marks in a view.
var markHead = Head{Name: "note", Role: Mark}

// batches reads a table with a column of the marks, unless there are none.
func (m Marks) batches(reader *schemas.Reader) iter.Seq2[*schemas.Table, error] {
	return func(yield func(*schemas.Table, error) bool) {
		row := 0
		for batch, err := range reader.Batches() {
			if err == nil && m != nil {
				texts := make([]string, batch.Len())
				for i := range texts {
					texts[i] = m.At(row + i)
				}
				row += len(texts)
				batch = batch.With(schemas.NewColumn(markColumn, texts))
			}
			if !yield(batch, err) {
				return
			}
		}
	}
}

// ownFirst orders two rows by their marks, so that what is not of the run never ranks above what is.
func ownFirst(a, b string) int { return min(len(a), 1) - min(len(b), 1) }
