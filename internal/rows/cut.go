package rows

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/schemas"
)

// A Size is the mean number of rows in a part, and the most bytes that several rows may take in one.
type Size struct{ Rows, Bytes int }

// Usual keeps a part quick to make again. Where a user chooses the rows, the bytes are bounded only by [MostBytes].
var Usual = Size{Rows: 256, Bytes: 8 << 20}

// MostBytes keeps a part small enough to hold in memory.
const MostBytes = 256 << 20

// Ends cuts rows with these ids and sizes, and returns where each part ends.
func (s Size) Ends(ids []string, sizes []int) []int {
	return s.ends(xslices.Map(ids, rank), sizes)
}

func rank(id string) uint64 {
	digest := sha256.Sum256([]byte(id))
	return binary.BigEndian.Uint64(digest[:])
}

// ends cuts a range that is too large before its row of least rank, and then each half. That is a treap, so the cuts
// depend on the rows alone, and one row more or less moves O(1) of them. A limit of 2n-1 rows gives a mean of n.
func (s Size) ends(ranks []uint64, sizes []int) (ends []int) {
	seen := make(map[uint64]uint64, len(ranks))
	before := make([]int, len(ranks)+1) // the bytes before each row
	for i, first := range ranks {
		if repeat := seen[first]; repeat > 0 { // equal ranks would each get a part
			ranks[i] = rank(string(binary.BigEndian.AppendUint64(nil, first+repeat)))
		}
		seen[first]++
		before[i+1] = before[i] + sizes[i]
	}
	var cut func(from, to int)
	cut = func(from, to int) {
		if to-from <= 1 || (to-from)/2 < s.Rows && before[to]-before[from] <= s.Bytes {
			ends = append(ends, to)
			return
		}
		inner := ranks[from+1 : to]
		at := from + 1 + slices.Index(inner, slices.Min(inner))
		cut(from, at)
		cut(at, to)
	}
	cut(0, len(ranks))
	return ends
}

// A File is a part that has been saved.
type File struct {
	Path string
	Rows int
}

// Split reads a table twice, and saves each part at the next path. Without a column id, a row's id is all that it holds.
func (s Size) Split(ctx context.Context, reader *schemas.Reader, nextPath func() string) (parts []File, _ error) {
	ends, err := s.measure(ctx, reader)
	if err != nil {
		return nil, err
	}
	var pieces []*schemas.Table
	done, saved := 0, 0
	for batch, err := range reader.Batches() {
		if err != nil {
			return nil, err
		}
		for from := 0; len(ends) > 0 && ctx.Err() == nil; ends = ends[1:] {
			n := min(batch.Len()-from, ends[0]-done)
			if n > 0 || reader.Len() == 0 {
				pieces = append(pieces, batch.Slice(from, from+n))
			}
			from, done = from+n, done+n
			if done < ends[0] {
				break
			}
			part := File{nextPath(), done - saved}
			if err := Save(part.Path, pieces...); err != nil {
				return nil, err
			}
			parts, pieces, saved = append(parts, part), nil, done
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func (s Size) measure(ctx context.Context, reader *schemas.Reader) (ends []int, _ error) {
	var ranks []uint64
	var sizes []int
	var text []byte
	for batch, err := range reader.Batches() {
		if err == nil {
			err = ctx.Err()
		}
		if err != nil {
			return nil, err
		}
		columns := batch.Columns()
		id, noID := batch.Column("id")
		for row := range batch.Len() {
			text = appendRow(text[:0], columns, row)
			sizes = append(sizes, len(text))
			if noID == nil {
				ranks = append(ranks, rank(id.Text(row)))
			} else {
				ranks = append(ranks, rank(string(text)))
			}
		}
	}
	return s.ends(ranks, sizes), nil
}
