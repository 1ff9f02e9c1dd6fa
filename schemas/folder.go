package schemas

import (
	"fmt"
	"strconv"

	"github.com/fovea-dag/fovea/internal/hive"
	"github.com/fovea-dag/fovea/internal/nfc"
)

// dataFiles leaves out a folder's marker and checksum files, such as _SUCCESS.
func dataFiles(sources []Source) ([]Source, error) {
	for _, source := range sources {
		if format := hive.Logged(source.Place); format != "" {
			return nil, fmt.Errorf("%s: the folder is a %s table, whose files also hold deleted rows; save it as plain Parquet",
				source.name(), format)
		}
	}
	kept := hive.Data(sources, func(s Source) string { return s.Place })
	if len(kept) == 0 && len(sources) > 0 {
		return nil, fmt.Errorf("%s: the folder has only files that are passed over, as their names start with . or _; "+
			"to read one, give its own path", sources[0].name())
	}
	return kept, nil
}

// A partition is a folder named COLUMN=VALUE that a file is in.
type partition struct {
	hive.Partition
	cell Column // the value, as one row of the type that the column has in all the folders
}

// partitionsOf lists the partitions of each source.
func partitionsOf(sources []Source) ([][]partition, error) {
	all := make([][]partition, len(sources))
	values := map[string][]string{}
	for i, source := range sources {
		above := map[string]string{}
		for _, p := range hive.Partitions(source.Place) {
			name := nfc.Of(p.Column)
			outer, repeated := above[name]
			if repeated && !nfc.Equal(outer, p.Value) {
				return nil, fmt.Errorf("%s: its folders give %q two values, %q and %q; rename one",
					source.name(), name, outer, p.Value)
			}
			above[name] = p.Value
			all[i] = append(all[i], partition{Partition: p})
			if p.Value != hive.Null {
				values[name] = append(values[name], p.Value)
			}
		}
	}
	types := map[string]string{}
	for name, texts := range values {
		types[name] = partitionType(name, texts)
	}
	for i, source := range sources {
		needs := source.Contract.types()
		for j, p := range all[i] {
			name := nfc.Of(p.Column)
			cell, err := p.parse(types[name], needs[name])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", source.name(), err)
			}
			all[i][j].cell = cell
		}
	}
	return all, nil
}

// partitionType is a type of numbers if every value is one and no two folders would become equal, as 1.1 and 1.10 would.
func partitionType(name string, values []string) string {
	column, err := ParseColumn(name, values, "")
	if err != nil || !Holds[float64](column) || column.Array.NullN() > 0 {
		return "string"
	}
	spellings := map[string]string{}
	for row, value := range values {
		_, err := strconv.ParseFloat(value, 64)
		before, seen := spellings[column.Text(row)]
		if err != nil || seen && before != value {
			return "string"
		}
		spellings[column.Text(row)] = value
	}
	return column.Type()
}

// parse gives the value the type that a contract needs or, if that is none or one that a name cannot hold, the guessed one.
func (p partition) parse(guessed, needed string) (Column, error) {
	as := guessed
	switch needed {
	case "string", "bool", "int64", "float64", "date", "timestamp":
		as = needed
	}
	switch {
	case p.Value == hive.Null:
		return ParseColumn(p.Column, []string{""}, as)
	case as == "string":
		return NewColumn(p.Column, []string{p.Value}), nil
	}
	cell, err := ParseColumn(p.Column, []string{p.Value}, as)
	if err != nil {
		return cell, fmt.Errorf("its folder gives %q the value %q, and %s is needed", p.Column, p.Value, as)
	}
	return cell, nil
}

// partitioned puts a column for each partition in front of t. One that t has itself, as in Polars's files, keeps its type.
func partitioned(t *Table, partitions []partition) (*Table, error) {
	if len(partitions) == 0 {
		return t, nil
	}
	front := &Table{rows: t.rows}
	for _, p := range partitions {
		if i := t.index(p.Column); i >= 0 {
			if err := p.check(t.columns[i]); err != nil {
				return nil, err
			}
			front = front.With(t.columns[i])
			continue
		}
		repeated, err := NewTable(p.cell).Take(make([]int, t.rows))
		if err != nil {
			return nil, err
		}
		front = front.With(repeated.columns...)
	}
	return front.With(t.columns...), nil
}

// check reports text or a number that contradicts the folder's name. Other types, and nulls, have no one spelling there.
func (p partition) check(own Column) error {
	if !Holds[string](own) && !Holds[float64](own) {
		return nil
	}
	want, wantErr := strconv.ParseFloat(p.Value, 64)
	for row := range own.Array.Len() {
		text := own.Text(row)
		if text == "" || nfc.Equal(text, p.Value) {
			continue
		}
		have, err := strconv.ParseFloat(text, 64)
		if err != nil || wantErr != nil || have != want {
			return fmt.Errorf("its column %q holds %q where its folder's name says %q; rename one of them",
				own.Name, text, p.Value)
		}
	}
	return nil
}
