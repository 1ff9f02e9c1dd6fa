package meshfile

import (
	"encoding/binary"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/fovea-dag/fovea/stages/internal/mesh"
)

// tent has a quad, a triangle, and a last vertex that no face uses.
var tent = &mesh.Mesh{
	Vertices:  []r3.Vec{{}, {X: 1.5}, {X: 1.5, Y: 2}, {Y: 2}, {Z: -3}, {X: 9}},
	Triangles: [][3]uint32{{0, 1, 2}, {0, 2, 3}, {4, 1, 0}},
}

const (
	tentVertices = "v 0 0 0\nv 1.5 0 0\nv 1.5 2 0\nv 0 2 0\nv 0 0 -3\nv 9 0 0\n"
	tentFaces    = "f 1 2 3 4\nf 5 2 1\n"
	tentOBJ      = tentVertices + tentFaces
	tentPLY      = `ply
format ascii 1.0
comment a tent
element vertex 6
property float x
property float y
property float z
element face 2
property list uchar int vertex_indices
end_header
0 0 0
1.5 0 0
1.5 2 0
0 2 0
0 0 -3
9 0 0
4 0 1 2 3
3 4 1 0
`
)

func obj(data []byte) (*mesh.Mesh, error) { return OBJ(data, nil, nil) }

func respelled(text string) map[string]string {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	return map[string]string{
		"clean": text, "BOM": "\ufeff" + text, "UTF-16": utf16,
		"capitals": strings.ToUpper(text), "no last newline": strings.TrimSpace(text),
		"CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "CR": strings.ReplaceAll(text, "\n", "\r"),
		"blank lines": strings.ReplaceAll(text, "\n", " \n\n"),
		"tabs":        strings.ReplaceAll(text, " ", "\t "), "decimal commas": strings.ReplaceAll(text, "1.5", "1,5"),
		"exponents": strings.ReplaceAll(text, "1.5", "+15E-1"),
	}
}

// binaryTent puts properties and elements that are not wanted among those that are.
func binaryTent(order binary.ByteOrder, format string) string {
	file := []byte("ply\r\nformat " + format + " 1.0\r\nelement camera 1\r\nproperty short zoom\r\n" +
		"element vertex 6\r\nproperty char z\r\nproperty double x\r\nproperty float quality\r\nproperty ushort y\r\n" +
		"element face 2\r\nproperty list uchar float texcoord\r\nproperty list int uint vertex_index\r\nend_header\r\n")
	add := func(values ...any) {
		for _, v := range values {
			file, _ = binary.Append(file, order, v)
		}
	}
	add(int16(0x0a0a))
	for _, v := range tent.Vertices {
		add(int8(v.Z), v.X, float32(7), uint16(v.Y))
	}
	add(uint8(2), []float32{0.1, 0.2}, int32(4), []uint32{0, 1, 2, 3}, uint8(0), int32(3), []uint32{4, 1, 0})
	return string(file)
}

func TestEverySpellingGivesTheSameMesh(t *testing.T) {
	objs, plys := respelled(tentOBJ), respelled(tentPLY)
	objs["texture seams"] = tentVertices + "vt 0 0\nvt 1 1\nvt 0 1\nvn 0 0 1\nf 1/1 2/2 3/3 4/1\nf 5/1/1 2//1 1/3/1\n"
	objs["counted back"] = tentVertices + "f -6 -5 -4 -3\nf -2 -5 -6\n"
	objs["faces first"] = tentFaces + tentVertices
	objs["continued"] = tentVertices + "f 1 2 \\\n3\\\n 4\nf 5 2 1\n"
	objs["comments"] = "# t\xe9nt in C:\\\nmtllib a.mtl\no tent\ns off\nl 1 6\n" +
		strings.ReplaceAll(tentVertices, "\n", " 1.0 # w\n") + "f 1 2 3 4#quad\nf 5 2 1"
	plys["little-endian"] = binaryTent(binary.LittleEndian, "binary_little_endian")
	plys["big-endian"] = binaryTent(binary.BigEndian, "binary_big_endian")
	plys["our own"] = string(EncodePLY(tent))
	for name, text := range objs {
		if got, err := obj([]byte(text)); !reflect.DeepEqual(got, tent) {
			t.Errorf("OBJ, %s: %v, %v", name, got, err)
		}
	}
	for name, text := range plys {
		if got, err := PLY([]byte(text)); !reflect.DeepEqual(got, tent) {
			t.Errorf("PLY, %s: %v, %v", name, got, err)
		}
	}
}

