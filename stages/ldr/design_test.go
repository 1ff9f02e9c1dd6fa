package ldr

import (
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
	"github.com/fovea-dag/fovea/schemas"
)

func TestDesign(t *testing.T) {
	in := stagetest.Ports{"features": stagetest.Save(t, schemas.NewTable(
		schemas.NewColumn("features", [][]float64{{0}, {1}, {2}, {3}, {4}, {5}}),
		schemas.NewColumn("class", []string{"p", "q", "r", "p", "q", "r"}),
		schemas.NewColumn("pair", []int{7, 7, 7, 8, 8, 8}),
		schemas.NewColumn("own", []int{1, 2, 3, 4, 5, 6}),
		schemas.NewColumn("dose", []float64{0.5, 0.1, 0.1, 0.5, 0.1, 0.1}),
		schemas.NewColumn("age", []int{30, 30, 20, 30, 30, 20}),
		schemas.NewColumn("side", []string{"test", "train", "train", "train", "test", "train"}),
	))}
	for with, want := range map[string]map[string]string{
		"{}": {"split": "train,train,train,test,test,test",
			"dichotomy": "0,0,1,0,0,1", "familiar": "p,,r,p,,r", "row": ",,,,,", "group": "p,q,r,p,q,r"},
		"{label: pair}":                 {"class": "7,7,7,8,8,8", "exemplar": "0,1,2,0,1,2", "dichotomy": "0,0,0,1,1,1"},
		"{grid: [dose, age]}":           {"row": "1,0,0,1,0,0", "col": "1,1,0,1,1,0", "dichotomy": "1,0,0,1,0,0", "familiar": "p,,r,p,,r"},
		"{split: side, dichotomy: age}": {"split": "test,train,train,train,test,train", "dichotomy": "30,30,20,30,30,20"},
	} {
		out, err := stagetest.Run(t.Context(), t, designKind, with, in)
		if err != nil {
			t.Fatal(err)
		}
		table := stagetest.Load(t, out["samples"])
		for name, cells := range want {
			column, _ := table.Column(name)
			var got []string
			for row := range table.Len() {
				got = append(got, column.Text(row))
			}
			if strings.Join(got, ",") != cells {
				t.Errorf("%s: %s is %v, not %s", with, name, got, cells)
			}
		}
	}
	for with, want := range map[string]string{
		"{split: class}":       `row 1 has "p" in the column "class", which must say train or test`,
		"{label: own}":         "no rows to test on",
		"{grid: [dose, pair]}": "a class has one place",
		"{grid: dose}":         "grid names two columns",
	} {
		if _, err := stagetest.Run(t.Context(), t, designKind, with, in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
