package embedding

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
	"github.com/fovea-dag/fovea/schemas"
)

func run(t *testing.T, kind stage.Kind, with, port string, columns ...schemas.Column) stagetest.Ports {
	t.Helper()
	out, err := stagetest.Run(t.Context(), t, kind, with, stagetest.Ports{port: stagetest.Save(t, schemas.NewTable(columns...))})
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func flat(t *testing.T, path, name string) []float64 {
	vectors, _ := schemas.Values[[]float64](stagetest.Load(t, path), name)
	return slices.Concat(vectors...)
}

func metric(t *testing.T, out stagetest.Ports) *float64 {
	values, _ := schemas.Values[*float64](stagetest.Load(t, out["metrics"]), "value")
	return values[0]
}

func TestEachTrialCountsAlike(t *testing.T) {
	// The trials' distances are 1, 3, 2 and 300, 100, 200, with means of 2 and 200.
	points := schemas.NewColumn("features", [][]float64{{0}, {0}, {1}, {300}, {3}, {100}})
	trials := schemas.NewColumn("trial", []int{1, 2, 1, 2, 1, 2})
	for with, want := range map[string][]float64{
		"{}":                {0, 1, 1, 1, 0, 1, 1, 1, 0},
		"{relative: false}": {0, 150.5, 51.5, 150.5, 0, 101, 51.5, 101, 0},
	} {
		got := flat(t, run(t, distancesKind, with, "features", points, trials)["distances"], "distances")
		if !floats.EqualApprox(got, want, 1e-14) {
			t.Errorf("%s gave %v", with, got)
		}
	}
}

func TestMDSIsAsGoodAsScikitLearnsBestOf20(t *testing.T) {
	for _, c := range testenv.Golden[struct {
		Cases []struct {
			Name            string
			Dissimilarities [][]float64
			Best            float64 `json:"sklearn_best_of_20_stress1"`
		}
	}](t, "nonmetric_mds").Cases {
		stress := *metric(t, run(t, mdsKind, "{}", "distances", schemas.NewColumn("distances", c.Dissimilarities)))
		if math.Abs(stress-c.Best) > 0.001 {
			t.Errorf("%s: the stress is %v, not %v", c.Name, stress, c.Best)
		}
	}
}

func TestCoincidentRowsHaveNoStress(t *testing.T) {
	for _, table := range [][][]float64{{{0}}, {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}}} {
		out := run(t, mdsKind, "{}", "distances", schemas.NewColumn("distances", table))
		points := flat(t, out["configuration"], "features")
		if metric(t, out) != nil || !slices.Equal(points, make([]float64, 2*len(table))) {
			t.Errorf("the points are %v", points)
		}
	}
}

func TestSimilarTrialsAverageToTheirShape(t *testing.T) {
	columns := []schemas.Column{
		schemas.NewColumn("features", [][]float64{{0, 0}, {2, 0}, {0, 1}, {7, 7}, {7, 13}, {10, 7}}),
		schemas.NewColumn("trial", []int{1, 1, 1, 2, 2, 2}),
		schemas.NewColumn("x", []int{5, 1, 5, 5, 1, 5}), schemas.NewColumn("y", []int{0, 0, 2, 0, 0, 2}),
	}
	got := flat(t, run(t, procrustesKind, "{}", "features", columns...)["configuration"], "features")
	if !floats.EqualApprox(got, []float64{0, 0, 2, 0, 0, 1}, 1e-12) {
		t.Errorf("the mean is %v", got)
	}
	out := run(t, procrustesKind, "{onto: [x, y]}", "features", columns...)
	got = flat(t, out["configuration"], "features")
	if !floats.EqualApprox(got, []float64{5, 0, 1, 0, 5, 2}, 1e-12) || *metric(t, out) > 1e-20 {
		t.Errorf("the aligned mean is %v", got)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for want, table := range map[string][][]float64{
		"row 1 has 3 distances, and the table 2 rows": {{0, 1, 2}, {1, 0, 2}},
		"must be symmetric":                           {{0, 1}, {2, 0}},
		"distance 2 is missing":                       {{0, math.NaN()}, {1, 0}},
	} {
		in := stagetest.Ports{"distances": stagetest.Save(t, schemas.NewTable(schemas.NewColumn("distances", table)))}
		if _, err := stagetest.Run(t.Context(), t, mdsKind, "{}", in); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	shuffled := stagetest.Save(t, schemas.NewTable(
		schemas.NewColumn("features", [][]float64{{0}, {1}, {1}, {0}}),
		schemas.NewColumn("trial", []int{1, 1, 2, 2}), schemas.NewColumn("id", []string{"a", "b", "b", "a"})))
	_, err := stagetest.Run(t.Context(), t, distancesKind, "{}", stagetest.Ports{"features": shuffled})
	if err == nil || !strings.Contains(err.Error(), "same order") {
		t.Errorf("shuffled trials gave %v", err)
	}
}
