package evaluate

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var claimsKind = stage.Define[claims]("evaluate.claims",
	"Sets each claim beside its strongest control, and gives all a verdict by one rule. "+
		"A claim holds if its margin, less its spread, is at least what it needs; it fails if its margin, plus its spread, is less; "+
		"and otherwise it is unclear.")

type claims struct {
	Metrics stage.In[schemas.Metric] `port:"metrics" doc:"With a column method, and a row for each trial or fold."`
	Judged  stage.Out[judgement]     `port:"claims" doc:"A row for each claim, unless nothing was measured for it."`
	Claims  []claim                  `param:"claims" doc:"The claims, in order."`
	Over    string                   `param:"over" default:"trial" doc:"The column that names repeats. Those of a method and its control are paired by it."`
	Missing string                   `param:"missing" default:"error" oneof:"error skip" doc:"What to do about a method that lacks a claim's measure: skip passes over a control, or a claim with nothing measured."`
}

type claim struct {
	Claim    string   `param:"claim" doc:"What is claimed, in a few words."`
	Measure  string   `param:"measure" doc:"The metric."`
	Better   string   `param:"better" oneof:"lower higher" doc:"Which way speaks for the claim."`
	Method   string   `param:"method" doc:"The method that it is about."`
	Controls []string `param:"controls" default:"[]" doc:"Other methods, of which that with the best mean counts."`
	Bound    *float64 `param:"bound" doc:"A fixed value, as one more control."`
	Needs    float64  `param:"needs" default:"0.05" doc:"The least margin that matters. A claim only to be as good needs a negative one."`
}

// A judgement is a row of the output.
type judgement struct {
	Claim        string   `col:"claim" doc:"What is claimed."`
	Verdict      string   `col:"verdict" doc:"holds, fails or unclear."`
	Measure      string   `col:"measure" doc:"The metric."`
	Method       string   `col:"method" doc:"The method that it is about."`
	Value        *float64 `col:"value" doc:"Its mean."`
	Control      string   `col:"control" doc:"The strongest control."`
	ControlValue *float64 `col:"control_value" doc:"That one's mean."`
	Margin       *float64 `col:"margin" doc:"The difference, positive in the claim's favour."`
	Spread       *float64 `col:"spread" doc:"The sd of that over repeats, or null if there are none."`
	Needs        float64  `col:"needs" doc:"The least margin that matters."`
}

func (c *claims) Check() error {
	for _, each := range c.Claims {
		if len(each.Controls) == 0 && each.Bound == nil {
			return fmt.Errorf("the claim %q needs controls, or a bound", each.Claim)
		}
	}
	return nil
}

// repeats are one method's values of one metric.
type repeats struct {
	names  []string
	values []float64
}

func (r repeats) mean() float64 { return num.Sum(r.values) / float64(len(r.values)) }

func (r repeats) variance() float64 {
	mean := r.mean()
	squares := xslices.Map(r.values, func(x float64) float64 { return float64((x - mean) * (x - mean)) })
	return num.Sum(squares) / float64(max(len(squares)-1, 1))
}

func (c *claims) Run(ctx context.Context, _ *stage.Job) error {
	all, err := c.Metrics.Read(ctx)
	if err != nil {
		return err
	}
	measured := map[[2]string]repeats{}
	methods, noMethods := all.Others.Column("method")
	over, noRepeats := all.Others.Column(c.Over)
	for i, row := range all.Rows {
		if noMethods != nil {
			return noMethods
		}
		if row.Value == nil || !num.IsFinite(*row.Value) {
			continue
		}
		key, name := [2]string{methods.Canonical(i), row.Name}, ""
		if noRepeats == nil {
			name = over.Canonical(i)
		}
		if slices.Contains(measured[key].names, name) {
			return fmt.Errorf("%s is the second %s of %s; set over to the column that tells them apart", all.Describe(i), key[1], key[0])
		}
		measured[key] = repeats{append(measured[key].names, name), append(measured[key].values, *row.Value)}
	}
	var rows []judgement
	for _, each := range c.Claims {
		for _, method := range append([]string{each.Method}, each.Controls...) {
			if _, has := measured[[2]string{method, each.Measure}]; !has && c.Missing == "error" {
				return fmt.Errorf("the claim %q needs the %s of %s, which no row gives; mend the name, or set missing: skip",
					each.Claim, each.Measure, method)
			}
		}
		if row := each.judge(measured); row.Value != nil || row.Control != "" && row.Control != bound {
			rows = append(rows, row)
		}
	}
	return c.Judged.Write(rows, nil)
}

const bound = "bound"

func (c claim) judge(measured map[[2]string]repeats) judgement {
	j := judgement{Claim: c.Claim, Measure: c.Measure, Method: c.Method, Needs: c.Needs, Verdict: "unclear"}
	sign := map[string]float64{"lower": -1, "higher": 1}[c.Better]
	var strongest repeats
	consider := func(name string, control repeats) {
		if control.values != nil && (j.ControlValue == nil || sign*control.mean() > sign**j.ControlValue) {
			j.Control, j.ControlValue, strongest = name, new(control.mean()), control
		}
	}
	for _, name := range c.Controls {
		consider(name, measured[[2]string{name, c.Measure}])
	}
	if c.Bound != nil {
		consider(bound, repeats{values: []float64{*c.Bound}})
	}
	own := measured[[2]string{c.Method, c.Measure}]
	if own.values != nil {
		j.Value = new(own.mean())
	}
	if j.Value == nil || j.ControlValue == nil {
		return j
	}

	margin, spread := sign*(*j.Value-*j.ControlValue), spreadOf(own, strongest)
	j.Margin = new(margin + 0) // which is never minus zero
	if len(own.values)+len(strongest.values) > 2 {
		j.Spread = &spread
	}
	needs := c.Needs - 1e-9 // so that 0.15 - 0.1 reaches 0.05
	switch {
	case margin-spread >= needs:
		j.Verdict = "holds"
	case margin+spread < needs:
		j.Verdict = "fails"
	}
	return j
}

// spreadOf is the sd of the differences if both have the same repeats, and otherwise that of independent ones.
func spreadOf(a, b repeats) float64 {
	if !slices.Equal(slices.Sorted(slices.Values(a.names)), slices.Sorted(slices.Values(b.names))) {
		return math.Sqrt(a.variance() + b.variance())
	}
	differences := xslices.Generate(len(a.values), func(i int) float64 { return a.values[i] - b.values[slices.Index(b.names, a.names[i])] })
	return math.Sqrt(repeats{values: differences}.variance())
}
