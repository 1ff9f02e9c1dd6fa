package textual

import (
	"iter"
	"slices"
	"strconv"
	"strings"
)

// unfold gives the rows of a file that is one object, each as it is asked for, since they take several times its memory.
func (f *JSON) unfold(v value) iter.Seq[value] {
	data, columns := v.get("data"), v.get("columns")
	fitsColumns := func(row value) bool { return len(row.items()) == len(columns.items()) }
	switch {
	case v.get("metric").kind == text && slices.Contains(v.keys(), "value"):
		return slices.Values([]value{v})
	case data.kind == list && v.get("schema").kind == object: // pandas, orient="table"
		return slices.Values(data.items())
	case data.kind == list && len(v.keys()) <= 3 && columns.kind == list && every(data.items(), fitsColumns):
		return splitRows(columns, data) // pandas, orient="split"
	case len(v.keys()) == 1 && v.items()[0].kind == list && every(v.items()[0].items(), func(row value) bool { return row.kind == object }):
		return slices.Values(v.items()[0].items())
	case isColumns(v):
		return transpose(v)
	}
	var labels value
	measured := false
	collect("", v, func(name string, leaf value) bool {
		if leaf.kind == text {
			labels.set(freeName(name, append([]string{"metric", "value"}, labels.keys()...)), leaf)
		}
		measured = measured || leaf.kind != text
		return true
	})
	if !measured && len(v.keys()) > 0 {
		return slices.Values([]value{v})
	}
	// The contract's columns have their types even where there are no rows, or only nulls.
	for _, key := range labels.keys() {
		f.row.part(key)
	}
	f.row.part("metric").see(value{kind: text})
	f.row.part("value").see(value{kind: fraction})
	keys := slices.Concat(labels.keys(), []string{"metric", "value"})
	return func(yield func(value) bool) {
		collect("", v, func(name string, leaf value) bool {
			items := slices.Concat(labels.items(), []value{{kind: text, text: name}, leaf})
			return leaf.kind == text || yield(value{kind: object, held: &members{keys, items}})
		})
	}
}

func every[V any](all []V, holds func(V) bool) bool {
	return !slices.ContainsFunc(all, func(v V) bool { return !holds(v) })
}

func splitRows(columns, data value) iter.Seq[value] {
	return rowsOf(len(data.items()), func(i int, row *value) {
		for j, item := range data.items()[i].items() {
			row.set(columns.items()[j].String(), item)
		}
	})
}

func rowsOf(n int, fill func(i int, row *value)) iter.Seq[value] {
	return func(yield func(value) bool) {
		for i := range n {
			var row value
			fill(i, &row)
			if !yield(row) {
				return
			}
		}
	}
}

// isColumns reports lists of one length, or objects with the same keys, as pandas
// writes by default. Named groups of numbers, such as train and test, are metrics.
func isColumns(v value) bool {
	if len(v.items()) == 0 {
		return false
	}
	first := v.items()[0]
	alike := every(v.items(), func(column value) bool {
		return column.kind >= list && column.kind == first.kind &&
			len(column.items()) == len(first.items()) && slices.Equal(column.keys(), first.keys())
	})
	numbered := every(first.keys(), func(key string) bool { return strings.Trim(key, "0123456789") == "" })
	hasText := slices.ContainsFunc(v.items(), func(column value) bool {
		return len(column.items()) > 0 && every(column.items(), func(cell value) bool { return cell.kind == text })
	})
	return alike && (numbered || hasText)
}

// transpose keeps the keys of the rows as a column, unless they only count from 0.
func transpose(v value) iter.Seq[value] {
	labels := v.items()[0].keys()
	counted := true
	for i, label := range labels {
		counted = counted && label == strconv.Itoa(i)
	}
	return rowsOf(len(v.items()[0].items()), func(i int, row *value) {
		if !counted {
			row.set(freeName("index", v.keys()), value{kind: text, text: labels[i]})
		}
		for j, key := range v.keys() {
			row.set(key, v.items()[j].items()[i])
		}
	})
}

func freeName(name string, taken []string) string {
	for slices.Contains(taken, name) {
		name += "_"
	}
	return name
}

func parses(number string) bool {
	_, err := strconv.ParseFloat(number, 64)
	return err == nil
}

// collect visits each number in an object, named by its path, and everything else as a text, until visit returns false.
func collect(path string, v value, visit func(name string, leaf value) bool) bool {
	name := strings.TrimPrefix(path, ".")
	if v.kind == text && slices.Contains(markers[1:], v.text) {
		v = value{}
	} else if v.kind == text && isNumber(v.text) && parses(v.text) {
		v.kind = fraction // as json.dump(default=str) writes a NumPy number
	}
	switch {
	case v.kind == object, v.kind == list && every(v.items(), func(item value) bool { return item.kind != text }):
		for i, item := range v.items() {
			step := strconv.Itoa(i)
			if v.kind == object {
				step = v.keys()[i]
			}
			if !collect(path+"."+step, item, visit) {
				return false
			}
		}
		return true
	case v.kind >= text:
		v = value{kind: text, text: v.String()}
	case v.kind == boolean:
		v = value{kind: whole, text: map[string]string{"true": "1", "false": "0"}[v.text]}
	}
	return visit(name, v)
}
