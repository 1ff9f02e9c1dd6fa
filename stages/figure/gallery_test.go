package figure

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
	"github.com/fovea-dag/fovea/schemas"
)

var keep = flag.String("gallery", "", "a folder to keep the gallery's figures in, to look at")

type example struct {
	name  string
	kind  stage.Kind
	with  string
	table *schemas.Table
}

func column[V schemas.Value](name string, n int, at func(i int) V) schemas.Column {
	values := make([]V, n)
	for i := range values {
		values[i] = at(i)
	}
	return schemas.NewColumn(name, values)
}

// gallery is synthetic data in the shapes that the studies draw. It uses only arithmetic that is the same on every CPU.
func gallery() []example {
	random := rand.New(rand.NewPCG(1, 2))
	noise := func() float64 { return 2 * (random.Float64() + random.Float64() + random.Float64() - 1.5) }
	methods := []string{"mlp", "bottleneck", "deep_autoencoder", "raw", "rbf"}
	parts := []string{"right_eye", "left_eye", "nose", "mouth", "eyes", "nose_mouth", "face"}
	embedding := schemas.NewTable(
		column("method", 270, func(i int) string { return methods[i/54] }),
		column("class", 270, func(i int) int { return i % 54 / 3 }),
		column("row", 270, func(i int) int { return i % 54 / 18 }),
		column("col", 270, func(i int) int { return i % 18 / 3 }),
		column("features", 270, func(i int) []float64 {
			x, y, blur := float64(i%18/3), float64(i%54/18), 0.06+0.12*float64(i/54)
			return []float64{float64(1+i/54) * (x + 0.2*y + blur*noise()), float64(1+i/54) * (y + 0.08*x*(5-x) + blur*noise())}
		}))
	curves := schemas.NewTable(
		column("study", 60, func(i int) string { return []string{"fractals", "heads", "faces"}[i/20] }),
		column("component", 60, func(i int) int { return 1 + i%20 }),
		column("share", 60, func(i int) float64 { return 1 - 1/(1+float64(1+i%20)*(0.1+0.4*float64(i/20))) }),
		column("variance", 60, func(i int) float64 { return float64(1+9*(i/20)) / float64((1+i%20)*(1+i%20)*(1+i%20)) }),
		column("sd", 60, func(int) float64 { return 0.03 }))
	errors := schemas.NewTable(
		column("observed", 49, func(i int) string { return parts[i/7] }),
		column("predicted", 49, func(i int) string { return parts[i%7] }),
		column("phi", 49, func(i int) int { return 10 + 10*(i/7) }),
		column("psi", 49, func(i int) int { return 5 + 5*(i%7) }),
		column("value", 49, func(i int) float64 { return 0.9 / float64((1+i/7)*(1+i%7)*(1+i%7)) }),
		column("features", 49, func(i int) []float64 {
			values := make([]float64, 300)
			for j := range values {
				values[j] = noise() * (0.2 + 0.15*math.Abs(float64(i/7-i%7)))
			}
			return values
		}))
	var waves []schemas.Image
	for i := range 18 {
		pixels := make([]float64, 40*48)
		for p := range pixels {
			x, y := float64(p%40-20), float64(p/40-24)
			pixels[p] = math.Sin(x*float64(1+i%6)/9) * math.Cos(y*float64(i/6)/7)
			if x*x+y*y > 560 {
				pixels[p] = math.NaN()
			}
		}
		waves = append(waves, schemas.NewImage(48, 40, pixels))
	}
	images := schemas.Encode(waves).With(
		column("id", 18, func(i int) string { return fmt.Sprintf("synthetic_wave_number_%03d", i) }),
		column("part", 18, func(i int) string { return parts[i/6] }),
		column("class", 18, func(i int) int { return i % 6 }),
		column("landmarks", 18, func(int) []float64 { return []float64{0, 0, 20, 24, 39, 47, 10, 30} }))
	return []example{
		{"embedding", scatterKind, "colour: row, marker: row, label: class, join: [row, col], title: Five hidden units",
			embedding.Slice(0, 54)},
		{"embeddings", scatterKind,
			"panel: method, share: none, colour: row, marker: row, label: class, join: class, width: 180", embedding},
		{"shaded", scatterKind, "colour: class, marker: method", embedding},
		{"names", scatterKind, "x: observed, y: value, colour: predicted, log_y: true", errors},
		{"curves", linesKind,
			"x: component, y: share, colour: study, error: sd, y_range: [0, 1], y_label: Share of the variance, width: 89", curves},
		{"spectra", linesKind, "x: component, y: [variance, share], column: study, log_y: true", curves},
		{"vectors", linesKind, "y: features, colour: predicted, x_range: [0, 60]", errors.Slice(0, 3)},
		{"histograms", histogramKind,
			"value: features, row: observed, column: predicted, x_range: [-3, 3], normalise: true, x_label: error", errors},
		{"overlaid", histogramKind, "value: features, colour: predicted", errors.Slice(0, 3)},
		{"surface", heatmapKind, "x: psi, y: phi, log: true, x_label: ψ, y_label: φ, value_label: error", errors},
		{"pairs", heatmapKind, "x: predicted, y: observed", errors},
		{"matrix", heatmapKind, "signed: true", errors},
		{"grid", sheetKind, "row: part, column: class, signed: true, title: Synthetic waves", images},
		{"captions", sheetKind, "label: id, landmarks: true, limit: 15, scale: each, palette: blue_red", images},
	}
}

func (e example) render(t testing.TB, format string) ([]byte, error) {
	t.Helper()
	port := "table"
	if e.table.Has("image") {
		port = "images"
	}
	with := fmt.Sprintf("{format: %s, %s}", format, e.with)
	out, err := stagetest.Run(t.Context(), t, e.kind, with, stagetest.Ports{port: stagetest.Save(t, e.table)})
	if err != nil {
		return nil, err
	}
	return os.ReadFile(out["figure"])
}

// keepForLooking saves the figure if the test was given -gallery FOLDER.
func (e example) keepForLooking(t *testing.T) {
	if *keep == "" {
		return
	}
	for _, format := range []string{"svg", "png"} {
		file, err := e.render(t, format)
		if err == nil {
			err = os.WriteFile(filepath.Join(*keep, e.name+"."+format), file, 0o666)
		}
		if err != nil {
			t.Errorf("%s: %v", e.name, err)
		}
	}
}

func BenchmarkGallery(b *testing.B) {
	for _, e := range gallery() {
		for _, format := range []string{"svg", "png"} {
			b.Run(e.name+"."+format, func(b *testing.B) {
				for b.Loop() {
					if _, err := e.render(b, format); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
