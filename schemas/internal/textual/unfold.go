package textual

import (
	"slices"
	"strconv"
	"strings"
)

// unfold gives the rows of a file that is one object.
func (f *JSON) unfold(v value) []value {
	data, columns := v.get("data"), v.get("columns")
	fitsColumns := func(row value) bool { return len(row.items) == len(columns.items) }
	switch {
	case v.get("metric").kind == text && slices.Contains(v.keys, "value"):
		return []value{v}
	case data.kind == list && v.get("schema").kind == object: // pandas, orient="table"
		return data.items
	case data.kind == list && len(v.keys) <= 3 && columns.kind == list && every(data.items, fitsColumns):
		return splitRows(columns, data) // pandas, orient="split"
	case len(v.keys) == 1 && v.items[0].kind == list && every(v.items[0].items, func(row value) bool { return row.kind == object }):
		return v.items[0].items
	case isColumns(v):
		return transpose(v)
	}
	var m metrics
	m.collect("", v)
	if len(m.rows) == 0 && len(v.keys) > 0 {
		return []value{v}
	}
	for i, measured := range m.rows {
		m.rows[i] = value{
			kind:  object,
			keys:  slices.Concat(m.labels.keys, measured.keys),
			items: slices.Concat(m.labels.items, measured.items),
		}
	}
	// The contract's columns have their types even where there are no rows, or only nulls.
	for _, key := range m.labels.keys {
		f.row.part(key)
	}
	f.row.part("metric").see(value{kind: text})
	f.row.part("value").see(value{kind: fraction})
	return m.rows
}

func every[V any](all []V, holds func(V) bool) bool {
	return !slices.ContainsFunc(all, func(v V) bool { return !holds(v) })
}

func splitRows(columns, data value) []value {
	rows := make([]value, len(data.items))
	for i, row := range data.items {
		for j, item := range row.items {
			rows[i].set(columns.items[j].String(), item)
		}
	}
	return rows
}

// isColumns reports lists of one length, or objects with the same keys, as pandas
// writes by default. Named groups of numbers, such as train and test, are metrics.
func isColumns(v value) bool {
	if len(v.items) == 0 {
		return false
	}
	first := v.items[0]
	alike := every(v.items, func(column value) bool {
		return column.kind >= list && column.kind == first.kind &&
			len(column.items) == len(first.items) && slices.Equal(column.keys, first.keys)
	})
	numbered := every(first.keys, func(key string) bool { return strings.Trim(key, "0123456789") == "" })
	hasText := slices.ContainsFunc(v.items, func(column value) bool {
		return len(column.items) > 0 && every(column.items, func(cell value) bool { return cell.kind == text })
	})
	return alike && (numbered || hasText)
}

// transpose keeps the keys of the rows as a column, unless they only count from 0.
func transpose(v value) []value {
	labels := v.items[0].keys
	counted := true
	for i, label := range labels {
		counted = counted && label == strconv.Itoa(i)
	}
	rows := make([]value, len(v.items[0].items))
	for i := range rows {
		if !counted {
			rows[i].set(freeName("index", v.keys), value{kind: text, text: labels[i]})
		}
		for j, key := range v.keys {
			rows[i].set(key, v.items[j].items[i])
		}
	}
	return rows
}

func freeName(name string, taken []string) string {
	for slices.Contains(taken, name) {
		name += "_"
	}
	return name
}

// metrics makes a row of each number in an object, named by its path, and a label of everything else.
type metrics struct {
	rows   []value
	labels value
}

func parses(number string) bool {
	_, err := strconv.ParseFloat(number, 64)
	return err == nil
}

func (m *metrics) collect(path string, v value) {
	name := strings.TrimPrefix(path, ".")
	if v.kind == text && slices.Contains(markers[1:], v.text) {
		v = value{}
	} else if v.kind == text && isNumber(v.text) && parses(v.text) {
		v.kind = fraction // as json.dump(default=str) writes a NumPy number
	}
	switch {
	case v.kind == object:
		for i, key := range v.keys {
			m.collect(path+"."+key, v.items[i])
		}
	case v.kind == list && every(v.items, func(item value) bool { return item.kind != text }):
		for i, item := range v.items {
			m.collect(path+"."+strconv.Itoa(i), item)
		}
	case v.kind >= text:
		m.labels.set(freeName(name, append([]string{"metric", "value"}, m.labels.keys...)), value{kind: text, text: v.String()})
	default:
		if v.kind == boolean {
			v = value{kind: whole, text: map[string]string{"true": "1", "false": "0"}[v.text]}
		}
		m.rows = append(m.rows, value{kind: object, keys: []string{"metric", "value"}, items: []value{{kind: text, text: name}, v}})
	}
}
