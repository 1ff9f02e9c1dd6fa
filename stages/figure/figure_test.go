package figure

import (
	"bytes"
	"crypto/sha256"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"math"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/schemas"
)

// words parses an SVG file, which must hold only shapes, and returns its texts.
func words(t *testing.T, svg []byte) (texts []string) {
	t.Helper()
	decoder := xml.NewDecoder(bytes.NewReader(svg))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatal(err)
		}
		element, ok := token.(xml.StartElement)
		if !ok {
			continue
		}
		if !slices.Contains([]string{"svg", "g", "path", "image", "text"}, element.Name.Local) {
			t.Errorf("it has an element %s", element.Name.Local)
		}
		for _, attribute := range element.Attr {
			if attribute.Name.Local != "href" && (strings.Contains(attribute.Value, "NaN") || strings.Contains(attribute.Value, "Inf")) {
				t.Errorf("%s has %s=%q", element.Name.Local, attribute.Name.Local, attribute.Value)
			}
		}
		if element.Name.Local == "text" {
			var text string
			if err := decoder.DecodeElement(&text, &element); err != nil {
				t.Fatal(err)
			}
			texts = append(texts, text)
		}
	}
}

func (e example) words(t *testing.T) []string {
	t.Helper()
	svg, err := e.render(t, "svg")
	if err != nil {
		t.Fatalf("%s: %v", e.name, err)
	}
	return words(t, svg)
}

func TestFiguresSayWhatTheyShow(t *testing.T) {
	wants := map[string][]string{
		"embedding":  {"Five hidden units", "row", "0", "17", "features[1]"},
		"embeddings": {"mlp", "deep_autoencoder", "rbf"},
		"shaded":     {"class", "15", "method", "bottleneck"},
		"names":      {"nose_mouth", "0.01", "0.1"},
		"curves":     {"Share of the variance", "1.0", "fractals", "faces"},
		"spectra":    {"variance", "share", "study", "heads"},
		"vectors":    {"position", "60", "left_eye"},
		"histograms": {"observed", "predicted", "share", "error", "−2"},
		"overlaid":   {"count", "nose"},
		"surface":    {"ψ", "φ", "70", "0.90", "0.0026"},
		"pairs":      {"0.23", "mouth"},
		"matrix":     {"row", "250", "−2"},
		"grid":       {"part", "left_eye", "5", "−1.0", "1.0"},
		"captions":   {"synthetic_wave_number_014", "The first 15 of 18 images."},
	}
	for _, e := range gallery() {
		e.keepForLooking(t)
		texts := e.words(t)
		for _, want := range wants[e.name] {
			if !slices.Contains(texts, want) {
				t.Errorf("%s lacks %q among %q", e.name, want, texts)
			}
		}
	}
}

func TestCountsOfClassesHaveOneOrderAndZeros(t *testing.T) {
	pairs := schemas.NewTable(schemas.NewColumn("truth", []string{"cat", "dog", "owl"}),
		schemas.NewColumn("guess", []string{"dog", "cat", "cat"}), schemas.NewColumn("count", []int{7, 8, 9}))
	texts := strings.Join(example{"pairs", heatmapKind, "x: guess, y: truth", pairs}.words(t), " ")
	if strings.Count(texts, "cat dog owl") != 2 || !strings.Contains(texts, "7 8 9 0 0 0 0 0 0") {
		t.Errorf("it says %q", texts)
	}
}

