package multilinear

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/multilinear"
	"github.com/fovea-dag/fovea/stages/internal/vector"
)

var emKind = stage.Define[em]("multilinear.em",
	"Fits the multilinear model by maximum likelihood, finding the classes too unless they are given. "+
		"A floor under the uniquenesses is lowered as it goes. A class that loses all its rows keeps its parameters, and its prior decays.")

type em struct {
	Features      stage.In[schemas.Features]     `port:"features" doc:"The vectors to fit. A NaN is a feature that was not seen."`
	Model         stage.Out[schemas.Multilinear] `port:"model,default" doc:"A row for each class of the likeliest start, in the units of the features."`
	Trace         stage.Out[schemas.Any]         `port:"trace" doc:"start, iteration and log_likelihood, the mean over rows."`
	Classes       *int                           `param:"classes" min:"1" doc:"How many classes to find; they are labelled from 0. Give this or class."`
	Class         *string                        `param:"class" doc:"The column of classes, if they are known."`
	Hidden        int                            `param:"hidden" default:"30" min:"1" doc:"φ, the size of the hidden space that classes share. At most the number of features."`
	Factors       int                            `param:"factors" default:"5" min:"1" doc:"ψ, the factors of each class. At most hidden."`
	Step          string                         `param:"step" default:"closed" oneof:"closed gradient" doc:"The M step: in closed form, or by conjugate gradient as in the paper."`
	LineSearches  int                            `param:"line_searches" default:"5" min:"1" max:"10000" doc:"How many make a gradient step."`
	Iterations    int                            `param:"iterations" default:"200" min:"1" doc:"Of each start. The paper's schedule is 500."`
	Starts        int                            `param:"starts" default:"4" min:"1" doc:"Random starts, of which the likeliest is kept."`
	Seed          int                            `param:"seed" default:"1" doc:"Seeds the starts."`
	TotalVariance float64                        `param:"total_variance" default:"370" above:"0" doc:"The rows are scaled to this while fitting; the floors are in those units."`
	FloorStart    float64                        `param:"floor_start" default:"20" min:"0" doc:"The least uniqueness at first. The paper's is 0.9."`
	FloorDecay    float64                        `param:"floor_decay" default:"0.97" above:"0" max:"1" doc:"Multiplies the floor at each iteration. The paper's is 0.995."`
	FloorEnd      float64                        `param:"floor_end" default:"0.1" above:"0" doc:"The floor falls no lower."`
	PriorRate     float64                        `param:"prior_rate" default:"0.05" min:"0" max:"1" doc:"How far the priors move to the classes' shares at each iteration. The paper's is 0.01."`
}

func (e *em) Check() error {
	if (e.Classes == nil) == (e.Class == nil) {
		return errors.New("give either classes, how many to find, or class, the column that holds them")
	}
	return nil
}

func (e *em) Run(ctx context.Context, job *stage.Job) error {
	t, err := readTraining(ctx, &e.Features, e.Class, vector.Partial)
	if err != nil {
		return err
	}
	settings := multilinear.EM{
		Shape: t.shape(job, &e.Hidden, &e.Factors), Classes: len(t.labels),
		Known: t.classes, Iterations: e.Iterations, PriorRate: e.PriorRate,
		TotalVariance: e.TotalVariance, FloorStart: e.FloorStart, FloorDecay: e.FloorDecay, FloorEnd: e.FloorEnd,
	}
	if e.Step == "gradient" {
		settings.LineSearches = e.LineSearches
	}
	if e.Classes != nil {
		if *e.Classes > len(t.rows) {
			return fmt.Errorf("too few rows: classes is %d, and there are %d rows", *e.Classes, len(t.rows))
		}
		settings.Classes, settings.Known = *e.Classes, nil
		t.labels = xslices.Generate(*e.Classes, strconv.Itoa)
	}
	perClass := float64(len(t.rows[0])) * float64(2*len(t.rows)+4*settings.Hidden)
	bytes := 8 * float64(e.Starts) * (float64(settings.Classes)*perClass + 8*float64(e.Iterations))
	if err := job.Need(bytes, "these classes, starts and iterations"); err != nil {
		return err
	}
	var done atomic.Int64
	settings.Stepped = func() { job.Progress(int(done.Add(1)), e.Starts*e.Iterations) }

	models := make([]*multilinear.Model, e.Starts)
	traces := make([][]float64, e.Starts)
	random := num.NewRand(e.Seed)
	seeds := xslices.Generate(e.Starts, func(int) int { return int(random.Uint64()) })
	err = job.Parallel(ctx, e.Starts, func(start int) (err error) {
		models[start], traces[start], err = settings.Fit(ctx, t.rows, num.NewRand(seeds[start]))
		return err
	})
	if errors.Is(err, multilinear.ErrSingular) {
		return fmt.Errorf("%w; raise floor_end", err)
	}
	if err != nil {
		return err
	}
	var steps []step
	best := 0
	for start, trace := range traces {
		job.Logf("start %d: mean log likelihood %.4f", start+1, trace[e.Iterations])
		if trace[e.Iterations] > traces[best][e.Iterations] {
			best = start
		}
		for iteration, value := range trace {
			steps = append(steps, step{start + 1, iteration, value})
		}
	}
	return errors.Join(model{models[best], t.labels}.write(&e.Model), e.Trace.WriteTable(schemas.Encode(steps)))
}

type step struct {
	Start         int     `col:"start"`
	Iteration     int     `col:"iteration"`
	LogLikelihood float64 `col:"log_likelihood"`
}
