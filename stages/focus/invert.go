package focus

import (
	"context"
	"fmt"
	"slices"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/vector"
)

var invertKind = stage.Define[invert]("focus.invert",
	"Rebuilds vectors from codes, once for each resolution. A feature that no seen focus of the resolution covers is NaN.")

type invert struct {
	Foci        stage.In[schemas.Focus]     `port:"foci" doc:"From focus.fit."`
	Codes       stage.In[schemas.Features]  `port:"codes,each" doc:"Codes, as from focus.apply or a model of them."`
	Features    stage.Out[schemas.Features] `port:"features" doc:"Each row once for each resolution, which is in the column resolution."`
	Resolutions []string                    `param:"resolutions" default:"[]" doc:"Which to rebuild at. Empty is all of them."`
	Change      bool                        `param:"change" default:"false" doc:"Leave out the mean, to show what a code adds to it."`
}

func (v *invert) Run(ctx context.Context, job *stage.Job) error {
	h, err := readHierarchy(ctx, &v.Foci)
	if err != nil {
		return err
	}
	if err := job.Need(1024*float64(h.length), "the foci's vectors"); err != nil {
		return err
	}
	resolutions := v.Resolutions
	for _, name := range resolutions {
		if !nfc.Contains(h.resolutions, name) {
			return fmt.Errorf("no focus has the resolution %q%s", name, suggest.HintOrList(name, h.resolutions))
		}
	}
	if len(resolutions) == 0 {
		resolutions = h.resolutions
	}
	for batch, err := range v.Codes.Batches(ctx) {
		if err != nil {
			return err
		}
		// Writing no rows first gives an empty table its columns.
		if err := v.Features.Write(nil, batch.Others.Slice(0, 0).With(schemas.NewColumn[string]("resolution", nil))); err != nil {
			return err
		}
		for i, code := range batch.Rows {
			if err := vector.Partial(code.Vector, h.codeLength); err != nil {
				return fmt.Errorf("%s: %w", batch.Describe(i), err)
			}
			rows := make([]schemas.Features, len(resolutions))
			for k, resolution := range resolutions {
				rows[k].Vector = h.decode(code.Vector, resolution, v.Change)
			}
			others, err := batch.Others.Take(slices.Repeat([]int{i}, len(rows)))
			if err != nil {
				return err
			}
			if err := v.Features.Write(rows, others.With(schemas.NewColumn("resolution", resolutions))); err != nil {
				return err
			}
		}
	}
	return nil
}
