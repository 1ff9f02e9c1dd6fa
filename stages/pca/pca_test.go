package pca

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
	"github.com/fovea-dag/fovea/schemas"
)

func save(t *testing.T, rows [][]float64) string {
	return stagetest.Save(t, schemas.NewTable(schemas.NewColumn("features", rows)))
}

func TestAllComponentsLoseNothing(t *testing.T) {
	rows := [][]float64{{1, 0, 3, 2}, {0, 5, 1, 1}, {2, 2, 7, 0}}
	features := save(t, rows)
	fitted, err := stagetest.Run(t.Context(), t, fitKind, "{}", stagetest.Ports{"features": features})
	if err != nil {
		t.Fatal(err)
	}
	kept, _ := schemas.Values[float64](stagetest.Load(t, fitted["spectrum"]), "cumulative_share")
	if len(kept) != 2 || math.Abs(kept[1]-1) > 1e-12 {
		t.Errorf("the cumulative shares are %v", kept)
	}
	applied, err := stagetest.Run(t.Context(), t, applyKind, "{}", stagetest.Ports{"features": features, "model": fitted["model"]})
	if err != nil {
		t.Fatal(err)
	}
	inverted, err := stagetest.Run(t.Context(), t, invertKind, "{}", stagetest.Ports{"scores": applied["scores"], "model": fitted["model"]})
	if err != nil {
		t.Fatal(err)
	}
	back, _ := schemas.Values[[]float64](stagetest.Load(t, inverted["features"]), "features")
	for i := range rows {
		if !floats.EqualApprox(back[i], rows[i], 1e-12) {
			t.Errorf("%v came back as %v", rows[i], back[i])
		}
	}
}

func TestFitNamesWhatIsWrong(t *testing.T) {
	for want, rows := range map[string][][]float64{
		"at least 2 rows, not 0":      {},
		"row 2: it has 1 features":    {{1, 2}, {1}},
		"row 1: a feature is missing": {{math.NaN()}, {1}},
		"every row is the same":       {{1}, {1}},
		"vary in only 1 directions":   {{1, 2}, {3, 5}},
		"too large":                   {{1e200}, {-1e200}},
	} {
		_, err := stagetest.Run(t.Context(), t, fitKind, "{components: 2}", stagetest.Ports{"features": save(t, rows)})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
