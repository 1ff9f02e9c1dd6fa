package mesh

import (
	"context"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/head"
)

var headMeshKind = stage.Define[headMesh]("head.mesh",
	"Builds synthetic heads from their traits, as coloured meshes in correspondence with the common 68 landmarks. "+
		"They are in millimetres from the point between the pupils, with y up and z to the front.")

type headMesh struct {
	Traits stage.In[schemas.Any]   `port:"traits,each" doc:"From head.sample, or any table with some of its columns. A trait that is left out is average."`
	Meshes stage.Out[schemas.Mesh] `port:"meshes" doc:"The same rows, with a mesh in place of the traits."`
	Detail float64                 `param:"detail" default:"1" min:"0.5" max:"4" doc:"The fineness of the mesh; its size grows as the square."`
	Hair   bool                    `param:"hair" default:"true" doc:"Whether hair grows on the scalp."`
}

func (h *headMesh) Run(ctx context.Context, job *stage.Job) error {
	model := head.New(h.Detail)
	return eachPerson(ctx, job, &h.Traits, &h.Meshes, 8, func(p *person) schemas.Mesh {
		return encode(model.Head(&p.traits, p.markings, h.Hair))
	})
}
