package multilinear

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/fovea-dag/fovea/internal/xslices"
)

// Seen lists the features of x that are not NaN.
func Seen(x []float64) []int { return xslices.Where(x, func(v float64) bool { return !math.IsNaN(v) }) }

// An Observer draws conclusions from one set of features, a. With P the rows a of W,
//
//	E[x | x_a] = ν + W P' (P P' + U_a + ridge·I)⁻¹ (x_a - ν_a).
//
// This form holds when U is 0, where it is the prediction from the full covariance W W'.
type Observer struct {
	Seen    []int
	classes []conditional
}

type conditional struct {
	Class
	precision, gain *mat.Dense // of x_a; from precision·(x_a - ν_a) to x - ν
	logDet          float64
}

// Observe prepares for vectors of which the features seen, at least one, are known.
func (m *Model) Observe(seen []int, ridge float64) (*Observer, error) {
	o := &Observer{Seen: seen}
	for c, class := range m.Classes {
		w := m.Weights(c)
		p := pick(w, seen)
		covariance := mul(p, p.T())
		for i, d := range seen {
			covariance.RawRowView(i)[i] += m.Uniqueness[d] + ridge
		}
		size := mat.Trace(covariance)
		logDet, err := invert(covariance)
		// Rounding can let a singular matrix through, with a huge inverse.
		if err != nil || size*mat.Trace(covariance) > 1e15 {
			return nil, ErrSingular
		}
		o.classes = append(o.classes, conditional{class, covariance, mul(p, w.T()), logDet})
	}
	return o, nil
}

// Expect returns the expected vector, without its noise, if x is of class c, and log p(c, x_a).
func (o *Observer) Expect(c int, x []float64) (expected []float64, logJoint float64) {
	class := o.classes[c]
	deviation := xslices.Map(o.Seen, func(d int) float64 { return x[d] - class.Mean[d] })
	weighted := apply(deviation, class.precision)
	expected = apply(weighted, class.gain)
	floats.Add(expected, class.Mean)
	return expected, math.Log(class.Prior) - (float64(float64(len(o.Seen))*log2Pi)+class.logDet+floats.Dot(deviation, weighted))/2
}

var log2Pi = math.Log(2 * math.Pi)

// An Inference is what x_a says when the class is unknown.
type Inference struct {
	Responsibilities []float64
	LogLikelihood    float64
	// Expected weighs each class's expected vector by its responsibility.
	Expected []float64
}

// Infer weighs all the classes.
func (o *Observer) Infer(x []float64) Inference {
	in := Inference{Responsibilities: make([]float64, len(o.classes)), Expected: make([]float64, len(x))}
	each := make([][]float64, len(o.classes))
	for c := range each {
		each[c], in.Responsibilities[c] = o.Expect(c, x)
	}
	in.LogLikelihood = Normalise(in.Responsibilities)
	for c, r := range in.Responsibilities {
		floats.AddScaled(in.Expected, r, each[c])
	}
	return in
}

// Observers makes an Observer for each vector, and keeps the latest few, as most vectors are seen alike.
type Observers struct {
	Model *Model
	Ridge float64
	kept  []*Observer
}

// For returns the Observer of the features that x has, at least one.
func (all *Observers) For(x []float64) (*Observer, error) {
	seen := Seen(x)
	if i := slices.IndexFunc(all.kept, func(o *Observer) bool { return slices.Equal(o.Seen, seen) }); i >= 0 {
		return all.kept[i], nil
	}
	o, err := all.Model.Observe(seen, all.Ridge)
	if err == nil {
		all.kept = append(all.kept[max(0, len(all.kept)-15):], o)
	}
	return o, err
}
