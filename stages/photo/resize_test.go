package photo

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
	"github.com/fovea-dag/fovea/schemas"
)

// spot is a JPEG that is stored 203 wide and 131 high, with one round spot at (110, 60).
func spot(orientation byte) string {
	m := raster.Image{Height: 131, Width: 203, Channels: 1, Depth: 1}
	for i := range m.Height * m.Width {
		m.Bytes = append(m.Bytes, byte(255*math.Exp(-(math.Pow(float64(i%m.Width-110), 2)+math.Pow(float64(i/m.Width-60), 2))/200)))
	}
	file, _ := m.JPEG(100)
	exif := "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00%c\x00\x00\x00\x00\x00\x00"
	return string(file[:2]) + fmt.Sprintf(exif, orientation) + string(file[2:])
}

func TestLandmarksFollowThePixels(t *testing.T) {
	for _, orientation := range []byte{1, 3, 6, 8} {
		given := files{"in/a.jpg": spot(orientation), "in/a.tem": "1\n110 60"}
		kept, err := given.run(t, "marked_on: stored, decode: false")
		if err != nil {
			t.Fatal(err)
		}
		for _, with := range []string{
			"size: 64", "size: [40, 90], fit: contain", "size: [300, 50], fit: stretch", "size: 30, fit: shorter", "size: 16, draft: true",
		} {
			imported, err := given.run(t, "marked_on: stored, "+with)
			if err != nil {
				t.Fatal(err)
			}
			out, err := stagetest.Run(t.Context(), t, resizeKind, "{"+with+"}", stagetest.Ports{"images": stagetest.Save(t, kept)})
			if err != nil {
				t.Fatal(err)
			}
			rows, _ := schemas.Decode[schemas.LandmarkedImage](imported)
			resized, _ := schemas.Decode[schemas.LandmarkedImage](stagetest.Load(t, out["resized"]))
			m := rows[0]
			if !bytes.Equal(m.Bytes, resized[0].Bytes) || !slices.Equal(m.XY, resized[0].XY) {
				t.Errorf("orientation %d, %s: image.resize gives another row than image.import", orientation, with)
			}
			var x, y, mass float64
			for i, v := range m.Samples() {
				x, y, mass = x+v*v*float64(i%m.Width), y+v*v*float64(i/m.Width), mass+v*v
			}
			if math.Hypot(x/mass-m.XY[0], y/mass-m.XY[1]) > 0.05 {
				t.Errorf("orientation %d, %s: the spot is at %.2f, %.2f and its landmark at %.2f", orientation, with, x/mass, y/mass, m.XY)
			}
		}
	}
}

func TestPNGKeepsEverySample(t *testing.T) {
	images := []schemas.Image{
		schemas.NewImage(1, 2, []uint8{0, 200}), schemas.NewImage(1, 1, []uint8{1, 2, 3}),
		schemas.NewImage(2, 1, []uint16{258, 65535}), schemas.NewImage(1, 1, []uint16{1, 300, 40000}),
		schemas.NewImage(1, 3, []float32{0, 0.2, 1}),
	}
	encode := func(images ...schemas.Image) (stagetest.Ports, error) {
		return stagetest.Run(t.Context(), t, encodeKind, "{}", stagetest.Ports{"images": stagetest.Save(t, schemas.Encode(images))})
	}
	out, err := encode(images...)
	if err != nil {
		t.Fatal(err)
	}
	images[4] = schemas.NewImage(1, 3, []uint16{0, 13107, 65535})
	if got, err := schemas.Decode[schemas.Image](stagetest.Load(t, out["encoded"])); fmt.Sprint(got) != fmt.Sprint(images) {
		t.Errorf("%v, %v", got, err)
	}
	if _, err := encode(schemas.NewImage(1, 1, []float64{-0.5})); err == nil || !strings.Contains(err.Error(), "has -0.5") {
		t.Error(err)
	}
}
