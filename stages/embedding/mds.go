package embedding

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/mds"
	"github.com/fovea-dag/fovea/stages/internal/samples"
)

var mdsKind = stage.Define[scaling]("embedding.mds",
	"Places rows so that the order of their distances follows a table: non-metric multidimensional scaling. "+
		"It runs SMACOF with isotonic regression from the classical solution and from random starts, "+
		"and keeps the lowest stress. Tied distances may take any order.")

type scaling struct {
	Distances     stage.In[schemas.Distances] `port:"distances" doc:"From embedding.distances, or any dissimilarities."`
	Configuration stage.Out[schemas.Features] `port:"configuration,default" doc:"The same rows, with their coordinates as features."`
	Metrics       stage.Out[schemas.Metric]   `port:"metrics" doc:"stress: Kruskal's stress-1, which is 0 for a perfect fit."`
	Dimensions    int                         `param:"dimensions" default:"2" min:"1" max:"1000" doc:"Coordinates for each row."`
	Restarts      int                         `param:"restarts" default:"20" min:"0" max:"10000" doc:"Random starts, beside the classical one."`
	Iterations    int                         `param:"iterations" default:"300" min:"0" doc:"The most steps from each start. With 0, and no restarts, this is classical scaling."`
	Seed          int                         `param:"seed" default:"1" doc:"Seeds the random starts."`
}

func (s *scaling) Run(ctx context.Context, job *stage.Job) error {
	table, err := samples.ReadDistances(ctx, &s.Distances)
	if err != nil {
		return err
	}
	n := table.Len()
	if n == 0 {
		return errors.Join(table.Write(&s.Configuration), s.Metrics.Write(nil, nil))
	}
	if err := job.Need(8*float64(n)*float64(16*n+(s.Restarts+1)*(s.Dimensions+3)), fmt.Sprintf("scaling %d rows", n)); err != nil {
		return err
	}
	configurations := make([][][]float64, s.Restarts+1)
	stresses := make([]float64, s.Restarts+1)
	configurations[0], err = mds.Classical(table.Vectors, s.Dimensions)
	if err != nil {
		return err
	}
	random := num.NewRand(s.Seed)
	for start := 1; start <= s.Restarts; start++ {
		configurations[start] = make([][]float64, n)
		for i := range n * s.Dimensions {
			configurations[start][i%n] = append(configurations[start][i%n], random.Normal())
		}
	}
	ranking := mds.Rank(table.Vectors)
	var done atomic.Int64
	err = job.Parallel(ctx, len(stresses), func(start int) (err error) {
		configurations[start], stresses[start], err = ranking.Improve(ctx, configurations[start], s.Iterations)
		job.Progress(int(done.Add(1)), len(stresses))
		return err
	})
	if err != nil {
		return err
	}
	// If all rows coincide, the classical start's stress is NaN, and no other start displaces it.
	best := 0
	for start, stress := range stresses {
		if stress < stresses[best] {
			best = start
		}
	}
	table.Vectors = configurations[best]
	return errors.Join(table.Write(&s.Configuration), s.Metrics.Write([]schemas.Metric{samples.Metric("stress", stresses[best])}, nil))
}
