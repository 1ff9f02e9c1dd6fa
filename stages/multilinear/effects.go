package multilinear

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var effectsKind = stage.Define[effects]("multilinear.effects",
	"Finds, in each class, the factor with most influence on each focus of the first resolution, and its effect on the whole code. "+
		"Factors are first rotated to be orthogonal, strongest first, which makes them unique.")

type effects struct {
	Model     stage.In[schemas.Multilinear] `port:"model" doc:"A model of codes."`
	Foci      stage.In[schemas.Focus]       `port:"foci" doc:"The foci that made the codes."`
	Effects   stage.Out[schemas.Features]   `port:"effects" doc:"What one standard deviation of the factor adds, with class, focus, factor (its rank) and share: the focus's part of its squared effect at that resolution."`
	Influence string                        `param:"influence" default:"share" oneof:"share size" doc:"Choose by that share, or by the size of the effect on the focus, which one strong factor tends to win everywhere."`
	Among     int                           `param:"among" default:"10" min:"1" doc:"Choose among this many of the strongest factors."`
}

type effect struct {
	Class  string  `col:"class"`
	Focus  string  `col:"focus"`
	Factor int     `col:"factor"`
	Share  float64 `col:"share"`
	schemas.Features
}

func (e *effects) Run(ctx context.Context, _ *stage.Job) error {
	m, err := readModel(ctx, &e.Model)
	if err != nil {
		return err
	}
	spans, err := m.readSpans(ctx, &e.Foci)
	if err != nil {
		return err
	}
	finest := xslices.Filter(spans, func(s span) bool { return s.Resolution == spans[0].Resolution })
	var rows []effect
	for c, label := range m.labels {
		factors, err := m.Factors(c)
		if err != nil {
			return err
		}
		for _, s := range finest {
			var best effect
			most := 0.0
			for rank, factor := range factors[:min(e.Among, len(factors))] {
				influence := size(factor, s)
				share := influence / size(factor, finest...)
				if e.Influence == "share" {
					influence = share
				}
				if influence > most {
					most = influence
					best = effect{label, s.Name, rank + 1, share, schemas.Features{Vector: factor}}
				}
			}
			if most > 0 {
				rows = append(rows, best)
			}
		}
	}
	return e.Effects.WriteTable(schemas.Encode(rows))
}

// size is a factor's squared effect on some foci.
func size(factor []float64, spans ...span) (sum float64) {
	for _, s := range spans {
		sum += floats.Dot(factor[s.from:s.to], factor[s.from:s.to])
	}
	return sum
}
