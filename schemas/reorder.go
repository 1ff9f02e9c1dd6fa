package schemas

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math/bits"
	"os"
	"slices"
	"sort"

	"github.com/apache/arrow/go/v15/arrow/ipc"

	"github.com/fovea-dag/fovea/internal/xslices"
)

// windowBytes bounds the rows that are put in order at once. Tests lower it.
var windowBytes = 64 << 20

// mostPasses is how many windows are each read from the table itself. More are first dealt into a temporary file, in one pass.
const mostPasses = 4

// readPicked reads the columns of shape.
func (r *Reader) readPicked(shape *Table, use func(*Table) error) error {
	if slices.IsSorted(r.picked) && r.picked[0] >= 0 {
		return r.readRows(shape, r.picked, use)
	}
	windows := r.windows(shape)
	read := func(_ int, stored []int, add func(*Table) error) error { return r.readRows(shape, stored, add) }
	// A row so large that few fit in a window is about a row group, which is as quick to read where it is.
	if len(windows) > mostPasses && len(r.picked) > windowBytes/batchBytes*len(windows) {
		spilled, err := r.spill(shape, windows)
		if err != nil {
			return err
		}
		defer spilled.file.Close()
		read = func(window int, _ []int, add func(*Table) error) error { return spilled.read(window, add) }
	}
	for i, rows := range windows {
		set, pieces := newRowSet(rows), []*Table{shape}
		err := read(i, set.rows, func(piece *Table) error {
			pieces = append(pieces, piece)
			return nil
		})
		if err == nil {
			err = arrange(pieces, rows, set, use)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// windows cuts the picked rows into runs of about windowBytes.
func (r *Reader) windows(shape *Table) (windows [][]int) {
	weights := xslices.Map(r.members, func(m member) int { return m.rowBytes(shape) })
	for rest := r.picked; len(rest) > 0; {
		n, bytes := 0, 0
		for ; n < len(rest) && bytes < windowBytes; n++ {
			bytes += weights[sort.Search(len(r.members)-1, func(i int) bool { return r.members[i+1].first > rest[n] })]
		}
		windows, rest = append(windows, rest[:n]), rest[n:]
	}
	return windows
}

// arrange hands over a window's rows, given pieces that hold its set of them in the stored order.
func arrange(pieces []*Table, rows []int, set rowSet, use func(*Table) error) error {
	window, err := Concat(pieces...)
	if err != nil {
		return err
	}
	clear(pieces)
	rowBytes := max(16, window.Size()/max(1, window.rows))
	for some := range slices.Chunk(rows, max(1, batchBytes/rowBytes)) {
		batch, err := window.Take(xslices.Map(some, set.rank))
		if err == nil {
			err = use(batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A rowSet has some rows in ascending order, each once, and finds a row's place among them without a search.
type rowSet struct {
	rows []int
	// present has a bit for each row of the table, and before counts the bits ahead of each word.
	present []uint64
	before  []int
}

func newRowSet(rows []int) rowSet {
	words := slices.Max(rows)/64 + 1
	s := rowSet{make([]int, 0, len(rows)), make([]uint64, words), make([]int, words)}
	for _, row := range rows {
		if row >= 0 {
			s.present[row/64] |= 1 << (row % 64)
		}
	}
	for i, word := range s.present {
		for s.before[i] = len(s.rows); word != 0; word &= word - 1 {
			s.rows = append(s.rows, 64*i+bits.TrailingZeros64(word))
		}
	}
	return s
}

func (s rowSet) rank(row int) int {
	if row < 0 {
		return -1
	}
	return s.before[row/64] + bits.OnesCount64(s.present[row/64]&(1<<(row%64)-1))
}

// A spillFile holds each window's rows as pieces of Arrow IPC. It has no name, so nothing is left after a crash.
type spillFile struct {
	file   *os.File
	size   int64
	buffer bytes.Buffer
	pieces [][]*io.SectionReader
}

func (r *Reader) spill(shape *Table, windows [][]int) (*spillFile, error) {
	file, err := os.CreateTemp("", "fovea-sort")
	if err != nil {
		return nil, noRoom(err)
	}
	_ = os.Remove(file.Name()) // it was just made
	s := &spillFile{file: file, pieces: make([][]*io.SectionReader, len(windows))}
	waiting := xslices.Map(windows, func(rows []int) []int { return newRowSet(rows).rows })
	wanted := func(_, to int) bool {
		return slices.ContainsFunc(waiting, func(rows []int) bool { return len(rows) > 0 && rows[0] < to })
	}
	err = r.read(shape, wanted, func(first int, batch *Table) error {
		for i, rows := range waiting {
			n := sort.SearchInts(rows, first+batch.rows)
			waiting[i] = rows[n:]
			if err := s.add(i, batch, xslices.Map(rows[:n], func(row int) int { return row - first })); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		_ = file.Close()
	}
	return s, err
}

func noRoom(err error) error {
	return fmt.Errorf("reordering these rows needs a temporary copy of them; set TMPDIR to a folder with room (%w)", err)
}

func (s *spillFile) add(window int, batch *Table, rows []int) error {
	if len(rows) == 0 {
		return nil
	}
	piece, err := batch.Take(rows)
	if err != nil {
		return err
	}
	s.buffer.Reset()
	if err := ipc.NewWriter(&s.buffer, ipc.WithSchema(piece.schema())).Write(piece.record()); err != nil {
		return err
	}
	n, err := s.file.Write(s.buffer.Bytes())
	if err != nil {
		return noRoom(err)
	}
	s.pieces[window] = append(s.pieces[window], io.NewSectionReader(s.file, s.size, int64(n)))
	s.size += int64(n)
	return nil
}

func (s *spillFile) read(window int, use func(*Table) error) error {
	for _, piece := range s.pieces[window] {
		reader, err := ipc.NewReader(piece)
		if err != nil {
			return err
		}
		if !reader.Next() {
			return cmp.Or(reader.Err(), io.ErrUnexpectedEOF)
		}
		if err := use(fromRecord(reader.Record())); err != nil {
			return err
		}
	}
	return nil
}
