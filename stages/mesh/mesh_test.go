package mesh

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/mesh"
)

func run(t *testing.T, kind stage.Kind, with string, in stagetest.Ports) stagetest.Ports {
	t.Helper()
	out, err := stagetest.Run(t.Context(), t, kind, with, in)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func refuses(t *testing.T, want string, kind stage.Kind, with string, in stagetest.Ports) {
	t.Helper()
	if _, err := stagetest.Run(t.Context(), t, kind, with, in); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func rowsOf[R any](t *testing.T, path string) []R {
	t.Helper()
	rows, err := schemas.Decode[R](stagetest.Load(t, path))
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func column[V schemas.Value](t *testing.T, path, name string) []V {
	t.Helper()
	values, err := schemas.Values[V](stagetest.Load(t, path), name)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func folder(t *testing.T, files map[string]string) stagetest.Ports {
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return stagetest.Ports{"files": dir}
}

func saved(t *testing.T, meshes ...*mesh.Mesh) stagetest.Ports {
	var rows []schemas.Mesh
	for _, m := range meshes {
		rows = append(rows, encode(m))
	}
	return stagetest.Ports{"meshes": stagetest.Save(t, schemas.Encode(rows))}
}

// strip is a zigzag of 30 vertices, roughened by seed, and then moved.
func strip(seed int, move func(r3.Vec) r3.Vec) *mesh.Mesh {
	m, random := &mesh.Mesh{Landmarks: []int{3}, Colours: slices.Repeat([]byte{byte(100 + 10*seed)}, 90)}, num.NewRand(seed)
	for i := range uint32(30) {
		m.Vertices = append(m.Vertices, move(r3.Vec{X: float64(i%2) * 9, Y: float64(i) + random.Float(), Z: random.Float()}))
		if i >= 2 {
			m.Triangles = append(m.Triangles, [3]uint32{i - 2, i - 1 + i%2, i - i%2})
		}
	}
	return m
}

func still(p r3.Vec) r3.Vec { return p }

const triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"

func TestImportTakesMeshesFromAFolder(t *testing.T) {
	out := run(t, importKind, "{landmarks: [2]}", folder(t, map[string]string{
		"007.OBJ":  triangle,
		"b.v2.obj": triangle,
		"b.mtl":    "",
		"._b.obj":  "\x00",
	}))
	if ids := column[string](t, out["meshes"], "id"); !slices.Equal(ids, []string{"007", "b.v2"}) {
		t.Errorf("the ids are %q", ids)
	}
	refuses(t, "b.obj:5: a face uses vertex 4", importKind, "{}",
		folder(t, map[string]string{"a.obj": triangle, "b.obj": triangle + "f 1 2 4"}))
	refuses(t, "none of the 1 files", importKind, "{}", folder(t, map[string]string{"a.txt": triangle}))
	refuses(t, "only OBJ and PLY", importKind, "{}", folder(t, map[string]string{"a.obj": triangle, "b.STL": ""}))
	refuses(t, `both have the id "a"`, importKind, "{}", folder(t, map[string]string{"a.obj": triangle, "a.ply": ""}))
	refuses(t, "landmarks names vertex 3", importKind, "{landmarks: [3]}", folder(t, map[string]string{"a.obj": triangle}))
	huge := folder(t, map[string]string{"a.ply": ""})
	if err := os.Truncate(filepath.Join(huge["files"], "a.ply"), maxFileBytes+1); err != nil {
		t.Fatal(err)
	}
	refuses(t, "the limit is 1 GB", importKind, "{}", huge)
}

func TestImportKeepsTheVerticesOfRealScans(t *testing.T) {
	file := filepath.Join(testenv.Data(t, "ict-facekit"), "identity000.obj")
	out := run(t, importKind, "{}", stagetest.Ports{"files": file})
	if n := column[int](t, out["meshes"], "vertex_count"); n[0] != 26719 {
		t.Errorf("there are %d vertices", n[0])
	}
}

func TestExportedMeshesImportAsTheyWere(t *testing.T) {
	rows := []schemas.Mesh{encode(strip(1, still)), encode(strip(2, still))}
	table := schemas.Encode(rows).With(schemas.NewColumn("id", []string{"../z", "../z"}))
	files := run(t, exportKind, "{}", stagetest.Ports{"meshes": stagetest.Save(t, table)})
	if back := rowsOf[schemas.Mesh](t, run(t, importKind, "{landmarks: [3]}", files)["meshes"]); !reflect.DeepEqual(back, rows) {
		t.Error("the meshes changed")
	}
}

func TestGridIsLabelledAndEvenlySpaced(t *testing.T) {
	in := saved(t, strip(1, still), strip(2, still), strip(3, still))
	out := run(t, gridKind, "{}", in)["grid"]
	id, row := column[string](t, out, "id"), column[int](t, out, "row")
	col, pc1 := column[int](t, out, "col"), column[float64](t, out, "pc1")
	if len(id) != 18 || id[7] != "r1c1" || row[17] != 2 || col[17] != 5 ||
		!floats.EqualApprox(pc1[6:12], []float64{-2, -1.2, -0.4, 0.4, 1.2, 2}, 1e-15) {
		t.Errorf("the labels are %v, %v, %v, %v", id, row, col, pc1)
	}
	if mean := rowsOf[schemas.Mesh](t, out); mean[0].Colours[0] != 120 || mean[17].Colours[0] != 120 {
		t.Error("classes differ in colour")
	}
	blend := rowsOf[schemas.Mesh](t, run(t, gridKind, "{colours: blend}", in)["grid"])
	if blend[0].Colours[0] == 120 || int(blend[0].Colours[0])+int(blend[17].Colours[0]) != 240 {
		t.Error("opposite corners are not opposite in colour")
	}
}

func TestGridRefusesMeshesThatWouldMislead(t *testing.T) {
	a, b, shuffled, short := strip(1, still), strip(2, still), strip(3, still), strip(3, still)
	for i, triangle := range shuffled.Triangles {
		shuffled.Triangles[i] = [3]uint32{triangle[0] * 7 % 30, triangle[1] * 7 % 30, triangle[2] * 7 % 30}
	}
	short.Vertices, short.Colours, short.Triangles = short.Vertices[:9], nil, short.Triangles[:1]
	refuses(t, "at least 3 meshes, not 0", gridKind, "{}", saved(t))
	refuses(t, "row 1 and row 3 are not in correspondence: they have 30 and 9 vertices", gridKind, "{}", saved(t, a, b, short))
	refuses(t, "join different vertices", gridKind, "{}", saved(t, a, b, shuffled))
	refuses(t, "fewer than 2 directions", gridKind, "{}", saved(t, a, b, b))
	refuses(t, "fewer than 2 directions", gridKind, "{}", saved(t, a, a, a))

	astray := saved(t, a, b, strip(3, func(p r3.Vec) r3.Vec { return r3.Scale(10, r3.Vec{X: p.Y, Y: p.Z, Z: p.X}) }))
	refuses(t, "set pose to remove", gridKind, "{}", astray)
	run(t, gridKind, "{pose: keep}", astray)
	got := column[float64](t, run(t, gridKind, "{pose: remove}", astray)["spectrum"], "variance")
	want := column[float64](t, run(t, gridKind, "{pose: remove}", saved(t, a, b, strip(3, still)))["spectrum"], "variance")
	if !floats.EqualApprox(got, want, 1e-4) {
		t.Errorf("once aligned, the variances are %v, and should be %v", got, want)
	}
}

func TestRenderSharesOneCameraAndLabelsViews(t *testing.T) {
	square := func(half float64) schemas.Mesh {
		return encode(&mesh.Mesh{
			Vertices:  []r3.Vec{{X: -half, Y: -half}, {X: half, Y: -half}, {X: half, Y: half}, {X: -half, Y: half}},
			Triangles: [][3]uint32{{0, 1, 2}, {0, 2, 3}}, Landmarks: []int{2},
		})
	}
	table := schemas.Encode([]schemas.Mesh{square(1), square(3)}).With(schemas.NewColumn("id", []string{"a", "b"}))
	out := run(t, renderKind, "{yaw: [0, 60], span: 2, size: 16}", stagetest.Ports{"meshes": stagetest.Save(t, table)})["images"]
	ids, views := column[string](t, out, "id"), column[int](t, out, "exemplar")
	if !slices.Equal(ids, []string{"a-0", "a-1", "b-0", "b-1"}) || !slices.Equal(views, []int{0, 1, 0, 1}) {
		t.Errorf("the labels are %v and %v", ids, views)
	}
	// The mean side is 4, so a unit is 2 pixels. At 60 degrees a square is half as wide, and 0.1 + 0.7/2 as bright.
	for i, want := range []struct{ lit, level, x, y float64 }{{16, 255, 9.5, 5.5},
		{8, 115, 8.5, 5.5}, {144, 255, 13.5, 1.5}, {72, 115, 10.5, 1.5}} {
		image := rowsOf[schemas.LandmarkedImage](t, out)[i]
		if sum := num.Sum(image.Samples()); sum != want.lit*want.level || !floats.EqualApprox(image.XY, []float64{want.x, want.y}, 1e-9) {
			t.Errorf("image %d sums to %v with a landmark at %v, want %+v", i, sum, image.XY, want)
		}
	}
	if empty := run(t, renderKind, "{}", saved(t))["images"]; len(column[int](t, empty, "exemplar")) != 0 {
		t.Error("no meshes gave images")
	}
	refuses(t, "different axes", renderKind, "{up: z}", saved(t))
}

func TestAnotherUpAxisGivesTheSamePicture(t *testing.T) {
	want := run(t, renderKind, "{size: 40, yaw: [20]}", saved(t, strip(1, still)))
	got := run(t, renderKind, "{size: 40, yaw: [20], up: z, front: -y}", saved(t, strip(1, func(p r3.Vec) r3.Vec {
		return r3.Vec{X: p.X, Y: -p.Z, Z: p.Y}
	})))
	if !reflect.DeepEqual(rowsOf[schemas.Image](t, got["images"]), rowsOf[schemas.Image](t, want["images"])) {
		t.Error("the pictures differ")
	}
}
