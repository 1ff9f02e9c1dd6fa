// Package multilinear holds the kinds for the model of Dayan (2006): a mixture
// of factor analysers whose classes share a hidden space.
package multilinear

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/multilinear"
)

// Kinds lists the family.
func Kinds() []stage.Kind {
	return []stage.Kind{fitKind, emKind, classifyKind, reconstructKind, completeKind, predictKind, sampleKind, effectsKind}
}

// A model has a label for each class.
type model struct {
	*multilinear.Model
	labels []string
}

func readModel(ctx context.Context, in *stage.In[schemas.Multilinear]) (model, error) {
	all, err := in.Read(ctx)
	if err != nil {
		return model{}, err
	}
	if len(all.Rows) == 0 {
		return model{}, errors.New("input model has no rows")
	}
	first, total := all.Rows[0], 0.0
	hidden := len(first.Basis) / len(first.Mean)
	m := model{Model: &multilinear.Model{Basis: mat.NewDense(len(first.Mean), hidden, first.Basis), Uniqueness: first.Uniqueness}}
	for _, row := range all.Rows {
		if !slices.Equal(row.Basis, first.Basis) || !slices.Equal(row.Uniqueness, first.Uniqueness) ||
			slices.Contains(m.labels, row.Class) {
			return model{}, errors.New("input model holds more than one model; select one point of the sweep")
		}
		m.labels = append(m.labels, row.Class)
		total += row.Prior
		m.Classes = append(m.Classes, multilinear.Class{
			Prior:    row.Prior,
			Mean:     row.Mean,
			Loadings: mat.NewDense(hidden, len(row.Loadings)/hidden, row.Loadings),
		})
	}
	if total == 0 {
		return model{}, errors.New("every class of input model has a prior of 0")
	}
	// The rows may be some of a model's classes.
	for c := range m.Classes {
		m.Classes[c].Prior /= total
	}
	return m, nil
}

func (m model) write(out *stage.Out[schemas.Multilinear]) error {
	rows := make([]schemas.Multilinear, len(m.Classes))
	for c, class := range m.Classes {
		rows[c] = schemas.Multilinear{
			Class: m.labels[c], Prior: class.Prior, Mean: class.Mean,
			Loadings: class.Loadings.RawMatrix().Data, Basis: m.Basis.RawMatrix().Data, Uniqueness: m.Uniqueness,
		}
	}
	return out.Write(rows, nil)
}

// unknownClasses is the parameter that says what to do with a row of a class that the model lacks.
type unknownClasses struct {
	UnknownClass string `param:"unknown_class" default:"error" oneof:"error skip" doc:"What to do about a row of a class that the model lacks, as when a rare class lies wholly in a held-out fold."`
}

// known leaves out the rows that are to be skipped.
func (s unknownClasses) known(job *stage.Job, m model, batch stage.Batch[schemas.Features],
	column *string) (stage.Batch[schemas.Features], error) {
	if s.UnknownClass != "skip" || column == nil {
		return batch, nil
	}
	labels, err := batch.Others.Column(*column)
	if err != nil {
		return batch, err
	}
	kept := stage.Batch[schemas.Features]{First: batch.First}
	var rows []int
	for i, row := range batch.Rows {
		if nfc.Contains(m.labels, labels.Text(i)) {
			rows = append(rows, i)
			kept.Rows = append(kept.Rows, row)
		} else {
			job.Logf("%s is left out: the model was fitted to no row of class %q", batch.Describe(i), labels.Text(i))
		}
	}
	kept.Others, err = batch.Others.Take(rows)
	return kept, err
}

// classesOf finds each row's class in the model. With no column, the model must have only one.
func (m model) classesOf(batch stage.Batch[schemas.Features], column *string) ([]int, error) {
	if column == nil && len(m.labels) > 1 {
		return nil, fmt.Errorf(
			"the model has %d classes; name the column that holds them in the parameter class, or find them with multilinear.classify",
			len(m.labels))
	}
	classes := make([]int, len(batch.Rows))
	if column == nil {
		return classes, nil
	}
	labels, err := batch.Others.Column(*column)
	if err != nil {
		return nil, err
	}
	for i := range classes {
		classes[i] = nfc.Index(m.labels, labels.Text(i))
		if classes[i] < 0 {
			return nil, fmt.Errorf("%s: the model was fitted to no row of class %q%s",
				batch.Describe(i), labels.Text(i), suggest.HintOrList(labels.Text(i), m.labels))
		}
	}
	return classes, nil
}

// observers takes a ridge in units of the mean variance of a feature.
func (m model) observers(ridge float64) *multilinear.Observers {
	return &multilinear.Observers{Model: m.Model, Ridge: ridge * m.Variance()}
}

// A span is the features of a code that belong to one focus.
type span struct {
	schemas.Focus
	from, to int
}

func (m model) readSpans(ctx context.Context, in *stage.In[schemas.Focus]) (spans []span, _ error) {
	foci, err := in.Read(ctx)
	if err != nil {
		return nil, err
	}
	end := 0
	for _, focus := range foci.Rows {
		spans = append(spans, span{focus, end, end + len(focus.Variances)})
		end += len(focus.Variances)
	}
	if end != len(m.Uniqueness) {
		return nil, fmt.Errorf("the foci make codes of %d features, and the model is of %d", end, len(m.Uniqueness))
	}
	return spans, nil
}
