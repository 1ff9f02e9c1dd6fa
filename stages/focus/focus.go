// Package focus holds the kinds that describe a vector through foci of attention:
// sets of its parts, each reduced to the same number of principal components.
package focus

import (
	"context"
	"errors"
	"fmt"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/pca"
	"github.com/fovea-dag/fovea/stages/internal/samples"
	"github.com/fovea-dag/fovea/stages/internal/vector"
)

// Kinds lists the family.
func Kinds() []stage.Kind { return []stage.Kind{fitKind, applyKind, invertKind, hideKind} }

// A hierarchy turns vectors of one length into codes, and back.
type hierarchy struct {
	foci               []focus
	resolutions        []string
	length, codeLength int
}

type focus struct {
	schemas.Focus
	model  *pca.Model
	offset int // of its scores in a code
}

func (f focus) scores(code []float64) []float64 { return code[f.offset:][:len(f.Variances)] }

func newHierarchy(rows []schemas.Focus) (*hierarchy, error) {
	if len(rows) == 0 {
		return nil, errors.New("input foci has no rows")
	}
	h := &hierarchy{length: rows[0].Length}
	for _, row := range rows {
		if row.Length != h.length {
			return nil, fmt.Errorf("foci %q and %q are of different vectors; take all foci from one focus.fit", rows[0].Name, row.Name)
		}
		h.foci = append(h.foci, focus{row, samples.DecodePCA(row.PCA), h.codeLength})
		h.codeLength += len(row.Variances)
		if !nfc.Contains(h.resolutions, row.Resolution) {
			h.resolutions = append(h.resolutions, row.Resolution)
		}
	}
	return h, nil
}

func readHierarchy(ctx context.Context, in *stage.In[schemas.Focus]) (*hierarchy, error) {
	all, err := in.Read(ctx)
	if err != nil {
		return nil, err
	}
	return newHierarchy(all.Rows)
}

func (h *hierarchy) encode(x []float64) []float64 {
	code := vector.Unseen(h.codeLength)
	for _, f := range h.foci {
		if seen := xslices.Pick(x, f.Indices); num.Finite(seen) {
			copy(f.scores(code), f.model.Project(seen))
		}
	}
	return code
}

// decode pastes together what the foci of one resolution show. A change leaves out their means.
func (h *hierarchy) decode(code []float64, resolution string, change bool) []float64 {
	x := vector.Unseen(h.length)
	for _, f := range h.foci {
		if !nfc.Equal(f.Resolution, resolution) || !num.Finite(f.scores(code)) {
			continue
		}
		model := *f.model
		if change {
			model.Mean = make([]float64, len(f.Indices))
		}
		for i, value := range model.Reconstruct(f.scores(code)) {
			x[f.Indices[i]] = value
		}
	}
	return x
}
