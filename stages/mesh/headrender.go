package mesh

import (
	"context"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/head"
	"github.com/fovea-dag/fovea/stages/internal/render"
)

var headRenderKind = stage.Define[headRender]("head.render", "Draws portraits of synthetic heads, with the common 68 landmarks. "+
	"It is head.mesh and mesh.render with a fixed camera and soft light, and stores no meshes.")

type headRender struct {
	Traits stage.In[schemas.Any]              `port:"traits,each" doc:"From head.sample, or any table with some of its columns. A trait that is left out is average; yaw, pitch and roll turn the head, in degrees."`
	Images stage.Out[schemas.LandmarkedImage] `port:"images" doc:"The same rows, with a uint8 image in place of the traits. Landmarks are given even where hidden."`

	Span       float64   `param:"span" default:"320" min:"10" max:"10000" doc:"The side of the picture, in millimetres. The default holds the whole head, and 220 the face."`
	Size       int       `param:"size" default:"256" min:"1" max:"8192" doc:"Pixels along each side."`
	Antialias  int       `param:"antialias" default:"2" min:"1" max:"8" doc:"Samples along each side of a pixel."`
	Colour     bool      `param:"colour" default:"true" doc:"Draw in colour, instead of grey."`
	Background float64   `param:"background" default:"0.85" min:"0" max:"1" doc:"From black to white."`
	Light      []float64 `param:"light" default:"[-0.3, 0.4, 1]" min:"-1000" max:"1000" doc:"The direction of the light: [right, up, towards the viewer]."`
	Detail     float64   `param:"detail" default:"1" min:"0.5" max:"4" doc:"The fineness of the mesh. Raise it above size 300."`
	Hair       bool      `param:"hair" default:"true" doc:"Whether hair grows on the scalp."`
}

func (h *headRender) Check() error {
	_, err := lightFrom(h.Light)
	return err
}

func (h *headRender) Run(ctx context.Context, job *stage.Job) error {
	piece, err := atOnce(job, h.Size, h.Antialias)
	if err != nil {
		return err
	}
	light, _ := lightFrom(h.Light) // checked by Check
	style := render.Style{
		Ambient:    0.44,
		Diffuse:    0.6,
		Specular:   0.07,
		Shininess:  24,
		Light:      light,
		Background: h.Background,
		Samples:    h.Antialias,
		Colour:     h.Colour,
	}
	model := head.New(h.Detail)
	return eachPerson(ctx, job, &h.Traits, &h.Images, piece, func(p *person) schemas.LandmarkedImage {
		m := model.Head(&p.traits, p.markings, h.Hair)
		camera := render.Camera{
			Axes:   render.Upright.Turned(p.pose[0], p.pose[1], p.pose[2]),
			Centre: r3.Vec{Y: -20, Z: -65},
			Span:   h.Span,
			Size:   h.Size,
		}
		return draw(m, m.Normals(), camera, style)
	})
}