func TestEmptyTablesGiveAFigureThatSaysSo(t *testing.T) {
	for _, e := range gallery() {
		e.table = e.table.Slice(0, 0)
		if texts := e.words(t); !slices.Contains(texts, "no data") && !slices.Contains(texts, "no images") {
			t.Errorf("%s has only %q", e.name, texts)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	labels := []string{`</text><script>`, `"<svg & 'x'`, "a\x1b[1m\x00", "]]>$x^2$ é"}
	table := schemas.NewTable(schemas.NewColumn("name", labels), schemas.NewColumn("value", []float64{1, 2, 3, 4}))
	texts := example{kind: scatterKind, with: "x: value, y: name, title: '<b>&'", table: table}.words(t)
	for _, want := range []string{labels[0], labels[1], "a\uFFFD[1m\uFFFD", labels[3], "<b>&"} {
		if !slices.Contains(texts, want) {
			t.Errorf("%q is not among %q", want, texts)
		}
	}
}

func TestAnyNumbersGiveASoundFile(t *testing.T) {
	for _, values := range [][]float64{
		{math.NaN()}, {0}, {5, 5}, {-3, math.Inf(1), 2}, {-math.MaxFloat64, math.MaxFloat64, 0},
		{-1e300, 1e300}, {5e-324, 1e-320}, {1e-300, 1e299}, {1e15, 1e15 + 1}, {1, 1 + 1e-11},
	} {
		table := schemas.NewTable(schemas.NewColumn("value", values), column("i", len(values), func(i int) int { return i }))
		images := schemas.Encode([]schemas.Image{schemas.NewImage(1, len(values), values)})
		for _, e := range []example{
			{"scatter", scatterKind, "x: value, y: value, error: value, label: i, join: i, equal: true", table},
			{"log scatter", scatterKind, "x: value, y: value, log_x: true, y_range: [0, 1], label: value, join: value", table},
			{"lines", linesKind, "x: value, y: value, error: value, log_y: true", table},
			{"histogram", histogramKind, "weight: value, normalise: true", table},
			{"log histogram", histogramKind, "log_x: true, log_y: true", table},
			{"heatmap", heatmapKind, "x: i, y: i, signed: true", table},
			{"log heatmap", heatmapKind, "x: i, y: i, log: true", table},
			{"sheet", sheetKind, "signed: true", images},
		} {
			t.Run(fmt.Sprint(e.name, values), func(t *testing.T) {
				e.words(t)
				e.with += ", dpi: 30"
				if _, err := e.render(t, "png"); err != nil {
					t.Error(err)
				}
			})
		}
	}
}

func TestSizeIsAsAsked(t *testing.T) {
	for _, e := range gallery() {
		e.with = regexp.MustCompile(`, width: \d+`).ReplaceAllString(e.with, "") + ", width: 254, dpi: 50"
		if !e.table.Has("image") {
			e.with += ", height: 127"
		}
		file, err := e.render(t, "png")
		if err != nil {
			t.Fatal(err)
		}
		picture, err := png.Decode(bytes.NewReader(file))
		if err != nil {
			t.Fatal(err)
		}
		if size := picture.Bounds().Size(); size.X != 500 || size.Y != 250 && !e.table.Has("image") {
			t.Errorf("%s is %v", e.name, size)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	named := map[string]*schemas.Table{}
	for _, e := range gallery() {
		named[e.name] = e.table
	}
	points, pairs, images := named["embeddings"], named["pairs"], named["grid"]
	for _, e := range []example{
		{`did you mean "method"`, scatterKind, "colour: methd", points},
		{`choose an entry, as in "features[0]"`, scatterKind, "x: features", points},
		{"row 1 has no features[2]", scatterKind, "y: 'features[2]'", points},
		{"method is not numbers", scatterKind, "x: method, log_x: true", points},
		{"not both", scatterKind, "panel: method, row: row", points},
		{"the lesser first", scatterKind, "x_range: [1, 0]", points},
		{"do not fit in that size", scatterKind, "panel: class, width: 20", points},
		{"limit is 400", scatterKind, "row: features, column: class", points},
		{`"observed" is string`, linesKind, "y: observed", pairs},
		{"x must be vectors too", linesKind, "x: phi, y: features", pairs},
		{`several values for the cell where phi is "10" and observed is "right_eye"`, heatmapKind, "x: phi, y: observed", pairs},
		{"give x and y", heatmapKind, "x: phi", pairs},
		{`no column "nothing"`, heatmapKind, "y: nothing", pairs},
		{"must start above 0", heatmapKind, "log: true, range: [0, 1]", pairs},
		{`several images where part is "right_eye"`, sheetKind, "row: part, column: part", images},
		{`no column "landmarks"`, sheetKind, "landmarks: true", images.Without("landmarks")},
		{"lower its size or dpi", sheetKind, "width: 2000, dpi: 1200", images},
	} {
		if _, err := e.render(t, "png"); err == nil || !strings.Contains(err.Error(), e.name) {
			t.Errorf("got %v, want %s", err, e.name)
		}
	}
}

func TestSameBytesWithoutTheCPUsExtensions(t *testing.T) {
	digest := sha256.New()
	for _, e := range gallery() {
		e.with += ", dpi: 72"
		for _, format := range []string{"svg", "png"} {
			file, err := e.render(t, format)
			if err != nil {
				t.Fatal(err)
			}
			digest.Write(file)
		}
	}
	got := fmt.Sprintf("%x", digest.Sum(nil))
	if want := os.Getenv("FOVEA_GALLERY_DIGEST"); want != "" {
		if got != want {
			t.Error("the figures differ")
		}
		return
	}
	again := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
	again.Env = append(os.Environ(), "GODEBUG=cpu.all=off", "FOVEA_GALLERY_DIGEST="+got)
	if out, err := again.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, out)
	}
}
