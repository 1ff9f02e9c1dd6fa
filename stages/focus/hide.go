package focus

import (
	"context"
	"fmt"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/samples"
	"github.com/fovea-dag/fovea/stages/internal/vector"
)

var hideKind = stage.Define[hide]("focus.hide", "Keeps the scores of some foci in each code, and makes the rest NaN, for unseen.")

type hide struct {
	Foci   stage.In[schemas.Focus]     `port:"foci" doc:"From focus.fit."`
	Codes  stage.In[schemas.Features]  `port:"codes,each" doc:"From focus.apply."`
	Hidden stage.Out[schemas.Features] `port:"hidden" doc:"The same rows, partly seen."`
	Keep   []string                    `param:"keep" doc:"The foci that stay seen."`
}

func (d *hide) Run(ctx context.Context, job *stage.Job) error {
	h, err := readHierarchy(ctx, &d.Foci)
	if err != nil {
		return err
	}
	names := xslices.Map(h.foci, func(f focus) string { return f.Name })
	var kept []focus
	for _, name := range d.Keep {
		i := nfc.Index(names, name)
		if i < 0 {
			return fmt.Errorf("there is no focus %q%s", name, suggest.HintOrList(name, names))
		}
		kept = append(kept, h.foci[i])
	}
	return samples.Map(ctx, job, &d.Codes, &d.Hidden, vector.Partial, h.codeLength, func(whole []float64) []float64 {
		code := vector.Unseen(h.codeLength)
		for _, f := range kept {
			copy(f.scores(code), f.scores(whole))
		}
		return code
	})
}
