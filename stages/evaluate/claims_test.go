package evaluate

import (
	"fmt"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
	"github.com/fovea-dag/fovea/schemas"
)

func TestClaimsFollowTheRule(t *testing.T) {
	table := schemas.NewTable(
		schemas.NewColumn("method", strings.Fields("net net net twin twin twin weak strong")),
		schemas.NewColumnWithNulls("trial", []int{1, 2, 3, 3, 2, 1, 0, 0}, []bool{6: true, 7: true}),
		schemas.NewColumn("metric", strings.Fields(strings.Repeat("error ", 8))),
		schemas.NewColumn("value", []float64{0.1, 0.2, 0.3, 0.4, 0.3, 0.2, 0.9, 0.3}))
	for with, want := range map[string]string{
		"method: net, controls: [weak]":              "weak 0.70 0.10 holds",
		"method: net, controls: [weak, strong]":      "strong 0.10 0.10 unclear",
		"method: net, controls: [twin]":              "twin 0.10 0.00 holds", // which is paired
		"method: weak, controls: [net, absent]":      "net -0.70 0.10 fails",
		"method: strong, bound: 0.35":                "bound 0.05 none holds",
		"method: strong, bound: 0.28":                "bound -0.02 none fails",
		"method: strong, bound: 0.28, needs: -0.05":  "bound -0.02 none holds",
		"method: absent, controls: [net], needs: -9": "net none none unclear",
	} {
		with = "claims: [{claim: it, measure: error, better: lower, " + with + "}, " +
			"{claim: no, measure: x, better: lower, method: net, bound: 1}]"
		ports := stagetest.Ports{"metrics": stagetest.Save(t, table)}
		if _, err := stagetest.Run(t.Context(), t, claimsKind, with, ports); err == nil || !strings.Contains(err.Error(), "no row gives") {
			t.Errorf("%s: %v", with, err)
		}
		out, err := stagetest.Run(t.Context(), t, claimsKind, with+"\nmissing: skip", ports)
		if err != nil {
			t.Fatal(err)
		}
		rows, _ := schemas.Decode[judgement](stagetest.Load(t, out["claims"]))
		text := func(x *float64) string {
			if x == nil {
				return "none"
			}
			return fmt.Sprintf("%.2f", *x)
		}
		if len(rows) != 1 || fmt.Sprintln(rows[0].Control, text(rows[0].Margin), text(rows[0].Spread), rows[0].Verdict) != want+"\n" {
			t.Errorf("%s: %+v", with, rows)
		}
	}
}

func TestOrderTellsALineFromAPlane(t *testing.T) {
	var rows, columns, classes []int
	var features [][]float64
	for i := range 12 {
		rows, columns, classes = append(rows, i/4), append(columns, i%4), append(classes, i)
		features = append(features, []float64{float64(i % 4), []float64{0, 0.1, 0}[i/4]}) // the middle row is out of order
	}
	table := schemas.NewTable(schemas.NewColumn("class", classes), schemas.NewColumn("row", rows), schemas.NewColumn("col", columns),
		schemas.NewColumn("features", features))
	out, err := stagetest.Run(t.Context(), t, orderKind, "{}", stagetest.Ports{"features": stagetest.Save(t, table)})
	if err != nil {
		t.Fatal(err)
	}
	got, _ := schemas.Values[float64](stagetest.Load(t, out["metrics"]), "value")
	if got[0] < 0.5 || fmt.Sprintf("%.6f", got[1:]) != "[-1.000000 1.000000]" {
		t.Error(got)
	}
}
