package mesh

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
	"github.com/fovea-dag/fovea/schemas"
)

func TestSampleKeepsEarlierPeopleAndSeparatesPopulations(t *testing.T) {
	jaws := func(with string) []float64 {
		return column[float64](t, run(t, headSampleKind, with, nil)["traits"], "jaw_width")
	}
	gap := func(scores []float64) (sum float64) {
		for i, score := range scores {
			sum += score * float64(i%2*2-1) * 2 / float64(len(scores))
		}
		return sum
	}
	few, many := jaws("{count: 5, pose: 3}"), jaws("{count: 5000}")
	if !slices.Equal(few, many[:5]) || many[0] == many[4096] || slices.Equal(few, jaws("{count: 5, seed: 2}")) {
		t.Error("people depend on count or pose, repeat, or ignore the seed")
	}
	if apart, together := gap(many), gap(jaws("{count: 5000, separation: 0}")); math.Abs(apart-1.6) > 0.1 || math.Abs(together) > 0.1 {
		t.Errorf("the populations' jaws are %.2f apart, and %.2f at separation 0", apart, together)
	}
}

func traits(t *testing.T, columns ...schemas.Column) stagetest.Ports {
	return stagetest.Ports{"traits": stagetest.Save(t, schemas.NewTable(columns...))}
}

func TestOneTraitChangesOneThing(t *testing.T) {
	in := traits(t, schemas.NewColumn("mouth_width", []int{0, 3, 0}),
		schemas.NewColumn("yaw", []float64{0, 0, 20}), schemas.NewColumn("note", []string{"a", "b", "c"}))
	out := run(t, headRenderKind, "{size: 100, span: 220, colour: false}", in)["images"]
	if names := stagetest.Load(t, out).Names(); slices.Contains(names, "mouth_width") || !slices.Contains(names, "note") {
		t.Errorf("the columns are %v", names)
	}
	faces := rowsOf[schemas.LandmarkedImage](t, out)
	average, wide, turned := faces[0], faces[1], faces[2]
	if !slices.Equal(average.Bytes[:4500], wide.Bytes[:4500]) || !floats.Equal(average.XY[2*36:2*48], wide.XY[2*36:2*48]) {
		t.Error("a wider mouth changed the eyes")
	}
	if wide.XY[2*54]-average.XY[2*54] < 2 || turned.XY[2*30]-average.XY[2*30] < 10 {
		t.Error("the corner of the mouth or the tip of the nose did not move right")
	}
}

func TestHeadsAreInCorrespondence(t *testing.T) {
	meshes := run(t, headMeshKind, "{detail: 0.5}", run(t, headSampleKind, "{count: 4}", nil))
	for _, m := range rowsOf[schemas.Mesh](t, run(t, gridKind, "{}", meshes)["grid"]) {
		if len(m.Landmarks) != 68 || len(m.Colours) == 0 {
			t.Fatal("the grid lost the landmarks or colours")
		}
	}
}

func TestTraitsAreChecked(t *testing.T) {
	refuses(t, "row 2: nose_width must be a number from -4 to 4", headMeshKind,
		"{detail: 0.5}", traits(t, schemas.NewColumn("nose_width", []float64{0, math.NaN()})))
	refuses(t, "every head would be the same", headMeshKind, "{detail: 0.5}", traits(t, schemas.NewColumn("nosewidth", []float64{1})))
}
