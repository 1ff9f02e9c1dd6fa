package draw

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"
	"pgregory.net/rapid"
)

type figure interface{ Draw() (*Picture, error) }

func drawn(t testing.TB, f figure) *Picture {
	t.Helper()
	p, err := f.Draw()
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// colourAt renders a picture, and looks at points of it.
func colourAt(t *testing.T, p *Picture) func(point) color.NRGBA {
	t.Helper()
	var file bytes.Buffer
	var pixels image.Image
	err := p.WritePNG(&file, 144)
	if err == nil {
		pixels, err = png.Decode(&file)
	}
	if err != nil {
		t.Fatal(err)
	}
	return func(at point) color.NRGBA {
		return color.NRGBAModel.Convert(pixels.At(int(2*(at.x-p.page().left)), int(2*(p.page().top-at.y)))).(color.NRGBA)
	}
}

func TestTickLabelsAreTheirValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		unit := math.Pow10(rapid.IntRange(-12, 12).Draw(t, "power"))
		lo := unit * rapid.Float64Range(0.001, 1000).Draw(t, "lo")
		hi := lo + unit*rapid.Float64Range(0.01, 1e6).Draw(t, "length")
		a := Axis{Log: rapid.Bool().Draw(t, "log")}
		if !a.Log && rapid.Bool().Draw(t, "negative") {
			lo = -lo
		}
		s, labelled := span{a.place(lo), a.place(hi)}, 0
		for _, tick := range a.ticks(s, rapid.Float64Range(30, 400).Draw(t, "room"), false) {
			if tick.label == "" {
				continue
			}
			labelled++
			value, err := strconv.ParseFloat(strings.ReplaceAll(tick.label, "−", "-"), 64)
			if err != nil || math.Abs(a.place(value)-tick.place) > 1e-6*s.length() || !s.grown(1e-6*s.length()).holds(tick.place) {
				t.Fatalf("%q stands at %v in %v", tick.label, tick.place, s)
			}
		}
		if labelled < 2 {
			t.Fatalf("%d labels cannot give the scale of %v", labelled, s)
		}
	})
}

func TestHistogramCounts(t *testing.T) {
	values := []float64{0, 0.1, 0.2, 0.3, 0.3, 0.39, 0.5, -0.01, 7, math.NaN()}
	h := Histogram{Plot: Plot{XAxis: Axis{Range: []float64{0, 0.5}}}, Values: values, Bins: 5}
	all := indices(len(values))
	if got := h.heights(h.binsFor(all, 10), all); !slices.Equal(got, []float64{1, 1, 1, 3, 1}) || drawn(t, h).Unshown != 3 {
		t.Errorf("the counts are %v, with %d left out", got, drawn(t, h).Unshown)
	}
	h = Histogram{Values: []float64{3, 1, 3, 4}, Weights: []float64{1, 2, 4, 1}, Normalise: true}
	if b := h.binsFor(all[:4], 4); b.lo != 0.5 || !slices.Equal(h.heights(b, all[:4]), []float64{0.25, 0, 0.625, 0.125}) {
		t.Errorf("%v holds %v", b, h.heights(b, all[:4]))
	}
}

func TestHeatmapCellsAreWhereTheAxesSay(t *testing.T) {
	for _, n := range []int{2, 80} { // as rectangles, and as an image
		rows := make([][]float64, n)
		for y := range rows {
			rows[y] = make([]float64, n)
		}
		rows[0][0], rows[0][n-1] = 1, math.NaN()
		h := Matrix(rows)
		h.Plain = true
		side := min(max(30*float64(n), 90), 250)
		for _, first := range []float64{-1, 1 - side} {
			at := colourAt(t, drawn(t, h))
			got := []color.NRGBA{at(point{1, first}), at(point{side - 1, first}), at(point{1, -side - first})}
			if !slices.Equal(got, []color.NRGBA{rgb(0xfde725), white, rgb(0x440154)}) {
				t.Errorf("%d rows, reversed %v: the corners are %v", n, h.YAxis.Reversed, got)
			}
			h.YAxis.Reversed = false
		}
	}
}

func TestRoundingErrorDoesNotStretchALogarithmicScale(t *testing.T) {
	h := Matrix([][]float64{{0.1, 0.001, 1e-30}})
	h.Plain, h.Shading.Log = true, true
	at := colourAt(t, drawn(t, h))
	got := []color.NRGBA{at(point{15, -5}), at(point{45, -5}), at(point{75, -5})}
	if !slices.Equal(got, []color.NRGBA{rgb(0xfde725), rgb(0x440154), rgb(0x440154)}) {
		t.Errorf("the cells are %v", got)
	}
}

func TestRoundingErrorIsWrittenAsNearlyZero(t *testing.T) {
	h := Matrix([][]float64{{0.1, 0.02, 1e-30}})
	h.Shading.Log = true
	c := &texts{boxes: map[box]string{}}
	drawn(t, h).replay(c)
	if got := slices.Collect(maps.Values(c.boxes)); !slices.Contains(got, "≈0") || !slices.Contains(got, "0.020") {
		t.Errorf("the texts are %q", got)
	}
}

func TestSheetScales(t *testing.T) {
	for _, c := range []struct {
		sheet Sheet
		white float64
		want  [2]uint8 // the two pixels of the first tile
	}{
		{Sheet{}, 255, [2]uint8{20, 40}},
		{Sheet{}, 0, [2]uint8{0, 64}},
		{Sheet{Shading: Shading{Axis: Axis{Range: []float64{}}}}, 255, [2]uint8{20, 40}},
		{Sheet{Scale: "each"}, 255, [2]uint8{0, 255}},
		{Sheet{Shading: Shading{Signed: true}}, 0, [2]uint8{153, 179}},
		{Sheet{Shading: Shading{Axis: Axis{Range: []float64{10, 30}}}}, 255, [2]uint8{128, 255}},
	} {
		c.sheet.Tiles = []Tile{tileOf(1, 2, []float64{20, 40}, c.white, 9), tileOf(1, 2, []float64{60, 100}, c.white, 9)}
		at := colourAt(t, drawn(t, c.sheet))
		if got := [2]uint8{at(point{30, -30}).R, at(point{120, -30}).R}; got != c.want {
			t.Errorf("%q, %v: got %v, want %v", c.sheet.Scale, c.sheet.Shading, got, c.want)
		}
	}
}

