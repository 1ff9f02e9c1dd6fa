// Package cluster holds the kinds that judge clusterings.
package cluster

import (
	"context"
	"fmt"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/partition"
)

// Kinds lists the family.
func Kinds() []stage.Kind { return []stage.Kind{agreementKind} }

var agreementKind = stage.Define[agreement]("cluster.agreement",
	"Measures how alike two columns of labels group the rows, whatever the labels are called.")

type agreement struct {
	Table   stage.In[schemas.Any]     `port:"table" doc:"Any table with both columns."`
	Metrics stage.Out[schemas.Metric] `port:"metrics" doc:"adjusted_rand_index: 1 for the same groups, and 0 by chance."`
	Columns []string                  `param:"columns" doc:"The two columns, of any type. Empty cells are one more group."`
}

func (a *agreement) Check() error {
	if len(a.Columns) != 2 {
		return fmt.Errorf("columns needs two names, not %d", len(a.Columns))
	}
	return nil
}

func (a *agreement) Run(ctx context.Context, _ *stage.Job) error {
	var labels [2][]string
	for batch, err := range a.Table.Batches(ctx) {
		if err != nil {
			return err
		}
		for k, name := range a.Columns {
			column, err := batch.Others.Column(name)
			if err != nil {
				return err
			}
			labels[k] = append(labels[k], xslices.Generate(len(batch.Rows), column.Canonical)...)
		}
	}
	if len(labels[0]) < 2 {
		return fmt.Errorf("agreement needs at least 2 rows, not %d", len(labels[0]))
	}
	index := partition.AdjustedRand(labels[0], labels[1])
	return a.Metrics.Write([]schemas.Metric{{Name: "adjusted_rand_index", Value: &index}}, nil)
}
