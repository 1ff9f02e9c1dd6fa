package focus

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
	"github.com/fovea-dag/fovea/schemas"
)

const foci = "{components: 3, foci: [{name: b, parts: b}, {name: a, parts: a}, {name: both, parts: [a, b], resolution: low}]}"

func inputs(t *testing.T, n int) ([][]float64, stagetest.Ports) {
	rows, random := make([][]float64, n), num.NewRand(1)
	for i := range 6 * n {
		rows[i/6] = append(rows[i/6], 5+random.Normal())
	}
	return rows, stagetest.Ports{
		"parts":    stagetest.Save(t, schemas.Encode([]schemas.Block{{Name: "a", Size: 3}, {Name: "b", Size: 3}})),
		"features": stagetest.Save(t, schemas.NewTable(schemas.NewColumn("features", rows))),
	}
}

func run(t *testing.T, kind stage.Kind, with string, in stagetest.Ports) stagetest.Ports {
	t.Helper()
	out, err := stagetest.Run(t.Context(), t, kind, with, in)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func vectors(t *testing.T, path string) [][]float64 {
	all, _ := schemas.Values[[]float64](stagetest.Load(t, path), "features")
	return all
}

func TestNarrowFociLoseNothingAndAWideOneWhatItReports(t *testing.T) {
	rows, in := inputs(t, 10)
	fitted := run(t, fitKind, foci, in)
	codes := run(t, applyKind, "{}", stagetest.Ports{"foci": fitted["foci"], "features": in["features"]})["codes"]
	back := vectors(t, run(t, invertKind, "{}", stagetest.Ports{"foci": fitted["foci"], "codes": codes})["features"])
	lost := 0.0
	for i, row := range rows {
		if !floats.EqualApprox(back[2*i], row, 1e-12) {
			t.Errorf("%v came back as %v", row, back[2*i])
		}
		lost += math.Pow(floats.Distance(back[2*i+1], row, 2), 2) / 60
	}
	// Three foci, then the errors at high and low resolution.
	reported, _ := schemas.Values[float64](stagetest.Load(t, fitted["metrics"]), "value")
	if lost < 0.1 || math.Abs(reported[4]-math.Sqrt(lost)) > 1e-12 {
		t.Errorf("the error at low resolution is %v, and the metrics are %v", math.Sqrt(lost), reported)
	}
	changes := vectors(t,
		run(t, invertKind, "{change: true, resolutions: high}", stagetest.Ports{"foci": fitted["foci"], "codes": codes})["features"])
	if sum := floats.Sum(slices.Concat(changes...)); len(changes) != 10 || math.Abs(sum) > 1e-9 {
		t.Errorf("%d changes from the mean sum to %v", len(changes), sum)
	}
}

func TestWhatIsUnseenStaysUnseen(t *testing.T) {
	rows, in := inputs(t, 10)
	model := run(t, fitKind, foci, in)["foci"]
	codes := run(t, applyKind, "{}", stagetest.Ports{"foci": model, "features": in["features"]})["codes"]
	hidden := run(t, hideKind, "{keep: b}", stagetest.Ports{"foci": model, "codes": codes})["hidden"]
	back := run(t, invertKind, "{resolutions: high}", stagetest.Ports{"foci": model, "codes": hidden})["features"]
	if got := vectors(t, back)[0]; !math.IsNaN(got[0]) || !floats.EqualApprox(got[3:], rows[0][3:], 1e-12) {
		t.Errorf("part b of %v came back as %v", rows[0], got)
	}
	again := vectors(t, run(t, applyKind, "{}", stagetest.Ports{"foci": model, "features": back})["codes"])[0]
	if !num.Finite(again[:3]) || !math.IsNaN(again[3]) || !math.IsNaN(again[8]) {
		t.Errorf("the code of part b alone is %v", again)
	}
}

func TestFitNamesWhatIsWrong(t *testing.T) {
	for with, want := range map[string]string{
		"{foci: {name: a, parts: a}}": "20 components need at least 21 images or other rows to fit, " +
			"and there are 10",
		"{components: 4, foci: {name: a, parts: a}}":         `focus "a": its 3 features vary in only 3 directions`,
		"{components: 2, foci: {name: a, parts: c}}":         `there is no part "c"`,
		"{foci: {name: a, parts: [a, a]}}":                   "each named once",
		"{foci: [{name: a, parts: a}, {name: a, parts: b}]}": `two foci are named "a"`,
	} {
		_, in := inputs(t, 10)
		if _, err := stagetest.Run(t.Context(), t, fitKind, with, in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
