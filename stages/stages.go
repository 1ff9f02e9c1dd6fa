// Package stages holds the built-in kinds and studies.
package stages

import (
	"embed"
	"io/fs"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/stages/cluster"
	"github.com/fovea-dag/fovea/stages/crop"
	"github.com/fovea-dag/fovea/stages/dataset"
	"github.com/fovea-dag/fovea/stages/dedupe"
	"github.com/fovea-dag/fovea/stages/embedding"
	"github.com/fovea-dag/fovea/stages/evaluate"
	"github.com/fovea-dag/fovea/stages/features"
	"github.com/fovea-dag/fovea/stages/fetch"
	"github.com/fovea-dag/fovea/stages/figure"
	"github.com/fovea-dag/fovea/stages/filter"
	"github.com/fovea-dag/fovea/stages/focus"
	"github.com/fovea-dag/fovea/stages/fractal"
	"github.com/fovea-dag/fovea/stages/lda"
	"github.com/fovea-dag/fovea/stages/ldr"
	"github.com/fovea-dag/fovea/stages/mesh"
	"github.com/fovea-dag/fovea/stages/multilinear"
	"github.com/fovea-dag/fovea/stages/network"
	"github.com/fovea-dag/fovea/stages/pca"
	"github.com/fovea-dag/fovea/stages/photo"
	"github.com/fovea-dag/fovea/stages/scale"
	"github.com/fovea-dag/fovea/stages/table"
	"github.com/fovea-dag/fovea/stages/warp"
)

// The source of the kinds, from which their identities are computed. A test
// checks that it holds every file that they are built from.
//
//go:embed *.go */*.go internal/*/*.go internal/*/*.s
var source embed.FS

//go:embed all:studies
var studies embed.FS

func init() { stage.EmbedSource("github.com/fovea-dag/fovea/stages", source) }

// Kinds lists the built-in kinds.
func Kinds() []stage.Kind {
	return slices.Concat(
		crop.Kinds(),
		dedupe.Kinds(),
		dataset.Kinds(),
		filter.Kinds(),
		fractal.Kinds(),
		mesh.Kinds(),
		fetch.Kinds(),
		figure.Kinds(),
		scale.Kinds(),
		network.Kinds(),
		embedding.Kinds(),
		evaluate.Kinds(),
		ldr.Kinds(),
		features.Kinds(),
		pca.Kinds(), lda.Kinds(),
		cluster.Kinds(),
		multilinear.Kinds(),
		focus.Kinds(),
		warp.Kinds(),
		photo.Kinds(),
		table.Kinds(),
	)
}

// Studies holds the built-in pipeline files: NAME.yaml is used as study.NAME.
func Studies() fs.FS {
	files, _ := fs.Sub(studies, "studies") // fails only for an invalid name
	return files
}
