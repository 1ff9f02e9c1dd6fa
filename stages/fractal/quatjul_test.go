package fractal

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
	"github.com/fovea-dag/fovea/schemas"
)

func draw(t *testing.T, with string, in stagetest.Ports) (*schemas.Table, []schemas.Image) {
	t.Helper()
	out, err := stagetest.Run(t.Context(), t, quatjulKind, with, in)
	if err != nil {
		t.Fatal(err)
	}
	table := stagetest.Load(t, out["images"])
	images, err := schemas.Decode[schemas.Image](table)
	if err != nil {
		t.Fatal(err)
	}
	return table, images
}

func parameters(t *testing.T, columns ...schemas.Column) stagetest.Ports {
	return stagetest.Ports{"parameters": stagetest.Save(t, schemas.NewTable(columns...))}
}

func TestPixelsMatchExactArithmetic(t *testing.T) {
	golden := testenv.Golden[struct {
		Cases []struct {
			Name          string
			C             [4]float64
			ZJ, ZK        float64
			Counts, Image [][]float64
		}
	}](t, "quatjul")
	for _, c := range golden.Cases {
		in := parameters(t, schemas.NewColumn("c1", c.C[:1]), schemas.NewColumn("zk", []float64{c.ZK}))
		with := fmt.Sprintf("{size: 32, ci: %v, cj: %v, ck: %v, zj: %v", c.C[1], c.C[2], c.C[3], c.ZJ)
		for rest, want := range map[string][][]float64{"}": c.Image, ", inside: 150}": c.Counts} {
			if _, images := draw(t, with+rest, in); !slices.Equal(images[0].Samples(), slices.Concat(want...)) {
				t.Errorf("%s differs with %s", c.Name, with+rest)
			}
		}
	}
}

func TestDefaultsDrawTheLabelledGrid(t *testing.T) {
	want := testenv.Golden[struct {
		Sums []float64 `json:"pixel_sums"`
	}](t, "pipeline_checkpoints").Sums
	table, images := draw(t, "{}", nil)
	if len(images) != len(want) {
		t.Fatalf("there are %d images", len(images))
	}
	for i, image := range images {
		if sum := num.Sum(image.Samples()); sum != want[i] {
			t.Errorf("image %d sums to %v, not %v", i, sum, want[i])
		}
	}
	for name, want := range map[string]string{"id": "r2c2e3", "class": "14", "row": "2", "col": "2", "exemplar": "3", "ck": "0.05"} {
		if column, err := table.Column(name); err != nil || column.Text(101) != want {
			t.Errorf("%s of image 101 is not %s (%v)", name, want, err)
		}
	}
}

func TestLongEscapeTimesDoNotWrap(t *testing.T) {
	// Just past the cusp at 1/4, the origin takes about π/√(c - 1/4) steps to escape.
	_, images := draw(t, "{size: 3, iterations: 1000, cj: 0, ck: 0}", parameters(t, schemas.NewColumn("c1", []float64{0.2501})))
	if centre := images[0].Samples()[4]; images[0].Dtype != "uint16" || math.Abs(centre-314) > 3 {
		t.Errorf("the centre is %v as %s", centre, images[0].Dtype)
	}
}

func TestParameterTables(t *testing.T) {
	if _, images := draw(t, "{}", parameters(t, schemas.NewColumn("c1", []float64{}))); len(images) != 0 {
		t.Errorf("no rows gave %d images", len(images))
	}
	for want, column := range map[string]schemas.Column{
		"row 2: cj is missing":  schemas.NewColumn("cj", []float64{0, math.NaN()}),
		"none of the columns":   schemas.NewColumn("C1", []float64{0}),
		`column "c1" is string`: schemas.NewColumn("c1", []string{"a"}),
	} {
		_, err := stagetest.Run(t.Context(), t, quatjulKind, "{}", parameters(t, column))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func BenchmarkDefaultImages(b *testing.B) {
	for b.Loop() {
		if _, err := stagetest.Run(b.Context(), b, quatjulKind, "{}", nil); err != nil {
			b.Fatal(err)
		}
	}
}
