package multilinear

import (
	"context"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var sampleKind = stage.Define[sample]("multilinear.sample", "Draws new vectors from the model.")

type sample struct {
	Model    stage.In[schemas.Multilinear] `port:"model" doc:"From multilinear.fit or multilinear.em."`
	Samples  stage.Out[schemas.Features]   `port:"samples" doc:"The vectors, with their class and sample, which counts from 1."`
	Count    int                           `param:"count" default:"10" min:"1" max:"100000000" doc:"How many to draw."`
	PerClass bool                          `param:"per_class" default:"false" doc:"Draw that many from every class, instead of picking classes by their priors."`
	Spread   float64                       `param:"spread" default:"1" min:"0" doc:"Multiplies the factors."`
	Noise    float64                       `param:"noise" default:"1" min:"0" doc:"Multiplies the noise. With spread, 0 gives a class's mean."`
	Seed     int                           `param:"seed" default:"1" doc:"Seeds the draws."`
}

type drawn struct {
	Class  string `col:"class"`
	Sample int    `col:"sample"`
	schemas.Features
}

func (s *sample) Run(ctx context.Context, job *stage.Job) error {
	m, err := readModel(ctx, &s.Model)
	if err != nil {
		return err
	}
	total, random := s.Count, num.NewRand(s.Seed)
	if s.PerClass {
		total *= len(m.Classes)
	}
	for done := 0; done < total && ctx.Err() == nil; {
		rows := make([]drawn, min(256, total-done))
		for i := range rows {
			c := done / s.Count
			if !s.PerClass {
				c = m.DrawClass(random)
			}
			rows[i] = drawn{m.labels[c], done%s.Count + 1, schemas.Features{Vector: m.Draw(random, c, s.Spread, s.Noise)}}
			done++
		}
		if err := s.Samples.WriteTable(schemas.Encode(rows)); err != nil {
			return err
		}
		job.Progress(done, total)
	}
	return ctx.Err()
}
