package scale

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
	"github.com/fovea-dag/fovea/schemas"
)

func TestNewRowsTakeTheTrainingRowsScaling(t *testing.T) {
	save := func(rows ...[]float64) string {
		return stagetest.Save(t, schemas.NewTable(schemas.NewColumn("features", rows)))
	}
	// The means are 2, 10 and 0.1, and the standard deviations 1, 5 and 0.
	training, fresh := save([]float64{1, 5, 0.1}, []float64{3, 15, 0.1}), save([]float64{4, 5, 1.1})
	for with, want := range map[string][]float64{
		"{floor: 0, unit_length: false}":   {2, -1, 1},
		"{floor: 0.5, unit_length: false}": {2.0 / 2, -5.0 / 6, 1},
		"{floor: 0}":                       {math.Sqrt2, -1 / math.Sqrt2, 1 / math.Sqrt2},
	} {
		fitted, err := stagetest.Run(t.Context(), t, fitKind, with, stagetest.Ports{"features": training})
		if err != nil {
			t.Fatal(err)
		}
		out, err := stagetest.Run(t.Context(), t, applyKind, "{}", stagetest.Ports{"features": fresh, "model": fitted["model"]})
		if err != nil {
			t.Fatal(err)
		}
		got, _ := schemas.Values[[]float64](stagetest.Load(t, out["scaled"]), "features")
		if !floats.EqualApprox(slices.Concat(got...), want, 1e-14) {
			t.Errorf("%s gave %v, not %v", with, got, want)
		}
	}
}
