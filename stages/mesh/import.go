package mesh

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/fovea-dag/fovea/internal/litter"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/mesh"
	"github.com/fovea-dag/fovea/stages/internal/meshfile"
)

var importKind = stage.Define[importer]("mesh.import", "Reads OBJ and PLY meshes, of up to 1 GB each. "+
	"Vertices keep their number, order and colours; textures are not read. A polygon becomes a fan of triangles.")

type importer struct {
	Files     stage.InFiles           `port:"files" doc:"Files that end in .obj or .ply, in any letter case. Others are passed over."`
	Meshes    stage.Out[schemas.Mesh] `port:"meshes" doc:"One row a file, with its name as id, and its vertex_count and triangle_count."`
	Hide      []string                `param:"hide" default:"[]" doc:"Objects, groups or materials of an OBJ file whose faces are left out. Their vertices stay. The log lists names that no file has."`
	Landmarks []int                   `param:"landmarks" default:"[]" min:"0" doc:"The vertices that are landmarks, counted from 0."`
}

const maxFileBytes = 1e9

func (im *importer) Run(ctx context.Context, job *stage.Job) error {
	files, err := im.meshFiles(job)
	if err != nil {
		return err
	}
	sizes, err := xslices.TryMap(files, sizeOf)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	unused, read := slices.Clone(im.Hide), 0
	ids := schemas.NewTable(schemas.NewColumn("id", xslices.Map(files, idOf)))
	load := func(job *stage.Job, out *stage.Out[schemas.Mesh], from, to int) ([]stage.Skip, error) {
		hid := map[string]bool{}
		err := im.load(ctx, job, out, files[from:to], hid)
		mu.Lock()
		defer mu.Unlock()
		unused = slices.DeleteFunc(unused, func(name string) bool { return hid[name] })
		read += to - from
		return nil, err
	}
	_, err = stage.Import(ctx, job, &im.Meshes, files, ids, sizes, load)
	if err == nil && len(unused) > 0 && read == len(files) {
		job.Logf("no file has these parts to hide: %s", strings.Join(unused, ", "))
	}
	return err
}

func sizeOf(file stage.File) (int, error) {
	info, err := os.Stat(file.Path)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", file.Origin, err)
	}
	return int(info.Size()), nil
}

func (im *importer) load(ctx context.Context, job *stage.Job, out *stage.Out[schemas.Mesh], files []stage.File, hid map[string]bool) error {
	for i, file := range files {
		if err := ctx.Err(); err != nil {
			return err
		}
		m, err := im.read(job, file, hid)
		if inLine, ok := errors.AsType[*meshfile.LineError](err); ok {
			return fmt.Errorf("%s:%d: %w", file.Origin, inLine.Line, inLine.Err)
		} else if err != nil {
			return fmt.Errorf("%s: %w", file.Origin, err)
		}
		labels := schemas.NewTable(
			schemas.NewColumn("id", []string{idOf(file)}),
			schemas.NewColumn("vertex_count", []int{len(m.Vertices)}), schemas.NewColumn("triangle_count", []int{len(m.Triangles)}),
		)
		if err := out.Write([]schemas.Mesh{encode(m)}, labels); err != nil {
			return err
		}
		job.Progress(i+1, len(files))
	}
	return nil
}

func idOf(file stage.File) string      { return strings.TrimSuffix(file.Name, path.Ext(file.Name)) }
func extension(file stage.File) string { return strings.ToLower(path.Ext(file.Name)) }

func (im *importer) meshFiles(job *stage.Job) (files []stage.File, err error) {
	origins := map[string]string{}
	for _, file := range im.Files.Files {
		switch ext := extension(file); {
		case strings.HasPrefix(path.Base(file.Name), "._"): // macOS keeps a file's attributes in these
		case litter.Holds(file.Name):
		case slices.Contains([]string{".stl", ".off", ".fbx", ".glb", ".gltf", ".wrl", ".dae", ".3ds"}, ext):
			return nil, fmt.Errorf(`%s: only OBJ and PLY are read; convert it, or leave it out with "!*%s"`,
				file.Origin, path.Ext(file.Name))
		case ext != ".obj" && ext != ".ply":
			job.Logf("passed over %s", file.Name)
		case origins[idOf(file)] != "":
			return nil, fmt.Errorf("%s and %s would both have the id %q; rename one or leave it out",
				origins[idOf(file)], file.Origin, idOf(file))
		default:
			files = append(files, file)
			origins[idOf(file)] = file.Origin
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("none of the %d files ends in .obj or .ply", len(im.Files.Files))
	}
	return files, nil
}

func (im *importer) read(job *stage.Job, file stage.File, hid map[string]bool) (m *mesh.Mesh, err error) {
	info, err := os.Stat(file.Path)
	if err != nil {
		return nil, err
	}
	if info.Size() > maxFileBytes {
		return nil, fmt.Errorf("it has %d bytes, and the limit is 1 GB; simplify the mesh", info.Size())
	}
	if err := job.Need(10*float64(info.Size()), "reading it"); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(file.Path)
	if err != nil {
		return nil, err
	}
	if extension(file) == ".obj" {
		m, err = meshfile.OBJ(data, im.Hide, hid)
	} else {
		m, err = meshfile.PLY(data)
	}
	if err != nil {
		return nil, err
	}
	m.Landmarks = im.Landmarks
	if len(m.Landmarks) > 0 && slices.Max(m.Landmarks) >= len(m.Vertices) {
		return nil, fmt.Errorf("landmarks names vertex %d, and the vertices are 0 to %d", slices.Max(m.Landmarks), len(m.Vertices)-1)
	}
	return m, nil
}
