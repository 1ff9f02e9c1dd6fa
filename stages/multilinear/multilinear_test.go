package multilinear

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/partition"
)

type ports = stagetest.Ports

var nan = math.NaN()

func run(t testing.TB, kind stage.Kind, with string, in ports) ports {
	t.Helper()
	out, err := stagetest.Run(t.Context(), t, kind, with, in)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func column[V schemas.Value](t testing.TB, path, name string) []V {
	t.Helper()
	values, err := schemas.Values[V](stagetest.Load(t, path), name)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func features(t *testing.T, classes string, rows ...[]float64) string {
	return stagetest.Save(t, schemas.NewTable(schemas.NewColumn("class", strings.Fields(classes)), schemas.NewColumn("features", rows)))
}

// randomModel has 140 features, 4 classes, φ 30 and ψ 5, all with normal entries, and means in the hidden space.
func randomModel(t testing.TB, seed int, apart float64) string {
	random := num.NewRand(seed)
	normal := func(n int, sd float64) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = sd * random.Normal()
		}
		return values
	}
	basis, uniqueness := normal(140*30, 1/math.Sqrt(140)), make([]float64, 140)
	for d := range uniqueness {
		uniqueness[d] = 0.1 + 0.2*random.Float()
	}
	var rows []schemas.Multilinear
	for c := range 4 {
		centre, mean := normal(30, apart), make([]float64, 140)
		for d := range mean {
			mean[d] = floats.Dot(basis[30*d:][:30], centre)
		}
		rows = append(rows, schemas.Multilinear{
			Class:      strconv.Itoa(c),
			Prior:      0.25,
			Mean:       mean,
			Loadings:   normal(30*5, 1),
			Basis:      basis,
			Uniqueness: uniqueness,
		})
	}
	return stagetest.Save(t, schemas.Encode(rows))
}

func recovered(t testing.TB, samples, with string) float64 {
	model := run(t, emKind, with, ports{"features": samples})["model"]
	found := run(t, classifyKind, "{}", ports{"model": model, "features": samples})["classified"]
	return partition.AdjustedRand(column[string](t, found, "class"), column[string](t, found, "cluster"))
}

// recovery clusters five data sets of 190 rows.
func recovery(t testing.TB, with string) (indices []float64) {
	for seed := range 5 {
		samples := run(t, sampleKind, "{count: 190}", ports{"model": randomModel(t, seed+10, 0.5)})["samples"]
		indices = append(indices, recovered(t, samples, with))
	}
	return indices
}

func TestTheDefaultScheduleFindsTheModelsClasses(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	if indices := recovery(t, "{classes: 4}"); num.Mean(indices) < 0.95 {
		t.Errorf("the adjusted Rand indices are %.3f", indices)
	}
}

func BenchmarkSchedules(b *testing.B) {
	const paper = "starts: 1, iterations: 500, floor_start: 0.9, floor_decay: 0.995, prior_rate: 0.01"
	for _, c := range [][2]string{{"default", ""}, {"one_start", "starts: 1"},
		{"paper", paper}, {"paper_gradient", "step: gradient, " + paper}} {
		b.Run(c[0], func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(num.Mean(recovery(b, "{classes: 4, "+c[1]+"}")), "index")
			}
		})
	}
}

func TestClassesAreFoundInPartlySeenRows(t *testing.T) {
	t.Parallel()
	samples := stagetest.Load(t, run(t, sampleKind, "{count: 190}", ports{"model": randomModel(t, 10, 0.5)})["samples"])
	rows, _ := schemas.Values[[]float64](samples, "features")
	for i := range rows {
		rows[i] = slices.Clone(rows[i])
		copy(rows[i][i%3*40:], slices.Repeat([]float64{nan}, 40))
	}
	index := recovered(t, stagetest.Save(t, samples.With(schemas.NewColumn("features", rows))), "{classes: 4, starts: 2}")
	if index < 0.95 {
		t.Errorf("the adjusted Rand index is %v", index)
	}
}

// In class up, the features are 10 + (g, 2g); in class down, (g, -g).
func lines(t *testing.T) (rows, model string) {
	rows = features(t, "up down up down", []float64{9, 8}, []float64{1, -1}, []float64{11, 12}, []float64{-1, 1})
	return rows, run(t, fitKind, "{class: class, factors: 1}", ports{"features": rows})["model"]
}

func twoFoci(t *testing.T) string {
	one := schemas.PCA{Mean: []float64{0}, Axes: []float64{1}, Variances: []float64{1}}
	return stagetest.Save(t, schemas.Encode([]schemas.Focus{
		{Name: "x", Indices: []int{0}, Length: 2, PCA: one},
		{Name: "y", Indices: []int{1}, Length: 2, PCA: one},
	}))
}

func near(t *testing.T, what string, got []float64, want ...float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, 1e-6) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func flat(t *testing.T, path string) []float64 {
	return slices.Concat(column[[]float64](t, path, "features")...)
}

