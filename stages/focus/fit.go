package focus

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/pca"
	"github.com/fovea-dag/fovea/stages/internal/samples"
	"github.com/fovea-dag/fovea/stages/internal/vector"
)

var fitKind = stage.Define[fit]("focus.fit", "Finds the principal components of each focus, a set of a vector's parts. "+
	"Every focus keeps as many components, so a wider one is seen at a lower resolution.")

type fit struct {
	Parts      stage.In[schemas.Block]    `port:"parts" doc:"How a vector is cut into parts, as from warp.fit."`
	Features   stage.In[schemas.Features] `port:"features" doc:"The vectors to fit."`
	Model      stage.Out[schemas.Focus]   `port:"foci,default" doc:"A row for each focus."`
	Metrics    stage.Out[schemas.Metric]  `port:"metrics" doc:"variance_kept for each focus; rms_error for each resolution, and rms_error_of_mean. Labelled by focus and resolution."`
	Foci       []declared                 `param:"foci" doc:"The foci, in the order that their scores take in a code."`
	Components int                        `param:"components" default:"20" min:"1" doc:"How many each focus keeps."`
}

type declared struct {
	Name       string   `param:"name" doc:"The focus's name."`
	Parts      []string `param:"parts" doc:"The parts that it sees."`
	Resolution string   `param:"resolution" default:"high" doc:"Foci of one resolution are pasted together to rebuild a vector."`
}

func (f *fit) Check() error {
	if len(f.Foci) == 0 {
		return errors.New("foci is empty")
	}
	for i, d := range f.Foci {
		if len(d.Parts) == 0 || len(xslices.Groups(d.Parts)) != len(d.Parts) {
			return fmt.Errorf("focus %q needs one or more parts, each named once", d.Name)
		}
		if slices.ContainsFunc(f.Foci[:i], func(other declared) bool { return other.Name == d.Name }) {
			return fmt.Errorf("two foci are named %q", d.Name)
		}
	}
	return nil
}

func (f *fit) Run(ctx context.Context, job *stage.Job) error {
	parts, err := f.Parts.Read(ctx)
	if err != nil {
		return err
	}
	all, err := samples.WithoutImages(ctx, &f.Features)
	if err != nil {
		return err
	}
	if len(all.Rows) <= f.Components {
		return fmt.Errorf(
			"too few rows: %d components need at least %d images or other rows to fit, and there are %d; add more, or lower components",
			f.Components, f.Components+1, len(all.Rows))
	}
	length := 0
	for _, part := range parts.Rows {
		length += part.Size
	}
	vectors, err := samples.Vectors(all, vector.Whole, length)
	if err != nil {
		return err
	}
	rows := make([]schemas.Focus, len(f.Foci))
	err = job.Parallel(ctx, len(rows), func(k int) (err error) {
		rows[k], err = f.fitOne(f.Foci[k], parts.Rows, vectors)
		if err != nil {
			return fmt.Errorf("focus %q: %w", f.Foci[k].Name, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	h, err := newHierarchy(rows)
	if err != nil {
		return err
	}
	return errors.Join(f.Model.Write(rows, nil), f.Metrics.WriteTable(measure(h, vectors)))
}

func (f *fit) fitOne(d declared, parts []schemas.Block, vectors [][]float64) (schemas.Focus, error) {
	row := schemas.Focus{Name: d.Name, Resolution: d.Resolution, Length: len(vectors[0])}
	names := make([]string, len(parts))
	starts := make([]int, len(parts)+1)
	for i, part := range parts {
		names[i], starts[i+1] = part.Name, starts[i]+part.Size
	}
	for _, name := range d.Parts {
		i := nfc.Index(names, name)
		if i < 0 {
			return row, fmt.Errorf("there is no part %q%s", name, suggest.HintOrList(name, names))
		}
		for index := starts[i]; index < starts[i+1]; index++ {
			row.Indices = append(row.Indices, index)
		}
	}
	seen := xslices.Map(vectors, func(x []float64) []float64 { return xslices.Pick(x, row.Indices) })
	model, err := pca.Fit(seen, f.Components)
	if err != nil {
		return row, err
	}
	if len(model.Axes) < f.Components {
		return row, fmt.Errorf(
			"its %d features vary in only %d directions over %d rows, and components is %d; lower it, or add rows that differ",
			len(row.Indices), len(model.Axes), len(seen), f.Components)
	}
	row.PCA = samples.EncodePCA(model)
	return row, nil
}

func measure(h *hierarchy, vectors [][]float64) *schemas.Table {
	type measured struct {
		Focus      string `col:"focus"`
		Resolution string `col:"resolution"`
		schemas.Metric
	}
	var rows []measured
	add := func(focus, resolution, metric string, value float64) {
		rows = append(rows, measured{focus, resolution, schemas.Metric{Name: metric, Value: &value}})
	}
	// What a focus leaves out of its rows is the variance that it does not keep.
	n := float64(len(vectors))
	lost, features := map[string]float64{}, map[string]float64{}
	for _, f := range h.foci {
		kept := num.Sum(f.Variances)
		add(f.Name, f.Resolution, "variance_kept", kept/f.Total)
		lost[f.Resolution] += max(f.Total-kept, 0) * (n - 1) / n
		features[f.Resolution] += float64(len(f.Indices))
	}
	for _, resolution := range h.resolutions {
		add("", resolution, "rms_error", math.Sqrt(lost[resolution]/features[resolution]))
	}
	mean, total := pca.Mean(vectors), 0.0
	for _, x := range vectors {
		for j, v := range x {
			total += float64((v - mean[j]) * (v - mean[j]))
		}
	}
	add("", "", "rms_error_of_mean", math.Sqrt(total/n/float64(h.length)))
	return schemas.Encode(rows)
}
