package parts

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/rows"
	"github.com/fovea-dag/fovea/schemas"
)

// Keys of [entry.Same].
const (
	columnsOf = "columns of "
	answer    = columnsOf + "the answer"
)

func agree(parts []*part) error {
	firsts := map[string]int{}
	for i, p := range parts {
		for _, what := range slices.Sorted(maps.Keys(p.Same)) {
			if _, stated := firsts[what]; !stated {
				firsts[what] = i
			}
			was, is := parts[firsts[what]].Same[what], p.Same[what]
			switch {
			case was == is:
			case strings.HasPrefix(what, columnsOf):
				return fmt.Errorf("the %s must be the same in every part: %s", what,
					differentColumns(is, fmt.Sprint("part ", i+1), was, fmt.Sprint("part ", firsts[what]+1)))
			default:
				return fmt.Errorf("%s must be the same in all rows, and is %s in part %d and %s in part %d",
					what, is, i+1, was, firsts[what]+1)
			}
		}
	}
	return nil
}

func spellColumns(t *schemas.Table) string { return strings.Join(rows.Columns(t), "\n") }

// differentColumns names the first difference between two results of [spellColumns].
func differentColumns(these, here, those, there string) string {
	a, b := strings.Split(these, "\n"), strings.Split(those, "\n")
	for i := range min(len(a), len(b)) {
		name, typeHere, _ := strings.Cut(a[i], `" `)
		typeThere, same := strings.CutPrefix(b[i], name+`" `)
		if same && typeHere != typeThere {
			return fmt.Sprintf(`column %s" is %s in %s and %s in %s`, name, typeHere, here, typeThere, there)
		}
	}
	return fmt.Sprintf("%s has [%s], and %s has [%s]", here, strings.Join(a, ", "), there, strings.Join(b, ", "))
}