func TestColours(t *testing.T) {
	ply := func(kind, values string) string {
		return strings.ReplaceAll("ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"+
			"property T red\nproperty T green\nproperty T blue\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n",
			"T", kind) + values + "3 0 1 2\n"
	}
	want := []byte{255, 0, 51, 255, 255, 255, 0, 0, 0}
	for _, text := range []string{
		"v 0 0 0 1 0 0.2\nv 1 0 0\nv 0 1 0 0 0 0\nf 1 2 3",
		"v 0 0 0 255 0 51\nv 1 0 0\nv 0 1 0 0 0 0\nf 1 2 3",
		ply("uchar", "0 0 0 255 0 51\n1 0 0 255 255 255\n0 1 0 0 0 0\n"),
		ply("float", "0 0 0 1 0 0.2\n1 0 0 1 1 1\n0 1 0 0 0 0\n"),
		ply("float", "0 0 0 1.02 -0.01 0.2\n1 0 0 1 1 1\n0 1 0 0 0 0\n"),
		ply("float", "0 0 0 255 0 51\n1 0 0 255 255 255\n0 1 0 0 0 0\n"),
		ply("double", "0 0 0 255.0 0.0 50.9\n1 0 0 255 255 255\n0 1 0 0.4 0 0\n"),
		ply("ushort", "0 0 0 255 0 51\n1 0 0 255 255 255\n0 1 0 0 0 0\n"),
		ply("ushort", "0 0 0 65535 0 13107\n1 0 0 65535 65535 65535\n0 1 0 0 0 0\n"),
		string(EncodePLY(&mesh.Mesh{Vertices: tent.Vertices[:3], Triangles: tent.Triangles[:1], Colours: want})),
	} {
		read := obj
		if strings.HasPrefix(text, "ply") {
			read = PLY
		}
		if got, err := read([]byte(text)); err != nil || !slices.Equal(got.Colours, want) {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
}

func TestHidingKeepsVertices(t *testing.T) {
	for _, keyword := range []string{"o", "g", "g inner", "usemtl"} {
		hid := map[string]bool{}
		got, err := OBJ([]byte(tentVertices+keyword+" teeth\nf 6 2 1\n"+keyword+" skin\n"+tentFaces), []string{"teeth", "hat"}, hid)
		if !reflect.DeepEqual(got, tent) || !hid["teeth"] || hid["hat"] {
			t.Errorf("%s: %v, %v, hid %v", keyword, got, err, hid)
		}
	}
}

func TestHidingGoesByLettersNotBytes(t *testing.T) {
	got, err := OBJ([]byte(tentVertices+"o le\u0300vre\nf 6 2 1\no skin\n"+tentFaces), []string{"l\u00e8vre"}, map[string]bool{})
	if !reflect.DeepEqual(got, tent) {
		t.Errorf("%v, %v", got, err)
	}
}

func TestFaultsAreNamed(t *testing.T) {
	check := func(read func([]byte) (*mesh.Mesh, error), cases map[string]string) {
		for want, text := range cases {
			if _, err := read([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	}
	check(obj, map[string]string{
		"not a Wavefront OBJ":               "version https://git-lfs.github.com/spec/v1\n",
		"no faces":                          tentVertices,
		"line 9: a face uses vertex 7":      tentOBJ + "f 1 2 7",
		`line 9: the corner "0"`:            tentOBJ + "f 0 1 2",
		`line 9: the corner "-7"`:           tentOBJ + "f -7 1 2",
		"line 9: a face needs at least 3":   tentOBJ + "f 1 2",
		"line 2: a vertex is x y z":         "\r\nv 1,2,3",
		"line 1: the vertex (NaN, 0, 0) is": "v nan 0 0",
		"too large":                         "v 1e39 0 0",
		`"1.234,5" is not a number`:         "v 1.234,5 0 0",
	})
	swap := func(from, to string) string { return strings.Replace(tentPLY, from, to, 1) }
	whole := string(EncodePLY(tent))
	check(PLY, map[string]string{
		"not a PLY mesh":                   tentOBJ,
		`no line "end_header"`:             "ply\nformat ascii 1.0\n",
		"line 2: the format":               swap("ascii", "binary"),
		"line 5: the property":             swap("float x", "real x"),
		"line 4: \"-6\" is not a count":    swap("vertex 6", "vertex -6"),
		"lack one of the properties":       swap("float z", "float w"),
		"line 17: it has 5 values":         swap("vertex 6", "vertex 2000000000"),
		"line 18: a face uses vertex 6":    swap("3 4 1 0", "3 6 1 0"),
		"line 18: it has fewer values":     swap("3 4 1 0", "200 4 1 0"),
		"holds more than its header":       swap("face 2", "face 1"),
		"triangle strips":                  swap("face 2", "tristrips 2"),
		"face 2: the file ends before all": whole[:len(whole)-1],
	})
}

func fuzz(f *testing.F, read func([]byte) (*mesh.Mesh, error), seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := read(data)
		if err != nil {
			return
		}
		// Reading back checks every index and coordinate.
		back, err := PLY(EncodePLY(m))
		if err != nil || len(back.Vertices) != len(m.Vertices) ||
			!slices.Equal(back.Triangles, m.Triangles) || !slices.Equal(back.Colours, m.Colours) {
			t.Fatalf("%v came back as %v, %v", m, back, err)
		}
	})
}

func FuzzOBJ(f *testing.F) { fuzz(f, obj, tentOBJ, "v 0 0 0 1 1 1 # a\ng b\nf -1/2 1//3 \\\n1") }
func FuzzPLY(f *testing.F) { fuzz(f, PLY, tentPLY, binaryTent(binary.BigEndian, "binary_big_endian")) }
