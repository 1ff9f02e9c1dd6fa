package evaluate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var classesKind = stage.Define[classes]("evaluate.classes",
	"Compares predicted classes with the true ones. Classes are compared as text, so 7 and \"7\" agree.")

type classes struct {
	Table     stage.In[schemas.Any]     `port:"table" doc:"A row for each prediction. One with no true class is left out."`
	Metrics   stage.Out[schemas.Metric] `port:"metrics,default" doc:"accuracy and balanced_accuracy, and then precision, recall and f1 for each class. A share of no rows is null."`
	Confusion stage.Out[confusion]      `port:"confusion" doc:"A count for every pair of classes, for figure.heatmap with x: predicted and y: truth."`
	Truth     string                    `param:"truth" default:"label" doc:"The column of true classes."`
	Predicted string                    `param:"predicted" default:"predicted" doc:"The column of predicted classes."`
}

// A confusion is a row of the output of that name.
type confusion struct {
	Truth     string `col:"truth" doc:"The true class."`
	Predicted string `col:"predicted" doc:"The predicted class."`
	Count     int    `col:"count" doc:"How many rows have both."`
}

// mostClasses keeps the confusion matrix to four million rows.
const mostClasses = 2000

func (c *classes) Run(ctx context.Context, job *stage.Job) error {
	counts, names, err := c.count(ctx, job)
	if err != nil {
		return err
	}
	if err := job.Need(100*float64(len(names)*len(names)), fmt.Sprintf("a confusion matrix of %d classes", len(names))); err != nil {
		return err
	}
	var cells []confusion
	actual, claimed := make([]int, len(names)), make([]int, len(names))
	for i, truth := range names {
		for j, predicted := range names {
			n := counts[[2]string{truth, predicted}]
			cells, actual[i], claimed[j] = append(cells, confusion{truth, predicted, n}), actual[i]+n, claimed[j]+n
		}
	}

	metrics, class := make([]schemas.Metric, 2), make([]string, 2)
	var right, rows, present int
	var recalls float64
	for i, name := range names {
		hits := counts[[2]string{name, name}]
		recall := share(float64(hits), actual[i])
		metrics = append(metrics, schemas.Metric{Name: "precision", Value: share(float64(hits), claimed[i])},
			schemas.Metric{Name: "recall", Value: recall}, schemas.Metric{Name: "f1", Value: share(float64(2*hits), actual[i]+claimed[i])})
		class, right, rows = append(class, name, name, name), right+hits, rows+actual[i]
		if recall != nil {
			recalls, present = recalls+*recall, present+1
		}
	}
	if present == 1 {
		job.Warnf("every row has the same %s, so these scores say little", c.Truth)
	}
	metrics[0] = schemas.Metric{Name: "accuracy", Value: share(float64(right), rows)}
	metrics[1] = schemas.Metric{Name: "balanced_accuracy", Value: share(recalls, present)}
	overall := xslices.Map(class, func(name string) bool { return name == "" })
	return errors.Join(c.Metrics.Write(metrics, schemas.NewTable(schemas.NewColumnWithNulls("class", class, overall))),
		c.Confusion.Write(cells, nil))
}

func share(part float64, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(part / float64(whole))
}

// count tallies the pairs of a true and a predicted class, and lists the classes in order.
func (c *classes) count(ctx context.Context, job *stage.Job) (counts map[[2]string]int, names []string, _ error) {
	counts = map[[2]string]int{}
	seen, unlabelled := map[string]bool{}, 0
	for batch, err := range c.Table.Batches(ctx) {
		if err != nil {
			return nil, nil, err
		}
		truth, truthErr := batch.Others.Column(c.Truth)
		predicted, predictedErr := batch.Others.Column(c.Predicted)
		if err := cmp.Or(truthErr, predictedErr); err != nil {
			return nil, nil, fmt.Errorf("%w; set truth and predicted", err)
		}
		for row := range batch.Rows {
			pair := [2]string{classAt(truth, row), classAt(predicted, row)}
			switch {
			case pair[0] == "":
				unlabelled++
				continue
			case pair[1] == "":
				return nil, nil, fmt.Errorf("%s has no prediction in the column %q; fill it in or leave the row out",
					batch.Describe(row), c.Predicted)
			}
			counts[pair]++
			seen[pair[0]], seen[pair[1]] = true, true
			if len(seen) > mostClasses {
				return nil, nil, fmt.Errorf("there are more than %d classes; do %q and %q hold classes, and not scores?",
					mostClasses, c.Truth, c.Predicted)
			}
		}
	}
	if unlabelled > 0 {
		job.Warnf("%d rows have no %s, and are left out", unlabelled, c.Truth)
	}
	return counts, slices.SortedFunc(maps.Keys(seen), numbersFirst), nil
}

func classAt(column schemas.Column, row int) string {
	if text := column.Canonical(row); text != "NaN" || schemas.Holds[string](column) {
		return text
	}
	return ""
}

// numbersFirst puts 9 before 10, and both before words.
func numbersFirst(a, b string) int {
	x, aErr := strconv.ParseFloat(a, 64)
	y, bErr := strconv.ParseFloat(b, 64)
	switch {
	case aErr == nil && bErr == nil:
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
	case aErr == nil:
		return -1
	case bErr == nil:
		return 1
	}
	return cmp.Compare(a, b)
}
