package schemas

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/schemas/internal/columnar"
)

// A Reader reads files as one table, stacked as by [Concat]. It needs no closing.
type Reader struct {
	members []member
	shape   *Table
	rows    int
	// picked, unless it is nil, has the stored row behind each of its own, or -1.
	picked []int
	// front may have columns that are in no file.
	front *Table
}

// A member is one of a reader's files.
type member struct {
	Source
	file       tableFile
	partitions []partition
	first      int // the index of its first row among all
}

// A textFile's types are guesses, which another file's column of text overrules.
type textFile interface{ KeepAsText(isText map[string]bool) }

// Open reads the sources' columns and sizes: from the footer of a binary file, and from all of a text file.
func Open(sources ...Source) (*Reader, error) {
	sources, err := dataFiles(sources)
	if err != nil {
		return nil, err
	}
	partitions, err := partitionsOf(sources)
	if err != nil {
		return nil, err
	}
	r := &Reader{shape: &Table{}}
	for i, source := range sources {
		file, err := source.open()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source.name(), err)
		}
		r.members = append(r.members, member{source, file, partitions[i], r.rows})
		r.rows += file.Rows()
	}
	r.agreeOnTypes()
	for _, m := range r.members {
		if err := r.addColumns(m); err != nil {
			return nil, fmt.Errorf("%s: %w", m.name(), err)
		}
	}
	return r, nil
}

// agreeOnTypes makes a column text, or its times microseconds, in every file if one file needs that.
func (r *Reader) agreeOnTypes() {
	isText, isFar := map[string]bool{}, map[string]bool{}
	for _, m := range r.members {
		for _, field := range m.file.Schema().Fields() {
			if field.Type.ID() == arrow.STRING {
				isText[nfc.Of(field.Name)] = true
			}
		}
		if file, ok := m.file.(*columnar.Parquet); ok {
			for _, name := range file.FarTimes() {
				isFar[name] = true
			}
		}
	}
	for _, m := range r.members {
		switch file := m.file.(type) {
		case textFile:
			file.KeepAsText(isText)
		case *columnar.Parquet:
			file.UseMicroseconds(isFar)
		}
	}
}

func (r *Reader) addColumns(m member) error {
	shape, seen := &Table{}, map[string]bool{}
	for _, field := range m.file.Schema().Fields() {
		name := nfc.Of(field.Name)
		if seen[name] {
			return fmt.Errorf("two columns are named %q; rename one", field.Name)
		}
		seen[name] = true
		shape.columns = append(shape.columns, Column{field.Name, nulls(field.Type, 0)})
	}
	if err := m.checkDrop(shape.Names()); err != nil {
		return err
	}
	shape, err := m.complete(shape)
	if err == nil {
		r.shape, err = widen(r.shape, shape)
	}
	return err
}

func (m member) checkDrop(names []string) error {
	if file, ok := m.file.(interface{ Skipped() []string }); ok {
		names = append(names, file.Skipped()...)
	}
	for _, p := range m.partitions {
		names = append(names, p.Column)
	}
	for _, name := range m.Drop {
		if !nfc.Contains(names, name) {
			return fmt.Errorf("there is no column %q to drop%s", name, suggest.HintOrList(name, names))
		}
	}
	return nil
}

// complete gives a batch of the file the columns that come from outside it, and takes away those to drop.
func (m member) complete(t *Table) (*Table, error) {
	t, err := partitioned(t.Without(m.Drop...), m.partitions)
	if err != nil {
		return nil, err
	}
	return labelled(t.Without(m.Drop...), m.Labels)
}

// Shape is the table with no rows: its columns and their types.
func (r *Reader) Shape() *Table { return r.shape }

// Len is the number of rows.
func (r *Reader) Len() int { return r.rows }

var errStopped = errors.New("the caller stopped the iteration")

