package artifact

import (
	"context"
	"slices"
	"sort"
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

// Take gives the marks of some rows.
func (m Marks) Take(rows []int) (taken Marks) {
	for i := 0; m != nil && i < len(rows); i++ {
		if mark, last := m.At(rows[i]), len(taken)-1; last >= 0 && taken[last].mark == mark {
			taken[last].end++
		} else {
			taken = append(taken, span{i + 1, mark})
		}
	}
	return taken
}

// FileMarks go with [Artifact.Files].
func (a *Artifact) FileMarks(ctx context.Context) (Marks, error) {
	return a.marks(ctx, func(files []File) (int, error) { return len(files), nil })
}

// RowMarks go with the [OpenTable] of all the artifact's files.
func (a *Artifact) RowMarks(ctx context.Context) (Marks, error) {
	return a.marks(ctx, func(files []File) (int, error) {
		reader, err := OpenTable(files)
		if err != nil {
			return 0, err
		}
		return reader.Len(), nil
	})
}

func (a *Artifact) marks(ctx context.Context, count func([]File) (int, error)) (Marks, error) {
	if !slices.ContainsFunc(a.Parts, func(part Part) bool { return a.Freshness.Earlier(part.Job) }) {
		return nil, nil
	}
	var marks Marks
	end := 0
	for _, part := range a.Parts {
		alone := Artifact{Parts: []Part{part}, cache: a.cache}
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
