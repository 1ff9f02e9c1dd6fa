package main

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/pipeline"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages"
)

var ldrMethods = []string{
	"raw", "scaled", "pca", "untrained", "lda", "mlp", "mlp_dichotomy", "bottleneck", "hierarchy", "rows_columns", "columns",
	"half", "all_labels", "autoencoder", "deep_autoencoder", "rbf", "rbf_dichotomy", "rbf_with_ridge",
}

var ldrMetrics = []string{"dichotomy_error", "nearest_error", "grid_spearman", "neighbour_recall", "separation", "stress", "disparity"}

// An ldrRun is a pipeline file, built in a folder of its own.
type ldrRun struct {
	*testing.T
	pipeline *pipeline.Pipeline
}

func runLDR(t *testing.T, file string, set []string, selectors ...string) ldrRun {
	t.Helper()
	text, err := os.ReadFile(file)
	copied := filepath.Join(t.TempDir(), "pipeline.yaml")
	if err != nil || os.WriteFile(copied, text, 0o666) != nil {
		t.Fatalf("cannot copy %s: %v", file, err)
	}
	p, err := pipeline.Load(copied, pipeline.Options{Kinds: stages.Kinds(), Studies: stages.Studies(), Set: set})
	if err == nil {
		_, err = p.Run(t.Context(), pipeline.RunOptions{Select: selectors})
	}
	if err != nil {
		t.Fatal(err)
	}
	return ldrRun{t, p}
}

func ldrColumn[V schemas.Value](r ldrRun, reference, name string) []V {
	r.Helper()
	reader, err := r.pipeline.Open(r.Context(), reference)
	if err != nil {
		r.Fatal(err)
	}
	table, err := reader.ReadAll()
	if err != nil {
		r.Fatal(err)
	}
	values, err := schemas.Values[V](table, name)
	if err != nil {
		r.Fatal(err)
	}
	return values
}

// ldrResults maps "METHOD METRIC" to its value.
type ldrResults map[string]float64

func (r ldrRun) results(reference string) ldrResults {
	results := ldrResults{}
	metrics, values := ldrColumn[string](r, reference, "metric"), ldrColumn[*float64](r, reference, "value")
	for i, method := range ldrColumn[string](r, reference, "method") {
		if values[i] != nil {
			results[method+" "+metrics[i]] = *values[i]
		}
	}
	return results
}

func (r ldrResults) between(t *testing.T, key string, low, high float64) {
	t.Helper()
	if value, ok := r[key]; !ok || value <= low || value >= high {
		t.Errorf("%s is %v (present: %v), not between %v and %v", key, value, ok, low, high)
	}
}

func (r ldrResults) above(t *testing.T, key string, low float64) {
	t.Helper()
	r.between(t, key, low, math.Inf(1))
}

func (r ldrResults) below(t *testing.T, key string, high float64) {
	t.Helper()
	r.between(t, key, math.Inf(-1), high)
}

// complete checks that every method was measured, and everything for which the paper has a figure.
func (r ldrRun) complete(study string) ldrResults {
	results := r.results(study + ":results")
	for _, method := range ldrMethods {
		for _, metric := range ldrMetrics {
			results.above(r.T, method+" "+metric, -1)
		}
	}
	methods, metrics := ldrColumn[string](r, "published", "method"), ldrColumn[string](r, "published", "metric")
	for i, of := range ldrColumn[string](r, "published", "study") {
		if of == study {
			results.above(r.T, methods[i]+" "+metrics[i], -1)
		}
	}
	return results
}