// Batches yields the rows in order, a few megabytes at a time. A table of no
// rows gives one empty batch. An error is the last thing yielded.
func (r *Reader) Batches() iter.Seq2[*Table, error] {
	return func(yield func(*Table, error) bool) {
		if r.rows == 0 {
			yield(r.shape, nil)
			return
		}
		front, done := cmp.Or(r.front, &Table{rows: r.rows}), 0
		stored := r.shape.Without(front.Names()...)
		use := func(batch *Table) error {
			if r.front != nil {
				batch, _ = batch.With(front.Slice(done, done+batch.rows).columns...).Select(r.shape.Names()...) // each is in one
			}
			done += batch.rows
			if !yield(batch, nil) {
				return errStopped
			}
			return nil
		}
		var err error
		if len(stored.columns) == 0 {
			err = use(&Table{rows: r.rows})
		} else if r.picked != nil {
			err = r.readPicked(stored, use)
		} else {
			err = r.read(stored, func(int, int) bool { return true }, func(_ int, batch *Table) error { return use(batch) })
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

// read gives use batches of the columns of shape, each with the index of its first row. It may pass over rows that are not wanted.
func (r *Reader) read(shape *Table, wanted func(from, to int) bool, use func(first int, batch *Table) error) error {
	for _, m := range r.members {
		if !wanted(m.first, m.first+m.file.Rows()) {
			continue
		}
		inFile := func(from, to int) bool { return wanted(m.first+from, m.first+to) }
		err := m.read(shape, inFile, func(first int, record arrow.Record) error {
			batch, err := m.complete(fromRecord(record))
			if err == nil {
				batch, err = conform(batch, shape)
			}
			if err != nil {
				return err
			}
			return use(m.first+first, batch)
		})
		if err != nil {
			return fmt.Errorf("%s: %w", m.name(), err)
		}
	}
	return nil
}

func (m member) read(shape *Table, wanted func(from, to int) bool, use func(first int, record arrow.Record) error) error {
	if file, seeks := m.file.(*columnar.Parquet); seeks {
		return file.Only(shape.Names()).ReadRows(wanted, use)
	}
	done := 0
	err := m.file.Read(func(record arrow.Record) error {
		first := done
		done += int(record.NumRows())
		if done > m.file.Rows() {
			return columnar.ErrChanged
		}
		return use(first, record)
	})
	if err == nil && done < m.file.Rows() {
		return columnar.ErrChanged
	}
	return err
}

// rowBytes is about what the columns of shape take for each row.
func (m member) rowBytes(shape *Table) int {
	var bytes int64
	if file, seeks := m.file.(*columnar.Parquet); seeks {
		bytes = file.Only(shape.Names()).Bytes()
	} else if info, err := os.Stat(m.Path); err == nil {
		bytes = info.Size()
	}
	return 16*len(shape.columns) + int(bytes)/max(1, m.file.Rows())
}

// ReadAll reads the whole table into memory.
func (r *Reader) ReadAll() (*Table, error) {
	var batches []*Table
	for batch, err := range r.Batches() {
		if err != nil {
			return nil, err
		}
		batches = append(batches, batch)
	}
	return Concat(batches...)
}

// labelled puts the one row of labels in front of every row of t. A column
// that t already has must agree with its label, and is then not repeated.
func labelled(t, labels *Table) (*Table, error) {
	if labels == nil {
		return t, nil
	}
	for _, label := range labels.columns {
		i := t.index(label.Name)
		for row := 0; i >= 0 && row < t.rows; row++ {
			have, want := t.columns[i].Text(row), label.Text(0)
			if !nfc.Equal(have, want) {
				return nil, fmt.Errorf("its column %q holds %q where the axis of that name is %q; rename one of them",
					label.Name, have, want)
			}
		}
	}
	front, err := labels.Take(make([]int, t.rows))
	if err != nil {
		return nil, err
	}
	return front.With(t.Without(labels.Names()...).columns...), nil
}
