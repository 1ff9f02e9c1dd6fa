package evaluate

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/layout"
)

func save(t *testing.T, columns ...schemas.Column) string {
	return stagetest.Save(t, schemas.NewTable(columns...))
}

func measure(t *testing.T, kind stage.Kind, with string, in stagetest.Ports) (names []string, values []float64) {
	t.Helper()
	out, err := stagetest.Run(t.Context(), t, kind, with, in)
	if err != nil {
		t.Fatal(err)
	}
	table := stagetest.Load(t, out["metrics"])
	names, _ = schemas.Values[string](table, "metric")
	values, _ = schemas.Values[float64](table, "value")
	return names, values
}

func TestEachTrialIsTestedAgainstItsOwnTraining(t *testing.T) {
	// The second trial is the mirror image of the first, and its last test row is of a class never taught.
	in := stagetest.Ports{
		"train": save(t, schemas.NewColumn("trial", []int{2, 2, 1, 1}), schemas.NewColumn("side", []string{"a", "b", "a", "b"}),
			schemas.NewColumn("features", [][]float64{{1}, {0}, {0}, {1}})),
		"test": save(t, schemas.NewColumn("trial", []int{1, 1, 2, 2}), schemas.NewColumn("side", []string{"b", "a", "b", "c"}),
			schemas.NewColumn("features", [][]float64{{0.9}, {0.2}, {0.1}, {0.8}})),
	}
	for name, kind := range map[string]stage.Kind{"side_error": transferKind, "nearest_error": nearestKind} {
		if names, values := measure(t, kind, "{label: side}", in); names[0] != name || !slices.Equal(values, []float64{0, 0.5}) {
			t.Errorf("%v are %v", names, values)
		}
	}
}

func TestLayoutOfALineWithOneSwap(t *testing.T) {
	// Classes at 0.1 to 0.4 on the grid lie at 0, 10, 32 and 22, each as two points 1 apart.
	points := [][]float64{{0}, {1}, {10}, {11}, {32}, {33}, {22}, {23}}
	columns := []schemas.Column{
		schemas.NewColumn("distances", layout.Distances(points)), schemas.NewColumn("class", []int{0, 0, 1, 1, 2, 2, 3, 3}),
		schemas.NewColumn("at", []float64{0.1, 0.1, 0.2, 0.2, 0.3, 0.3, 0.4, 0.4}), schemas.NewColumn("unknown", make([]*float64, 8)),
	}
	in := stagetest.Ports{"distances": save(t, columns...)}
	_, values := measure(t, layoutKind, "{grid: at}", in)
	// The correlation is from scipy.stats.spearmanr. Of the 6 neighbours, only class 2 is missed, by class 1.
	for i, want := range []float64{0.5421097838631622, 5.0 / 6, (10 + 32 + 22 + 22 + 12 + 10) / 6.0} {
		if math.Abs(values[i]-want) > 1e-12 {
			t.Errorf("metric %d is %v, not %v", i, values[i], want)
		}
	}
	for _, with := range []string{"{}", "{grid: unknown}"} {
		if names, _ := measure(t, layoutKind, with, in); !slices.Equal(names, []string{"separation"}) {
			t.Errorf("%s gave %v", with, names)
		}
	}
	in["distances"] = save(t, append(columns, schemas.NewColumn("class", []int{0, 0, 0, 1, 2, 2, 3, 3}))...)
	_, err := stagetest.Run(t.Context(), t, layoutKind, "{grid: at}", in)
	if err == nil || !strings.Contains(err.Error(), "row 3 puts class 0 at [0.2]") {
		t.Errorf("a class in two places gave %v", err)
	}
}
