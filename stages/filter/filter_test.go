package filter

import (
	"fmt"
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

func imageOf(rows [][]float64) schemas.Image {
	return schemas.NewImage(len(rows), len(rows[0]), slices.Concat(rows...))
}

func ports(t *testing.T, image schemas.Image) stagetest.Ports {
	return stagetest.Ports{"images": stagetest.Save(t, schemas.Encode([]schemas.Image{image}))}
}

func only[R any](t *testing.T, kind stage.Kind, port, with string, image schemas.Image) R {
	t.Helper()
	out, err := stagetest.Run(t.Context(), t, kind, with, ports(t, image))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := schemas.Decode[R](stagetest.Load(t, out[port]))
	if err != nil {
		t.Fatal(err)
	}
	return rows[0]
}

func responses(t *testing.T, with string, image schemas.Image) []float64 {
	t.Helper()
	return only[schemas.Features](t, logKind, "features", with, image).Vector
}

func TestEqualizeMatchesScikitImage(t *testing.T) {
	golden := testenv.Golden[struct {
		Cases []struct {
			Name           string
			Image, Skimage [][]float64
		}
	}](t, "histeq")
	for _, c := range golden.Cases {
		// Only the order of the levels matters, so fractions and colours must give what whole numbers do.
		var fractions []float64
		var colours []uint8
		for _, v := range slices.Concat(c.Image...) {
			fractions, colours = append(fractions, v/7-3), append(colours, uint8(v), uint8(v), uint8(v))
		}
		height, width := len(c.Image), len(c.Image[0])
		for _, image := range []schemas.Image{
			imageOf(c.Image),
			schemas.NewImage(height, width, fractions),
			schemas.NewImage(height, width, colours),
		} {
			for dtype, tolerance := range map[string]float64{"float64": 1e-15, "float32": 1e-7} {
				got := only[schemas.Image](t, equalizeKind, "equalized", "{dtype: "+dtype+"}", image)
				if got.Dtype != dtype || !floats.EqualApprox(got.Samples(), slices.Concat(c.Skimage...), tolerance) {
					t.Errorf("%s differs as %s", c.Name, dtype)
				}
			}
		}
	}
}

func TestImpulseResponseIsMATLABsKernel(t *testing.T) {
	golden := testenv.Golden[struct {
		Cases []struct {
			Size   int
			Sigma  float64
			Kernel [][]float64 `json:"matlab_convention"`
		}
	}](t, "log_kernel")
	for _, c := range golden.Cases {
		side := 2*c.Size - 1
		impulse := make([]float64, side*side)
		impulse[len(impulse)/2] = 1
		got := responses(t, fmt.Sprintf("{size: %d, sigma: %v, stride: 1}", c.Size, c.Sigma), schemas.NewImage(side, side, impulse))
		if !floats.EqualApprox(got, slices.Concat(c.Kernel...), 1e-14) {
			t.Errorf("the kernel of size %d differs", c.Size)
		}
	}
}

func TestResponsesMatchOctave(t *testing.T) {
	golden := testenv.Golden[struct {
		Image [][]float64
		Cases []struct{ Replicate [][]float64 }
	}](t, "imfilter")
	image, filtered := imageOf(golden.Image), golden.Cases[0].Replicate
	// Splitting each pixel in 5 x 3 makes the edges of 5 x 3 cells fall between parts.
	cells := make([]float64, 5*3)
	for y := range 12 * 5 {
		for x := range 14 * 3 {
			cells[y/12*3+x/14] += filtered[y/5][x/3] / (12 * 14)
		}
	}
	for with, want := range map[string][]float64{
		"{pool: [12, 14]}": slices.Concat(filtered...),
		"{pool: [5, 3]}":   cells,
		"{}":               {filtered[4][4]},
		"{stride: 3}":      {filtered[4][4], filtered[4][7], filtered[7][4], filtered[7][7]},
	} {
		if got := responses(t, with, image); !floats.EqualApprox(got, want, 1e-11) {
			t.Errorf("%s gave %v, not %v", with, got, want)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	small, spoilt := imageOf([][]float64{{1, 2}, {3, 4}}), imageOf([][]float64{{1, math.NaN()}, {3, 4}})
	for _, c := range []struct {
		kind       stage.Kind
		with, want string
		image      schemas.Image
	}{
		{logKind, "{}", "row 1: an image of height 2 and width 2 is smaller than the kernel", small},
		{logKind, "{pool: [3, 1]}", "cannot fill 3 x 1 cells", small},
		{logKind, "{pool: 3}", "pool is two numbers", small},
		{logKind, "{pool: [1, 1], stride: 2}", "not both", small},
		{logKind, "{size: 2}", "a pixel is NaN", spoilt},
		{equalizeKind, "{}", "a pixel is NaN", spoilt},
	} {
		_, err := stagetest.Run(t.Context(), t, c.kind, c.with, ports(t, c.image))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}