func TestFractalStudy(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	r := runLDR(t, inRoot("pipeline.yaml"), nil, "fractals", "published")
	results := r.complete("fractals")
	results.below(t, "mlp dichotomy_error", 0.06)
	results.above(t, "mlp grid_spearman", 0.6)
	results.above(t, "mlp neighbour_recall", 0.45)
	results.below(t, "mlp_dichotomy grid_spearman", 0.1)

	// From NumPy, with the same seeds. Its autoencoders' targets differ in sign, which makes them other trials.
	for method, want := range map[string][4]float64{
		"raw": {0.02, 0.03, 0.30, 1.5}, "pca": {0.04, 0.79, 0.57, 11.6}, "untrained": {0.05, 0.79, 0.59, 7.4},
		"mlp": {0.015, 0.81, 0.78, 10.2}, "mlp_dichotomy": {0.04, -0.09, 0.17, 2.6}, "bottleneck": {0.03, 0.77, 0.65, 13.6},
		"hierarchy": {0.01, 0.81, 0.83, 9.8}, "rows_columns": {0, 0.86, 0.87, 11.7}, "columns": {0.06, 0.89, 0.59, 20.8},
		"half": {0.02, 0.71, 0.57, 5.7}, "all_labels": {0.05, 0.73, 0.67, 3.1}, "rbf": {0.06, -0.02, 0.26, 4.8},
		"autoencoder": {0.07, 0.80, 0.57, 10.0}, "deep_autoencoder": {0.24, 0.75, 0.54, 10.8},
	} {
		slack := [4]float64{0.006, 0.006, 0.006, 0.06}
		if method == "autoencoder" || method == "deep_autoencoder" {
			slack = [4]float64{0.05, 0.03, 0.08, 1}
		}
		for i, metric := range []string{"dichotomy_error", "grid_spearman", "neighbour_recall", "separation"} {
			results.between(t, method+" "+metric, want[i]-slack[i], want[i]+slack[i])
		}
	}
	checkFractalSteps(r)
}

func checkFractalSteps(r ldrRun) {
	golden := testenv.Golden[struct {
		First      []float64   `json:"features_sample0"`
		Norms      []float64   `json:"feature_norms"`
		Cumulative []float64   `json:"pca_cumulative"`
		Gram       []float64   `json:"gram_row0"`
		MLP        [][]float64 `json:"mlp5_seed1_test_ldr"`
		Bottleneck [][]float64 `json:"bottleneck_seed1_test_ldr"`
	}](r, "pipeline_checkpoints")
	features := ldrColumn[[]float64](r, "fractal-features", "features")
	scaled := ldrColumn[[]float64](r, "fractals/scaled/rows=training", "features")
	var norms, gram []float64
	for _, row := range features {
		norms = append(norms, floats.Norm(row, 2))
	}
	for _, row := range scaled {
		gram = append(gram, floats.Dot(scaled[0], row))
	}
	firstTrial := func(method string) (flat []float64) {
		rows := ldrColumn[[]float64](r, "fractals/test/method="+method, "features")
		for i, trial := range ldrColumn[int](r, "fractals/test/method="+method, "trial") {
			if trial == 1 {
				flat = append(flat, rows[i]...)
			}
		}
		return flat
	}
	for step, pair := range map[string][2][]float64{
		"the first features": {features[0], golden.First},
		"the norms":          {norms, golden.Norms},
		"the spectrum":       {ldrColumn[float64](r, "fractals/data-pca:spectrum", "cumulative_share")[:13], golden.Cumulative},
		"the scaling":        {gram, golden.Gram},
		"mlp":                {firstTrial("mlp"), slices.Concat(golden.MLP...)},
		"bottleneck":         {firstTrial("bottleneck"), slices.Concat(golden.Bottleneck...)},
	} {
		if !floats.EqualApprox(pair[0], pair[1], 1e-9) {
			r.Errorf("%s: not as in NumPy", step)
		}
	}
}

func TestSyntheticHeadsStudy(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	set := []string{"head_extent=2", "heads.trials=2", "heads.restarts=0"}
	results := runLDR(t, inRoot("pipeline.yaml"), set, "heads/results", "published").complete("heads")
	results.below(t, "mlp dichotomy_error", 0.04)
	results.above(t, "mlp separation", 8)
	results.below(t, "untrained separation", 2.5)
	results.below(t, "mlp_dichotomy grid_spearman", 0.2)
}

func TestLDRStudyWithoutAGrid(t *testing.T) {
	t.Parallel()
	// One hidden unit cannot tell 12 classes apart, so every trial of mlp is rejected.
	results := runLDR(t, "testdata/ldr_without_grid.yaml", nil).results("ldr:results")
	results.between(t, "mlp accepted_trials", -0.5, 0.5)
	results.above(t, "bottleneck separation", 2*results["raw separation"])
	results.below(t, "bottleneck nearest_error", 0.1)
	for _, key := range []string{
		"mlp separation", "bottleneck grid_spearman", "bottleneck disparity", "hierarchy accepted_trials", "columns separation",
	} {
		if value, ok := results[key]; ok {
			t.Errorf("%s is %v, and should be absent", key, value)
		}
	}
}
