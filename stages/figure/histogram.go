package figure

import (
	"cmp"
	"context"

	"github.com/fovea-dag/fovea/internal/draw"
	"github.com/fovea-dag/fovea/pipeline/stage"
)

var histogramKind = stage.Define[histogram]("figure.histogram", "Draws how values are distributed. Panels that share x have the same bins.")

type histogram struct {
	Value     string   `param:"value" default:"value" doc:"A column of numbers or of names, or of vectors, all of whose entries count."`
	Weight    *string  `param:"weight" doc:"A column of how much each row counts."`
	Colour    []string `param:"colour" default:"[]" doc:"Columns whose values each get a histogram, laid over the others."`
	Bins      *int     `param:"bins" min:"1" max:"1000" doc:"How many bins cover x_range, or the data. Left out, 20 to 50 by the number of values, or one for each of a few whole numbers."`
	Normalise bool     `param:"normalise" default:"false" doc:"Show each bin's share of its histogram's values, instead of its count."`
	scales
	plot
}

func (h *histogram) Check() error { return cmp.Or(h.plot.check(), h.scales.check()) }

func (h *histogram) Run(ctx context.Context, job *stage.Job) error {
	c, err := h.read(ctx, job)
	if err != nil {
		return err
	}
	figure := draw.Histogram{Bins: or(h.Bins, 0), Normalise: h.Normalise}
	xAxis := draw.Axis{Label: h.Value}
	yAxis := draw.Axis{Label: or(h.Weight, "count")}
	if c.isVector(h.Value) {
		figure.Values, _ = c.spread(job, h.Value)
	} else {
		figure.Values, xAxis = c.axis(h.Value)
	}
	if h.Normalise {
		yAxis.Label = "share"
	}
	figure.Plot = h.apply(c, h.frame(c, xAxis, yAxis))
	figure.Weights = c.optional(h.Weight)
	figure.Colour = c.labels(h.Colour...)
	return h.save(ctx, job, h.Format, c, figure)
}
