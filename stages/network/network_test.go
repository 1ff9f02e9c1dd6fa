package network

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

// clusters are at the corners of a rectangle, in units far from 1. No line separates the label xor.
func clusters(n, seed int) *schemas.Table {
	r := num.NewRand(seed)
	var (
		vectors [][]float64
		corner  []string
		xor     []int
	)
	for i := range n {
		x, y := i%2, i/2%2
		vectors = append(vectors, []float64{1000 + 100*float64(x) + 5*r.Normal(), 5*float64(y) + r.Normal()/4})
		corner, xor = append(corner, []string{"sw", "se", "nw", "ne"}[i%4]), append(xor, x^y)
	}
	return schemas.NewTable(schemas.NewColumn("class", corner), schemas.NewColumn("xor", xor), schemas.NewColumn("features", vectors))
}

func run(t *testing.T, kind stage.Kind, with string, in stagetest.Ports) stagetest.Ports {
	t.Helper()
	out, err := stagetest.Run(t.Context(), t, kind, with, in)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func fit(t *testing.T, kind stage.Kind, with string, rows *schemas.Table) stagetest.Ports {
	t.Helper()
	return run(t, kind, with, stagetest.Ports{"features": stagetest.Save(t, rows)})
}

func apply(t *testing.T, kind stage.Kind, with string, fitted stagetest.Ports, rows *schemas.Table) *schemas.Table {
	t.Helper()
	return stagetest.Load(t, run(t, kind, with, stagetest.Ports{"model": fitted["model"], "features": stagetest.Save(t, rows)})["activity"])
}

func column[V schemas.Value](t *testing.T, table *schemas.Table, name string) []V {
	t.Helper()
	values, err := schemas.Values[V](table, name)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func checkPredictions(t *testing.T, table *schemas.Table, label string) {
	t.Helper()
	truth, _ := table.Column(label)
	for row, guess := range column[string](t, table, "predicted_"+label) {
		if guess != truth.Text(row) {
			t.Fatalf("row %d is %s, not %s", row, truth.Text(row), guess)
		}
	}
}

func TestPerceptronsClassifyNewRows(t *testing.T) {
	fitted := fit(t, mlpFitKind, "{labels: [class, xor], hidden: [6, 3, 6], linear: 2, rate: 0.1, trials: 3, seed: 5}", clusters(40, 1))
	middle := apply(t, mlpApplyKind, "{}", fitted, clusters(300, 2))
	if trials := column[int](t, middle, "trial"); !slices.Equal(trials, slices.Repeat([]int{5, 6, 7}, 300)) {
		t.Errorf("the trials are %v", trials)
	}
	if units := len(column[[]float64](t, middle, "features")[0]); units != 3 {
		t.Errorf("the middle layer has %d units", units)
	}
	checkPredictions(t, middle, "class")
	checkPredictions(t, middle, "xor")
	outputs := column[[]float64](t, apply(t, mlpApplyKind, "{layer: 4, trials: 1}", fitted, clusters(1, 3)), "features")
	if p := outputs[0]; len(outputs) != 1 || p[0] < 0.9 || math.Abs(num.Sum(p[:4])-1) > 1e-14 || math.Abs(num.Sum(p[4:])-1) > 1e-14 {
		t.Errorf("the probabilities are %v", outputs)
	}
}

func TestAutoencoderReconstructsInTheInputsUnits(t *testing.T) {
	fitted, fresh := fit(t, mlpFitKind, "{labels: [], hidden: 2, linear: 1, rate: 0.1, decay: 0}", clusters(40, 1)), clusters(5, 2)
	got := column[[]float64](t, apply(t, mlpApplyKind, "{layer: 2}", fitted, fresh), "features")
	if want := column[[]float64](t, fresh, "features"); !floats.EqualApprox(slices.Concat(got...), slices.Concat(want...), 1e-8) {
		t.Errorf("%v came back as %v", want, got)
	}
}

func TestUnlabelledRowsChangeNothing(t *testing.T) {
	extra := clusters(3, 2).With(schemas.NewColumnWithNulls("class", []string{"", "", ""}, []bool{true, false, true}))
	both, _ := schemas.Concat(extra, clusters(20, 1))
	for _, kind := range []stage.Kind{mlpFitKind, rbfFitKind} {
		weights := func(rows *schemas.Table) []float64 {
			return column[[]float64](t, stagetest.Load(t, fit(t, kind, "{}", rows)["model"]), "weights")[0]
		}
		if !slices.Equal(weights(both), weights(clusters(20, 1))) {
			t.Error("the weights differ")
		}
	}
}

func TestRejectedTrialsAreCountedAndGiveNoRows(t *testing.T) {
	fitted := fit(t, mlpFitKind, "{labels: xor, hidden: 1, linear: 1, trials: 2, min_accepted: 0}", clusters(40, 1))
	metrics := stagetest.Load(t, fitted["metrics"])
	names := column[string](t, metrics, "metric")
	if len(names) != 5 || names[0] != "accepted_trials" || column[float64](t, metrics, "value")[0] != 0 {
		t.Errorf("the metrics are %v", names)
	}
	if activity := apply(t, mlpApplyKind, "{}", fitted, clusters(4, 2)); activity.Len() != 0 || !activity.Has("class") {
		t.Errorf("there are %d rows of %v", activity.Len(), activity.Names())
	}
}

func TestRBFClassifiesNewRowsFromGivenCentres(t *testing.T) {
	fitted := run(t, rbfFitKind, "{label: xor, width: 0.5}", stagetest.Ports{
		"features": stagetest.Save(t, clusters(40, 1)),
		"centres":  stagetest.Save(t, clusters(4, 3)),
	})
	if centres := column[[]float64](t, stagetest.Load(t, fitted["model"]), "centres")[0]; len(centres) != 4*2 {
		t.Errorf("the centres are %v", centres)
	}
	checkPredictions(t, apply(t, rbfApplyKind, "{}", fitted, clusters(300, 2)), "xor")
}

func TestScalingsKeptInTheModel(t *testing.T) {
	// The standard deviations are 3 and 4.
	rows := schemas.NewTable(schemas.NewColumn("class", []int{0, 1}), schemas.NewColumn("features", [][]float64{{0, 0}, {6, 8}}))
	for scale, want := range map[string][]float64{"each": {3 * math.Sqrt2, 4 * math.Sqrt2}, "together": {5, 5}, "none": {1, 1}} {
		model := stagetest.Load(t, fit(t, rbfFitKind, "{scale: "+scale+"}", rows)["model"])
		if got := column[[]float64](t, model, "divisor")[0]; !floats.EqualApprox(got, want, 1e-3) {
			t.Errorf("%s divides by %v", scale, got)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	rows := stagetest.Save(t, clusters(8, 1))
	model := fit(t, mlpFitKind, "{}", clusters(8, 1))["model"]
	damaged := stagetest.Save(t, stagetest.Load(t, model).With(schemas.NewColumn("units", [][]int{{6, 4}})))
	longer := stagetest.Save(t, schemas.Encode([]schemas.Features{{Vector: []float64{1, 2, 3}}}))
	for _, c := range []struct {
		kind       stage.Kind
		with, want string
		in         stagetest.Ports
	}{
		{mlpFitKind, "{labels: clas}", `did you mean "class"`, stagetest.Ports{"features": rows}},
		{mlpFitKind, "{weights: [1, 2]}", "2 weights for 1 label", stagetest.Ports{"features": rows}},
		{mlpFitKind, "{linear: 2}", "linear names layer 2", stagetest.Ports{"features": rows}},
		{mlpFitKind, "{labels: [], rate: 100}", "trial 1 diverged; lower rate", stagetest.Ports{"features": rows}},
		{mlpFitKind, "{labels: xor, hidden: 1, linear: 1}", "lower min_accuracy", stagetest.Ports{"features": rows}},
		{mlpFitKind, "{hidden: [10000000, 10000000]}", "of memory", stagetest.Ports{"features": rows}},
		{mlpFitKind, "{}", "all are of one class", stagetest.Ports{"features": stagetest.Save(t, clusters(1, 1))}},
		{mlpFitKind, "{}", "no labelled rows", stagetest.Ports{"features": stagetest.Save(t, clusters(0, 1))}},
		{mlpApplyKind, "{layer: 3}", "the outputs are layer 2", stagetest.Ports{"features": rows, "model": model}},
		{mlpApplyKind, "{}", "row 1: it has 3 features, where 2", stagetest.Ports{"features": longer, "model": model}},
		{mlpApplyKind, "{}", "these layers have 46 weights", stagetest.Ports{"features": rows, "model": damaged}},
		{rbfFitKind, "{}", "input centres: row 1: it has 3", stagetest.Ports{"features": rows, "centres": longer}},
	} {
		if _, err := stagetest.Run(t.Context(), t, c.kind, c.with, c.in); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}
