package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/pipeline"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages"
)

// A faceProject is a copy of a pipeline file, in a folder of its own.
type faceProject struct {
	*testing.T
	file string
	set  []string
}

func newFaceProject(t *testing.T, file string, set ...string) faceProject {
	p := faceProject{t, filepath.Join(t.TempDir(), "pipeline.yaml"), set}
	text, err := os.ReadFile(file)
	p.must(errors.Join(err, os.WriteFile(p.file, text, 0o666)))
	return p
}

func photosProject(t *testing.T, folder string) faceProject {
	return newFaceProject(t, inRoot("docs/examples/photos/pipeline.yaml"), "photos="+folder)
}

func (p faceProject) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p faceProject) load(set ...string) *pipeline.Pipeline {
	loaded, err := pipeline.Load(p.file, pipeline.Options{Kinds: stages.Kinds(), Studies: stages.Studies(), Set: slices.Concat(p.set, set)})
	p.must(err)
	return loaded
}

// faceRows builds one output and reads it.
func faceRows[R any](p faceProject, reference string) []R {
	p.Helper()
	loaded := p.load()
	selector, _, _ := strings.Cut(reference, ":")
	_, err := loaded.Run(p.Context(), pipeline.RunOptions{Select: []string{selector}})
	p.must(err)
	reader, err := loaded.Open(p.Context(), reference)
	p.must(err)
	table, err := reader.ReadAll()
	p.must(err)
	rows, err := schemas.Decode[R](table)
	p.must(err)
	return rows
}

// results maps "METHOD METRIC" to its value.
func (p faceProject) results(reference string) map[string]float64 {
	results := map[string]float64{}
	for _, row := range faceRows[struct {
		Method string   `col:"method"`
		Metric string   `col:"metric"`
		Value  float64  `col:"value"`
		SD     *float64 `col:"sd"`
		Paper  *float64 `col:"paper"`
	}](p, reference) {
		key := row.Method + " " + row.Metric
		if _, twice := results[key]; twice || math.IsNaN(row.Value-row.Value) {
			p.Errorf("%s is %v, or is there twice", key, row.Value)
		}
		results[key] = row.Value
	}
	return results
}

func (p faceProject) ordered(results map[string]float64, pairs ...[2]string) {
	p.Helper()
	for _, pair := range pairs {
		less, ok := results[pair[0]]
		if more, also := results[pair[1]]; !ok || !also || less >= more {
			p.Errorf("%s is %v, and should be below %s, which is %v", pair[0], less, pair[1], more)
		}
	}
}

// syntheticPhotos saves portraits as PNG and .pts files, at a size that the study does not work in.
func syntheticPhotos(t *testing.T, count int) string {
	p, folder := newFaceProject(t, inRoot("pipeline.yaml"), fmt.Sprint("face-traits.count=", count), "face-images.size=171"), t.TempDir()
	for i, face := range faceRows[schemas.LandmarkedImage](p, "face-images") {
		var picture bytes.Buffer
		p.must(png.Encode(&picture, &image.Gray{Pix: face.Bytes, Stride: face.Width, Rect: image.Rect(0, 0, face.Width, face.Height-11)}))
		name := filepath.Join(folder, fmt.Sprintf("face%02d", i))
		p.must(errors.Join(os.WriteFile(name+".png", picture.Bytes(), 0o666), os.WriteFile(name+".pts", ptsFile(face.XY), 0o666)))
	}
	return folder
}

func ptsFile(xy []float64) []byte {
	text := fmt.Appendf(nil, "version: 1\nn_points: %d\n{\n", len(xy)/2)
	for point := range slices.Chunk(xy, 2) {
		text = fmt.Appendf(text, "%f %f\n", point[0]+1, point[1]+1)
	}
	return append(text, "}\n"...)
}

// The expected values are from an independent implementation in NumPy.
func TestPhotosOfTheLondonSet(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	p := photosProject(t, testenv.Data(t, "london"))
	results := p.results("results")
	for key, want := range map[string][2]float64{
		"warp pixels_right_eye": {416, 0}, "warp pixels_left_eye": {488, 0}, "warp pixels_nose": {319, 0}, "warp pixels_mouth": {368, 0},
		"focus_pca rms_error_high": {0.019, 5e-4}, "focus_pca rms_error_medium": {0.022, 5e-4}, "focus_pca rms_error_low": {0.027, 5e-4},
		"focus_pca rms_error_of_mean": {0.101, 5e-4}, "focus_pca variance_kept": {0.9576, 1e-4},
		"focus_pca first_component_share": {0.729, 1e-3},
		"factor reconstruction_error":     {0.0174, 1e-4}, "factor held_out_reconstruction_error": {0.0455, 2e-3},
		"factor prediction_error": {0.219, 1e-3}, "covariance prediction_error": {0.218, 1e-3},
	} {
		if got := results[key]; math.Abs(got-want[0]) > want[1] {
			t.Errorf("%s is %v, want %v ± %v", key, got, want[0], want[1])
		}
	}
	for point, want := range map[string]float64{"phi=10/psi=10": 0.0748, "phi=30/psi=30": 0.0101, "phi=70/psi=50": 0.0002} {
		if got := *faceRows[schemas.Metric](p, "faces/surface/"+point+":metrics")[0].Value; math.Abs(got-want) > 1e-4 {
			t.Errorf("at %s the error is %v, want %v", point, got, want)
		}
	}
	p.ordered(results, [2]string{"mixture held_out_log_likelihood", "one_class held_out_log_likelihood"})
}

