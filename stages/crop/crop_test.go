package crop

import (
	"slices"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
	"github.com/fovea-dag/fovea/schemas"
)

// drawn makes a colour uint16 image, white where the text has a dot.
func drawn(text string) schemas.LandmarkedImage {
	rows := strings.Fields(text)
	var samples []uint16
	for _, c := range strings.Join(rows, "") {
		samples = append(samples, 65535, 65535, 65535-uint16(c)+'.')
	}
	return schemas.LandmarkedImage{
		Image:     schemas.NewImage(len(rows), len(rows[0]), samples),
		Landmarks: schemas.Landmarks{XY: []float64{3.5, 2}},
	}
}

func run(t *testing.T, with string, texts ...string) ([]schemas.LandmarkedImage, error) {
	var images []schemas.LandmarkedImage
	for _, text := range texts {
		images = append(images, drawn(text))
	}
	out, err := stagetest.Run(t.Context(), t, cropKind, with, stagetest.Ports{"images": stagetest.Save(t, schemas.Encode(images))})
	if err != nil {
		return nil, err
	}
	return schemas.Decode[schemas.LandmarkedImage](stagetest.Load(t, out["cropped"]))
}

func TestCrop(t *testing.T) {
	const bust = "....... ..aaa.. .bbbbb. ..ccc.. ..ddd.. eeeeeee ......."
	for _, c := range []struct {
		with     string
		in       []string
		want     string
		landmark []float64
	}{
		{"{}", []string{"..... .ab.. ..... .....", "..... ..... ...c. ....."}, "ab. ...", []float64{2.5, 1}},
		{"{bottom: 2}", []string{bust}, "aaa", []float64{1.5, 1}},
		{"{top: 0, bottom: 2, left: 1, right: 3}", []string{bust}, ".. .a", []float64{2.5, 2}},
		{"{neck: true}", []string{bust}, ".aaa. bbbbb .ccc. .ddd.", []float64{2.5, 1}},
		{"{neck: true, bottom: 3}", []string{bust}, ".aaa. bbbbb", []float64{2.5, 1}},
		{"{neck: true}", []string{"..... .aaa. bbbbb .ccc. ..d.. ....."}, ".aaa. bbbbb .ccc. ..d..", []float64{3.5, 1}},
	} {
		got, err := run(t, c.with, c.in...)
		if err != nil {
			t.Fatal(err)
		}
		want := drawn(c.want)
		if got[0].Width != want.Width || !slices.Equal(got[0].Bytes, want.Bytes) || !slices.Equal(got[0].XY, c.landmark) {
			t.Errorf("%s of %q: got %dx%d with a landmark at %v, want %q", c.with, c.in, got[0].Height, got[0].Width, got[0].XY, c.want)
		}
	}
	if got, err := run(t, "{}"); err != nil || len(got) != 0 {
		t.Errorf("no images gave %v, %v", got, err)
	}
}

func TestCropNamesWhatIsWrong(t *testing.T) {
	for want, c := range map[string][]string{
		"row 2 is 1x3, and the first image 1x2": {"{}", ".a", ".a."},
		"nothing but background":                {"{}", ".. .."},
		"do not lie in images of height 1":      {"{bottom: 283}", ".a"},
		"top must be less than bottom":          {"{top: 1, bottom: 1}", ".a"},
	} {
		if _, err := run(t, c[0], c[1:]...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
