package evaluate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
	"github.com/fovea-dag/fovea/schemas"
)

func TestClasses(t *testing.T) {
	table := schemas.NewTable(
		schemas.NewColumnWithNulls("label", []int{10, 10, 10, 10, 9, 9, 0}, []bool{6: true}),
		schemas.NewColumn("predicted", []string{"10", "10", "10", "9", "9", "cat", "dog"}))
	out, warnings, err := stagetest.RunWithWarnings(t.Context(), t, classesKind, "{}", stagetest.Ports{"table": stagetest.Save(t, table)})
	if err != nil || len(warnings) != 1 {
		t.Fatal(err, warnings)
	}
	for port, want := range map[string]string{
		"metrics": ",accuracy,0.6666 ,balanced_accuracy,0.625 9,precision,0.5 9,recall,0.5 9,f1,0.5 10,precision,1 10,recall,0.75 " +
			"10,f1,0.8571 cat,precision,0 cat,recall, cat,f1,0",
		"confusion": "9,9,1 9,10,0 9,cat,1 10,9,1 10,10,3 10,cat,0 cat,9,0 cat,10,0 cat,cat,0",
	} {
		var rows []string
		got := stagetest.Load(t, out[port])
		for row, c := 0, got.Columns(); row < got.Len(); row++ {
			rows = append(rows, fmt.Sprintf("%s,%s,%.6s", c[0].Text(row), c[1].Text(row), c[2].Text(row)))
		}
		if strings.Join(rows, " ") != want {
			t.Errorf("%s: %v", port, rows)
		}
	}
}
