package raster

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/fovea-dag/fovea/internal/testenv"
)

func TestPixelsEqualPillows(t *testing.T) { compareWithPillow(t) }

func TestPhotographsEqualPillows(t *testing.T) { compareWithPillow(t, testenv.Data(t, "london")) }

func compareWithPillow(t *testing.T, photos ...string) {
	script := exec.Command(testenv.Python(t, "PIL", "numpy"), append([]string{"testdata/pillow.py", t.TempDir()}, photos...)...)
	script.Stderr = os.Stderr
	listed, err := script.Output()
	var cases []struct {
		File, Pixels     string
		Options          Options
		Width, Tolerance int
	}
	if err != nil || json.Unmarshal(listed, &cases) != nil || len(cases) == 0 {
		t.Fatal(err, string(listed))
	}
	for _, c := range cases {
		file, _ := os.ReadFile(c.File)
		got, err := Read(file, c.Options)
		want := got.Image
		want.Bytes, _ = os.ReadFile(c.Pixels)
		if err != nil || got.Width != c.Width || len(got.Bytes) != len(want.Bytes) {
			t.Errorf("%s, %+v: %dx%dx%d: %v", c.File, c.Options, got.Height, got.Width, got.Channels, err)
			continue
		}
		for y := range got.Height {
			near := func(a, b float64) bool { return math.Abs(a-b) <= float64(c.Tolerance) }
			if !slices.EqualFunc(got.Row(y, nil), want.Row(y, nil), near) {
				t.Errorf("%s, %+v: row %d differs", c.File, c.Options, y)
				break
			}
		}
	}
}
