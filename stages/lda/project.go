// Package lda holds lda.project.
package lda

import (
	"context"
	"fmt"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/lda"
	"github.com/fovea-dag/fovea/stages/internal/samples"
	"github.com/fovea-dag/fovea/stages/internal/vector"
)

// Kinds lists the family.
func Kinds() []stage.Kind { return []stage.Kind{projectKind} }

var projectKind = stage.Define[project]("lda.project",
	"Finds the linear discriminants of some labelled vectors, and projects others on them.")

type project struct {
	Train      stage.In[schemas.Features]  `port:"train" doc:"The vectors to learn from, with their classes."`
	Features   stage.In[schemas.Features]  `port:"features" doc:"Vectors as long as those."`
	Scores     stage.Out[schemas.Features] `port:"scores" doc:"The same rows, with one feature a discriminant, in units of the shrunk sd within a class."`
	Label      string                      `param:"label" default:"class" doc:"The column of classes."`
	Components int                         `param:"components" default:"2" min:"1" doc:"The most discriminants. There is one fewer than there are classes."`
	Shrinkage  float64                     `param:"shrinkage" default:"0.1" above:"0" max:"1" doc:"How far the covariance within classes is moved to a sphere of the same trace."`
}

func (p *project) Run(ctx context.Context, job *stage.Job) error {
	train, err := samples.ReadToLearn(ctx, &p.Train)
	if err != nil {
		return err
	}
	classes, err := samples.ReadLabels(train.Others, p.Label)
	if err != nil {
		return err
	}
	if len(classes.Names) < 2 {
		return fmt.Errorf("the column %q must hold at least 2 classes, not %d", p.Label, len(classes.Names))
	}
	project, err := lda.Fit(train.Vectors, classes.Of, p.Components, p.Shrinkage)
	if err != nil {
		return err
	}
	return samples.Map(ctx, job, &p.Features, &p.Scores, vector.Whole, len(train.Vectors[0]), project)
}