func TestLandmarksSitOnTheirPixels(t *testing.T) {
	tile := tileOf(30, 30, make([]float64, 900), 255, 10)
	tile.Landmarks = []float64{3, 20}
	if got := colourAt(t, drawn(t, Sheet{Tiles: []Tile{tile}}))(point{5 * 3.5, -5 * 20.5}); got != landmarkInk {
		t.Errorf("the pixel's centre is %v", got)
	}
}

func TestLettersBeyondTheFontDiffer(t *testing.T) {
	files := map[string]bool{}
	for _, caption := range []string{"猫", "犬", "고"} {
		var file bytes.Buffer
		sheet := Sheet{Tiles: []Tile{tileOf(1, 1, []float64{9}, 255, 9)}, Captions: []string{caption}}
		if err := drawn(t, sheet).WritePNG(&file, 144); err != nil || files[file.String()] {
			t.Errorf("%s looks like another (%v)", caption, err)
		}
		files[file.String()] = true
	}
}

func TestASweepOverPowersSpansDecades(t *testing.T) {
	if !SpansDecades([]float64{0.01, 1, 100, 1}) || SpansDecades([]float64{1, 50, 100}) || SpansDecades([]float64{0, 1, 1000}) {
		t.Error("only the first does")
	}
}

func TestTilesAverage(t *testing.T) {
	tile := tileOf(2, 4, []float64{1, 2, 10, math.NaN(), 3, 6, 20, 30}, 0, 2)
	if !slices.Equal(tile.samples, []float32{3, 20}) {
		t.Error(tile.samples)
	}
}

func cloud(n int) (x, y []float64, names []string) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range n {
		x, y, names = append(x, random.NormFloat64()), append(y, random.NormFloat64()), append(names, "p"+strconv.Itoa(i))
	}
	return x, y, names
}

// texts collects the boxes of level text.
type texts struct {
	recorder.Canvas
	boxes map[box]string
}

func (c *texts) FillString(face font.Face, at vg.Point, text string) {
	x, y := at.X.Points(), at.Y.Points()
	c.boxes[box{x, y, x + face.Width(text).Points(), y + capHeight*face.Font.Size.Points()}] = text
}

func TestNoTextCoversAnother(t *testing.T) {
	for _, n := range []int{1, 40, 900} {
		x, y, names := cloud(n)
		panels := make([]string, n)
		for i := range panels {
			x[i], panels[i] = 1e4*x[i], strings.Repeat("a long title ", 9)+strconv.Itoa(i%5)
		}
		p := drawn(t, Scatter{
			Plot: Plot{
				Page:   Page{Title: panels[0]},
				Panels: Panels{Panel: Labels{"panel", panels}},
				FreeY:  n == 40,
				XAxis:  Axis{Label: "x"},
			},
			X: x, Y: y, Text: Labels{"name", names}, Colour: Labels{"name", names}, Marker: Labels{"panel", panels},
		})
		c := &texts{boxes: map[box]string{}}
		p.replay(c)
		for a, first := range c.boxes {
			if a.union(p.page()) != p.page() {
				t.Errorf("%q is cut off", first)
			}
			for b, second := range c.boxes {
				if a != b && a.overlaps(b) {
					t.Fatalf("%d points: %q covers %q", n, first, second)
				}
			}
		}
		if n <= 40 && p.unlabelled > 0 {
			t.Errorf("%d of %d labels were left out", p.unlabelled, n)
		}
	}
}

func BenchmarkManyValues(b *testing.B) {
	x, y, names := cloud(200_000)
	numbers := make([]string, len(x))
	for i := range x {
		numbers[i] = strconv.FormatFloat(x[i]*y[i], 'g', -1, 64)
	}
	tiles := make([]Tile, 126)
	for i := range tiles {
		tiles[i] = tileOf(256, 256, x[i:][:256*256], 0, TileSide(len(tiles)))
	}
	for name, f := range map[string]figure{
		"sheet":     Sheet{Tiles: tiles},
		"scatter":   Scatter{X: x, Y: y},
		"shaded":    Scatter{X: x, Y: y, Colour: Labels{"product", numbers}},
		"labelled":  Scatter{X: x, Y: y, Text: Labels{"name", names}},
		"lines":     Lines{X: x, Y: y},
		"histogram": Histogram{Values: x},
		"heatmap":   Matrix(slices.Collect(slices.Chunk(x, 500))),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				p := drawn(b, f)
				var svg bytes.Buffer
				if p.WritePNG(io.Discard, 200) != nil || p.WriteSVG(&svg) != nil {
					b.Fatal("it cannot be written")
				}
				b.ReportMetric(float64(svg.Len())/1e6, "SVG-MB")
			}
		})
	}
}

// A table's text is always UTF-8, but a caption may be a file's name.
func TestInvalidUTF8IsReplaced(t *testing.T) {
	if got := printable("a\xffb"); got != "a\uFFFDb" {
		t.Errorf("got %q", got)
	}
}

func tileOf(height, width int, samples []float64, white float64, side int) Tile {
	return NewTile(height, width, func(y int) []float64 { return samples[y*width:][:width] }, white, side)
}
