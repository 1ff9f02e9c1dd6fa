package mesh

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/render"
)

var renderKind = stage.Define[renderer]("mesh.render", "Draws each mesh from several sides, with a z-buffer and semi-glossy shading. "+
	"One orthographic camera serves all, centred on the mean of their bounding boxes. "+
	"A point of colour c (white if it has none) and normal n is drawn as c·(ambient + diffuse·n·l) + specular·(n·h)^shininess, "+
	"where l points at the light and h halfway between it and the viewer.")

type renderer struct {
	Meshes stage.In[schemas.Mesh]             `port:"meshes,through" doc:"Any meshes."`
	Images stage.Out[schemas.LandmarkedImage] `port:"images" doc:"For each mesh, a uint8 image for each yaw, numbered from 0 as exemplar. With several, the number is added to id. Landmarks are given even where hidden."`

	Yaw   []float64 `param:"yaw" default:"[0]" min:"-360" max:"360" doc:"The views: degrees that the mesh is turned towards the right of the picture."`
	Pitch float64   `param:"pitch" default:"0" min:"-180" max:"180" doc:"Degrees that the mesh is tipped back."`
	Up    string    `param:"up" default:"y" oneof:"x y z -x -y -z" doc:"The meshes' axis that points up."`
	Front string    `param:"front" default:"z" oneof:"x y z -x -y -z" doc:"The meshes' axis that points at the viewer at yaw 0."`
	Span  float64   `param:"span" default:"1.2" min:"0.01" max:"100" doc:"The side of the picture, as a multiple of the longer side of the mean bounding box as seen from the front."`

	Size       int       `param:"size" default:"400" min:"1" max:"8192" doc:"Pixels along each side."`
	Antialias  int       `param:"antialias" default:"1" min:"1" max:"8" doc:"Samples along each side of a pixel."`
	Colour     bool      `param:"colour" default:"false" doc:"Draw in colour, instead of grey."`
	Background float64   `param:"background" default:"0" min:"0" max:"1" doc:"From black to white."`
	Light      []float64 `param:"light" default:"[0, 0, 1]" min:"-1000" max:"1000" doc:"The direction of the light: [right, up, towards the viewer]."`
	Ambient    float64   `param:"ambient" default:"0.1" min:"0" max:"100" doc:"Light that falls everywhere."`
	Diffuse    float64   `param:"diffuse" default:"0.7" min:"0" max:"100" doc:"The strength of matt reflection."`
	Specular   float64   `param:"specular" default:"0.2" min:"0" max:"100" doc:"The strength of highlights."`
	Shininess  int       `param:"shininess" default:"20" min:"1" max:"10000" doc:"Higher makes highlights smaller."`
}

var directions = map[string]r3.Vec{"x": {X: 1}, "y": {Y: 1}, "z": {Z: 1}, "-x": {X: -1}, "-y": {Y: -1}, "-z": {Z: -1}}

func (r *renderer) Check() error {
	if r3.Dot(directions[r.Up], directions[r.Front]) != 0 {
		return fmt.Errorf("up is %s and front is %s; they must be different axes", r.Up, r.Front)
	}
	if len(r.Yaw) == 0 {
		return errors.New("yaw needs at least one view")
	}
	_, err := lightFrom(r.Light)
	return err
}

func (r *renderer) Run(ctx context.Context, job *stage.Job) error {
	piece, err := atOnce(job, r.Size, r.Antialias)
	if err != nil {
		return err
	}
	camera, count, err := r.aim(ctx)
	if err != nil {
		return err
	}
	light, _ := lightFrom(r.Light) // checked by Check
	style := render.Style{
		Ambient: r.Ambient, Diffuse: r.Diffuse, Specular: r.Specular, Shininess: r.Shininess,
		Light: light, Background: r.Background, Samples: r.Antialias, Colour: r.Colour,
	}
	views := len(r.Yaw)
	for batch, err := range r.Meshes.Batches(ctx) {
		if err != nil {
			return err
		}
		if count == 0 {
			return r.write(nil, batch.Others, 0, 0)
		}
		for i, row := range batch.Rows {
			m := decode(row)
			normals := m.Normals()
			for from := 0; from < views; from += piece {
				images := make([]schemas.LandmarkedImage, min(piece, views-from))
				err := job.Parallel(ctx, len(images), func(k int) error {
					turned := camera
					turned.Axes = camera.Turned(r.Yaw[from+k], r.Pitch, 0)
					images[k] = draw(m, normals, turned, style)
					return nil
				})
				if err == nil {
					err = r.write(images, batch.Others, i, from)
				}
				if err != nil {
					return err
				}
				job.Progress((batch.First+i)*views+from+len(images), count*views)
			}
		}
	}
	return nil
}

// aim reads the meshes once, to find the camera and count them.
func (r *renderer) aim(ctx context.Context) (camera render.Camera, count int, err error) {
	camera = render.Camera{Axes: render.Facing(directions[r.Up], directions[r.Front]), Size: r.Size}
	var centres, sizes r3.Vec
	for batch, err := range r.Meshes.Batches(ctx) {
		if err != nil {
			return camera, 0, err
		}
		for _, row := range batch.Rows {
			box := decode(row).Bounds()
			centres = r3.Add(centres, box.Center())
			sizes = r3.Add(sizes, box.Size())
			count++
		}
	}
	if count == 0 {
		return camera, 0, nil
	}
	seen := camera.Of(sizes)
	camera.Centre = r3.Scale(1/float64(count), centres)
	camera.Span = r.Span * max(seen.X, -seen.X, seen.Y, -seen.Y) / float64(count)
	if camera.Span == 0 {
		return camera, 0, errors.New("the meshes have no width or height")
	}
	return camera, count, nil
}

// write labels the views, from the one numbered first, of one row of meshes.
func (r *renderer) write(images []schemas.LandmarkedImage, meshes *schemas.Table, row, first int) error {
	labels, err := meshes.Take(slices.Repeat([]int{row}, len(images)))
	if err != nil {
		return err
	}
	exemplars := xslices.Generate(len(images), func(k int) int { return first + k })
	if id, err := meshes.Column("id"); err == nil && len(r.Yaw) > 1 {
		ids := xslices.Map(exemplars, func(view int) string { return fmt.Sprintf("%s-%d", id.Text(row), view) })
		labels = labels.With(schemas.NewColumn("id", ids))
	}
	return r.Images.Write(images,
		labels.With(schemas.NewColumn("exemplar", exemplars), schemas.NewColumn("yaw", r.Yaw[first:first+len(images)])))
}
