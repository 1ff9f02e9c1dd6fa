// Package keyed pairs the rows of two tables by their keys, holding little more than the keys' text.
package keyed

import (
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/schemas"
)

// A key is its columns' canonical texts with NULs between them, so that 7, 7.0 and "7" are one key.
const separator, null = "\x00", "\x01"

func escape(text string) string {
	if !strings.Contains(text, separator) && !strings.Contains(text, null) {
		return text
	}
	return strings.NewReplacer(separator, null+"0", null, null+"1").Replace(text)
}

// Keys spells each row of a table, which has only the key's columns. They may share its memory.
func Keys(t *schemas.Table) []string {
	keys := make([]string, t.Len())
	for i, column := range t.Columns() {
		for row := range keys {
			text := null
			if !column.IsNull(row) {
				text = escape(column.Canonical(row))
			}
			if i > 0 {
				text = keys[row] + separator + text
			}
			keys[row] = text
		}
	}
	return keys
}

// HasNull reports a key with a null in one of its columns.
func HasNull(key string) bool {
	return strings.Contains(key, null) && slices.Contains(strings.Split(key, separator), null)
}

// Spell gives a key as NAME=VALUE for each of its columns.
func Spell(key string, names []string, quote func(string) string) string {
	values := strings.Split(key, separator)
	return strings.Join(xslices.Generate(len(names), func(i int) string {
		if values[i] == null {
			return names[i] + "=null"
		}
		return names[i] + "=" + quote(strings.NewReplacer(null+"0", separator, null+"1", null).Replace(values[i]))
	}), " ")
}