func TestFaceStudy(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	p := newFaceProject(t, inRoot("pipeline.yaml"))
	results := p.results("faces/results")
	if gap := results["factor prediction_error"] - results["covariance prediction_error"]; math.Abs(gap) > 0.01 {
		t.Errorf("the factors predict worse than the full covariance by %v", gap)
	}
	p.ordered(results,
		[2]string{"focus_pca rms_error_high", "focus_pca rms_error_low"},
		[2]string{"focus_pca rms_error_low", "focus_pca rms_error_of_mean"},
		[2]string{"factor reconstruction_error", "factor_hidden_mean reconstruction_error"},
		[2]string{"factor prediction_error", "factor prediction_error_without_brightness"},
		[2]string{"mixture reconstruction_error", "mixture outside_error"},
		[2]string{"random_labels reconstruction_error", "random_labels outside_error"},
		[2]string{"one_class training_log_likelihood", "mixture training_log_likelihood"})
}

// 30 faces leave 12 to a class in a fold, for 20 factors and for mixtures with 70.
func TestFewPhotosAndWhatAChangeReruns(t *testing.T) {
	t.Parallel()
	p := photosProject(t, syntheticPhotos(t, 30))
	p.set = append(p.set, "faces.em_iterations=10")
	if got := p.results("results")["factor prediction_error"]; got <= 0 || got >= 0.5 {
		t.Errorf("the prediction error is %v", got)
	}
	for _, change := range []struct {
		set        string
		runs, left []string
	}{
		{"factors=5", []string{"model", "fold-model", "prediction"},
			[]string{"framed", "warped", "foci", "codes", "fold-foci", "training", "mixture"}},
		{"components=6", []string{"foci", "fold-foci", "model", "mixture"}, []string{"framed", "parts", "warped", "fold-pixels"}},
	} {
		jobs, err := p.load(change.set).Run(t.Context(), pipeline.RunOptions{Select: []string{"results"}})
		p.must(err)
		ran := map[string]bool{}
		for _, job := range jobs {
			stage, _, _ := strings.Cut(strings.TrimPrefix(job.Name, "faces/"), "/")
			ran[stage] = ran[stage] || job.State == pipeline.Ran
		}
		for _, stage := range slices.Concat(change.runs, change.left, []string{"images"}) {
			if did, exists := ran[stage]; !exists || did != slices.Contains(change.runs, stage) {
				t.Errorf("after %s, %s exists: %v, and ran: %v", change.set, stage, exists, did)
			}
		}
	}
}

func TestARareClassAndLabelsWithTheStudysOwnNames(t *testing.T) {
	t.Parallel()
	p := photosProject(t, syntheticPhotos(t, 12))
	p.set = append(p.set, "components=3", "faces.em_iterations=5", "faces.class=min(index(), 1)",
		"images.pattern=(?<method>f)(?<resolution>a)(?<brightness>c)(?<fold>e)")
	_, err := p.load().Run(t.Context(), pipeline.RunOptions{Select: []string{"faces/fig1-resolutions", "faces/fig8-errors"}})
	p.must(err)
	if !(p.results("results")["factor prediction_error"] > 0) {
		t.Error("there is no prediction error")
	}
}

func TestFaultyPhotosAreNamed(t *testing.T) {
	t.Parallel()
	sound, sixtySeven := syntheticPhotos(t, 8), ptsFile(slices.Repeat([]float64{50}, 2*67))
	for name, c := range map[string]struct {
		spoil func(pts []string) error
		want  []string
	}{
		"too few":      {func([]string) error { return nil }, []string{"too few", "20 components"}},
		"no landmarks": {func(pts []string) error { return os.Remove(pts[3]) }, []string{"face03", "landmarks"}},
		"one miscount": {func(pts []string) error { return os.WriteFile(pts[0], sixtySeven, 0o666) }, []string{"face00", "67", "68"}},
		"no template": {func(pts []string) (err error) {
			for _, file := range pts {
				err = errors.Join(err, os.WriteFile(file, sixtySeven, 0o666))
			}
			return err
		}, []string{"face00", "67 landmarks", "189 or 68"}},
	} {
		folder := t.TempDir()
		p := photosProject(t, folder)
		p.must(os.CopyFS(folder, os.DirFS(sound)))
		pts, _ := filepath.Glob(filepath.Join(folder, "*.pts"))
		p.must(c.spoil(pts))
		_, err := p.load().Run(t.Context(), pipeline.RunOptions{KeepGoing: true}) // with too few, several jobs fail
		for _, want := range c.want {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want it to say %q", name, err, want)
			}
		}
	}
}
