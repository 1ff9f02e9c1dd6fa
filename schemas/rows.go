package schemas

import (
	"fmt"
	"iter"
	"reflect"
)

// A RowError is a fault in one row of a table.
type RowError struct {
	Row int // counted from 0, and printed from 1
	Err error
}

func (e *RowError) Error() string { return fmt.Sprintf("row %d: %v", e.Row+1, e.Err) }
func (e *RowError) Unwrap() error { return e.Err }

// Decode reads the columns of R's contract. If R has a method
// Validate() error, every row must pass it. Encoded images are decoded.
func Decode[R any](t *Table) (_ []R, err error) {
	if isImageRow[R]() {
		t, err = t.withSamples(decodeFile)
		if err != nil {
			return nil, err
		}
	}
	rows := make([]R, t.rows)
	all := reflect.ValueOf(rows)
	for name, field := range columnFields(reflect.TypeFor[R]()) {
		c, err := t.Column(name)
		if err != nil {
			return nil, err
		}
		values := reflect.MakeSlice(reflect.SliceOf(field.Type), t.rows, t.rows)
		if err := c.readFull(values.Interface()); err != nil {
			return nil, err
		}
		for i := range rows {
			all.Index(i).FieldByIndex(field.Index).Set(values.Index(i))
		}
	}
	for i := range rows {
		if row, ok := any(&rows[i]).(interface{ Validate() error }); ok {
			if err := row.Validate(); err != nil {
				return nil, &RowError{i, err}
			}
		}
	}
	return rows, nil
}

// Encode makes a table of the columns of R's contract.
func Encode[R any](rows []R) *Table {
	t := &Table{rows: len(rows)}
	all := reflect.ValueOf(rows)
	for name, field := range columnFields(reflect.TypeFor[R]()) {
		values := reflect.MakeSlice(reflect.SliceOf(field.Type), t.rows, t.rows)
		for i := range rows {
			values.Index(i).Set(all.Index(i).FieldByIndex(field.Index))
		}
		t.columns = append(t.columns, Column{name, build(values.Interface())})
	}
	return t
}

// columnFields yields the tagged fields of a row type, those of embedded rows too.
func columnFields(row reflect.Type) iter.Seq2[string, reflect.StructField] {
	return func(yield func(string, reflect.StructField) bool) {
		for _, field := range reflect.VisibleFields(row) {
			name, ok := field.Tag.Lookup("col")
			if !ok {
				continue
			}
			if fieldType(field) == nil {
				panic(fmt.Sprintf("%s.%s: a column cannot be a %s", row, field.Name, field.Type))
			}
			if !yield(name, field) {
				return
			}
		}
	}
}