func TestCompletionUsesTheClassOrInfersIt(t *testing.T) {
	_, model := lines(t)
	in := ports{"model": model, "features": features(t, "up up", []float64{12, nan}, []float64{nan, 2})}
	near(t, "known", flat(t, run(t, completeKind, "{class: class, ridge: 0}", in)["completed"]), 12, 14, 6, 2)
	// y = 2 is 4 sd of 2 from up, which expects x = 6, and 2 sd of 1 from down, which expects -2.
	odds := math.Exp(-8) / 2 / math.Exp(-2)
	near(t, "inferred", flat(t, run(t, completeKind, "{ridge: 0}", in)["completed"]), 12, 14, (6*odds-2)/(odds+1), 2)
}

func TestPredictionIsScoredAgainstTheClassMean(t *testing.T) {
	_, model := lines(t)
	// The row is (1, 3) from its mean; x predicts (1, 2), and y predicts (1.5, 3).
	out := run(t, predictKind, "{class: class, ridge: 0}", ports{
		"model": model,
		"foci":  twoFoci(t),
		"codes": features(t, "up", []float64{11, 13}),
	})
	near(t, "pairs", column[float64](t, out["pairs"], "error"), 0, 1.0/9, 0.25, 0)
	near(t, "residuals", slices.Concat(column[[]float64](t, out["pairs"], "residuals")...), 0, 1.0/3, -0.5, 0)
	near(t, "the mean", column[float64](t, out["metrics"], "value"), (1.0/9+0.25)/2)
}

func TestRowsOfAnUnknownClassCanBeSkipped(t *testing.T) {
	_, model := lines(t)
	rows := features(t, "level up", []float64{5, 5}, []float64{11, 13})
	predicted := run(t, predictKind, "{class: class, ridge: 0, unknown_class: skip}",
		ports{"model": model, "foci": twoFoci(t), "codes": rows})
	near(t, "pairs", column[float64](t, predicted["pairs"], "error"), 0, 1.0/9, 0.25, 0)
	rebuilt := run(t, reconstructKind, "{class: class, unknown_class: skip}", ports{"model": model, "features": rows})
	near(t, "rebuilt", flat(t, rebuilt["rebuilt"]), 11.4, 12.8)
}

func TestReconstructionEffectsAndMeans(t *testing.T) {
	_, model := lines(t)
	out := run(t, reconstructKind, "{class: class}", ports{"model": model, "features": features(t, "down", []float64{2, 0})})
	near(t, "rebuilt", flat(t, out["rebuilt"]), 1, -1)
	near(t, "residuals", flat(t, out["residuals"]), -2.4, 1.2, 1, 1)
	near(t, "metrics", column[float64](t, out["metrics"], "value"), 2/53.5, 7.2/53.5)
	effects := run(t, effectsKind, "{}", ports{"model": model, "foci": twoFoci(t)})["effects"]
	near(t, "shares", column[float64](t, effects, "share"), 0.2, 0.8, 0.5, 0.5)
	near(t, "an effect", flat(t, effects)[:2], 1, 2)
	near(t, "means",
		flat(t, run(t, sampleKind, "{count: 1, per_class: true, spread: 0, noise: 0}", ports{"model": model})["samples"]), 10, 10, 0, 0)
}

func TestErrorsNameTheCause(t *testing.T) {
	rows, model := lines(t)
	using := func(class string, x ...float64) ports {
		return ports{"model": model, "features": features(t, class, x)}
	}
	for _, c := range []struct {
		kind       stage.Kind
		with, want string
		in         ports
	}{
		{fitKind, "{}", "at least 2 rows", ports{"features": features(t, "")}},
		{fitKind, "{class: clas}", `did you mean "class"`, ports{"features": rows}},
		{fitKind, "{}", "row 2: a feature is missing", ports{"features": features(t, "a a", []float64{1}, []float64{nan})}},
		{fitKind, "{}", "too large", ports{"features": features(t, "a a", []float64{1e200}, []float64{0})}},
		{emKind, "{}", "either classes", ports{"features": rows}},
		{emKind, "{classes: 5}", "there are 4 rows", ports{"features": rows}},
		{emKind, "{classes: 2, starts: 1000000000000}", "would need", ports{"features": rows}},
		{emKind, "{classes: 1}", "all the same", ports{"features": features(t, "a a", []float64{1}, []float64{1})}},
		{emKind, "{classes: 1}", "no row has feature 1", ports{"features": features(t, "a a", []float64{1, nan}, []float64{2, nan})}},
		{classifyKind, "{}", "singular; raise ridge", using("up", 1, 2)},
		{completeKind, "{}", "row 1: every feature is missing", using("up", nan, nan)},
		{completeKind, "{}", "3 features, where 2", using("up", 1, 2, 3)},
		{reconstructKind, "{class: class}", `no row of class "level"`, using("level", 1, 2)},
		{reconstructKind, "{}", "the model has 2 classes", using("up", 1, 2)},
	} {
		if _, err := stagetest.Run(t.Context(), t, c.kind, c.with, c.in); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestNoRowsGiveNoRows(t *testing.T) {
	_, model := lines(t)
	for port, kind := range map[string]stage.Kind{"classified": classifyKind, "completed": completeKind, "residuals": reconstructKind} {
		with := map[string]string{"residuals": "class: class"}[port]
		table := stagetest.Load(t, run(t, kind, "{"+with+"}", ports{"model": model, "features": features(t, "")})[port])
		if table.Len() != 0 || !table.Has("class") {
			t.Errorf("%s has %d rows and the columns %v", port, table.Len(), table.Names())
		}
	}
}
