package multilinear

import (
	"context"
	"errors"
	"fmt"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/multilinear"
	"github.com/fovea-dag/fovea/stages/internal/samples"
	"github.com/fovea-dag/fovea/stages/internal/vector"
)

// training is the rows that a model is fitted to.
type training struct {
	rows    [][]float64
	classes []int    // of each row
	labels  []string // of each class, in order of first appearance
}

func readTraining(ctx context.Context, in *stage.In[schemas.Features],
	class *string, check vector.Check) (t training, _ error) {
	all, err := samples.WithoutImages(ctx, in)
	if err != nil {
		return t, err
	}
	if len(all.Rows) < 2 || len(all.Rows[0].Vector) == 0 {
		return t, fmt.Errorf("a model needs at least 2 rows, with at least 1 feature; there are %d rows", len(all.Rows))
	}
	labelOf := func(int) string { return "all" }
	if class != nil {
		column, err := all.Others.Column(*class)
		if err != nil {
			return t, err
		}
		labelOf = column.Text
	}
	for i, row := range all.Rows {
		label := labelOf(i)
		err := check(row.Vector, len(all.Rows[0].Vector))
		if label == "" {
			err = errors.New("it has no class; give it one or leave the row out")
		}
		if err != nil {
			return t, fmt.Errorf("%s: %w", all.Describe(i), err)
		}
		if !nfc.Contains(t.labels, label) {
			t.labels = append(t.labels, label)
		}
		t.rows = append(t.rows, row.Vector)
		t.classes = append(t.classes, nfc.Index(t.labels, label))
	}
	return t, nil
}

// shape cuts sizes down to the largest that mean anything, so that a sweep may run past them.
func (t training) shape(job *stage.Job, hidden, factors *int) multilinear.Shape {
	limit := func(name string, asked *int, most int) int {
		if asked == nil {
			return most
		}
		if *asked > most {
			job.Logf("%s: using %d, as %d would give the same model", name, most, *asked)
		}
		return min(*asked, most)
	}
	s := multilinear.Shape{Hidden: limit("hidden", hidden, len(t.rows[0]))}
	s.Factors = limit("factors", factors, s.Hidden)
	return s
}
