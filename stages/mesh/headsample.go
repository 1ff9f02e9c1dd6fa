package mesh

import (
	"context"
	"fmt"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/head"
)

var headSampleKind = stage.Define[headSample]("head.sample", "Draws the traits of synthetic people, for head.mesh and head.render. "+
	"They come in turn from two populations, feminine (class 0) and masculine (class 1), "+
	"within which every trait is independent and normal. "+
	"A larger count keeps the earlier people.")

type headSample struct {
	Traits     stage.Out[schemas.Any] `port:"traits" doc:"One row a person: id, class, population, markings (a seed), yaw, pitch, roll, and a standard score for each trait."`
	Count      int                    `param:"count" default:"9" min:"1" max:"100000000" doc:"How many people."`
	Seed       int                    `param:"seed" default:"1" doc:"Another seed gives other people."`
	Spread     float64                `param:"spread" default:"1" min:"0" max:"2" doc:"The standard deviation of a trait within a population. Scores are cut off at ±4."`
	Separation float64                `param:"separation" default:"1" min:"0" max:"2" doc:"Scales the difference between the populations; at 0, class means nothing."`
	Pose       float64                `param:"pose" default:"0" min:"0" max:"45" doc:"The standard deviation of yaw, pitch and roll, in degrees."`
}

func (s *headSample) Run(ctx context.Context, job *stage.Job) error {
	const piece = 4096
	people := num.NewRand(s.Seed)
	for from := 0; from < s.Count; from += piece {
		if err := ctx.Err(); err != nil {
			return err
		}
		n := min(piece, s.Count-from)
		if err := s.Traits.WriteTable(s.draw(people, from, n)); err != nil {
			return err
		}
		job.Progress(from+n, s.Count)
	}
	return nil
}

func (s *headSample) draw(people *num.Rand, from, n int) *schemas.Table {
	type label struct {
		ID         string `col:"id"`
		Class      int    `col:"class"`
		Population string `col:"population"`
		Markings   int    `col:"markings"`
	}
	var labels []label
	var angles [len(poseColumns)][]float64
	var scores [len(head.AllTraits)][]float64
	for i := from; i < from+n; i++ {
		random, class := num.NewRand(int(people.Uint64())), i%2
		population := [...]string{"feminine", "masculine"}[class]
		labels = append(labels, label{fmt.Sprintf("head%03d", i), class, population, int(random.Uint64() >> 33)})
		for k := range angles {
			angles[k] = append(angles[k], s.Pose*random.Normal()+0) // adding 0 turns -0 into 0
		}
		for k, trait := range head.AllTraits {
			score := s.Spread*random.Normal() + s.Separation*trait.Dimorphism*float64(2*class-1)
			scores[k] = append(scores[k], min(max(score, -head.Limit), head.Limit))
		}
	}
	columns := schemas.Encode(labels).Columns()
	for k, name := range poseColumns {
		columns = append(columns, schemas.NewColumn(name, angles[k]))
	}
	for k, trait := range head.AllTraits {
		columns = append(columns, schemas.NewColumn(trait.Name, scores[k]))
	}
	return schemas.NewTable(columns...)
}
