package schemas

import (
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
)

// checkUTF8 reports text that other readers would refuse the whole file for.
func checkUTF8(t *Table) error {
	for _, c := range t.columns {
		if !utf8.ValidString(c.Name) || !utf8.ValidString(c.Type()) {
			return fmt.Errorf("the name of column %q, or of a field in it, is not UTF-8; rename it where it comes from", c.Name)
		}
	}
	return checkLeaves(t, func(texts *array.String, i int) error {
		if utf8.ValidString(texts.Value(i)) {
			return nil
		}
		return fmt.Errorf("%.80q is not UTF-8, as text in a table must be; if it is a file's name, rename the file, "+
			"and if it is data, save it as UTF-8 or as bytes", texts.Value(i))
	})
}

// checkSeconds reports a time that would wrap when Parquet, which has no seconds, stores it in milliseconds.
func checkSeconds(t *Table) error {
	return checkLeaves(t, func(times *array.Timestamp, i int) error {
		n := times.Value(i)
		if times.DataType().(*arrow.TimestampType).Unit != arrow.Second || math.MinInt64/1000 <= n && n <= math.MaxInt64/1000 {
			return nil
		}
		return fmt.Errorf("%d seconds from 1970 is too far for Parquet; check the unit that it was saved in", n)
	})
}

// checkLeaves checks each value that is in an array of type A, at any depth of a table of plain types.
func checkLeaves[A arrow.Array](t *Table, check func(values A, i int) error) error {
	for _, c := range t.columns {
		if err := checkLeaf(c.Array, check); err != nil {
			return fmt.Errorf("column %q: %w", c.Name, err)
		}
	}
	return nil
}

func checkLeaf[A arrow.Array](values arrow.Array, check func(values A, i int) error) error {
	if values.Len() == 0 {
		return nil
	}
	switch a := values.(type) {
	case A:
		for i := range a.Len() {
			if a.IsNull(i) {
				continue
			}
			if err := check(a, i); err != nil {
				return err
			}
		}
	case *array.Struct:
		for i := range a.NumField() {
			if err := checkLeaf(a.Field(i), check); err != nil {
				return err
			}
		}
	case array.ListLike:
		return checkLeaf(listItems(a), check)
	}
	return nil
}
