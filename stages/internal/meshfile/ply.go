package meshfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/stages/internal/mesh"
)

type plyReader struct {
	*plyHeader
	lines
	mesh.Mesh
	vertexCount int
	colours     []float64
	colourType  scalar
	// record holds the values of each property of the current vertex or face.
	record  [][]float64
	corners []uint32
	taken   int // fields of the current line
}

var errCutShort = errors.New("the file ends before all that its header declares; it may be cut short")

// PLY reads a Stanford polygon file, ASCII or binary.
func PLY(data []byte) (*mesh.Mesh, error) {
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	r := plyReader{lines: lines{rest: text}}
	r.plyHeader, err = readHeader(&r.lines)
	if err != nil {
		return nil, err
	}
	for _, e := range r.elements {
		if e.name == "vertex" {
			r.vertexCount += e.count
		}
	}
	for _, e := range r.elements {
		if err := r.readElement(&e); err != nil {
			return nil, err
		}
	}
	switch {
	case strings.Trim(r.rest, " \t\r\n\x00") != "":
		return nil, errors.New("it holds more than its header declares; check the header's counts and properties")
	case len(r.Vertices) == 0:
		return nil, errors.New("it has no vertices")
	case len(r.Triangles) == 0:
		return nil, errNoFaces
	case len(r.colours) == 3*len(r.Vertices):
		r.Colours = toBytes(r.colours, r.white())
	}
	return &r.Mesh, nil
}

func (r *plyReader) readElement(e *element) error {
	keep, err := r.recordHandler(e)
	if err != nil {
		return err
	}
	r.record = make([][]float64, len(e.properties))
	for i := 0; i < e.count && len(e.properties) > 0; i++ {
		err = r.readRecord(e)
		if err == nil {
			err = keep()
		}
		if err != nil && r.order == nil {
			return &LineError{r.number, err}
		} else if err != nil {
			return fmt.Errorf("%.40s %d: %w", e.name, i, err)
		}
	}
	return nil
}

// recordHandler returns what adds the current record of e to the mesh.
func (r *plyReader) recordHandler(e *element) (func() error, error) {
	switch {
	case e.count > 0 && e.name == "vertex":
		x := e.find(false, "x")
		y := e.find(false, "y")
		z := e.find(false, "z")
		if min(x, y, z) < 0 {
			return nil, errors.New("its vertices lack one of the properties x, y and z")
		}
		red := e.find(false, "red", "diffuse_red")
		green := e.find(false, "green", "diffuse_green")
		blue := e.find(false, "blue", "diffuse_blue")
		return func() error {
			if min(red, green, blue) >= 0 {
				r.colours = append(r.colours, r.record[red][0], r.record[green][0], r.record[blue][0])
				r.colourType = e.properties[red].value
			}
			p, err := vertex(r.record[x][0], r.record[y][0], r.record[z][0])
			r.Vertices = append(r.Vertices, p)
			return err
		}, nil
	case e.count > 0 && e.name == "face":
		list := e.find(true, "vertex_indices", "vertex_index")
		if list < 0 {
			return nil, errors.New("its faces lack the list vertex_indices")
		}
		return func() error { return r.addFace(r.record[list]) }, nil
	case e.count > 0 && e.name == "tristrips":
		return nil, errors.New("it holds triangle strips; save it again with plain faces, for example from MeshLab")
	}
	return func() error { return nil }, nil
}

// white goes by the values where the type leaves it open, since programs store 0 to 255 in any type.
func (r *plyReader) white() float64 {
	switch {
	case r.colourType.float:
		return floatWhite(r.colours)
	case r.colourType == scalars["ushort"] && slices.Max(r.colours) > math.MaxUint8:
		return math.MaxUint16
	}
	return math.MaxUint8
}

func (r *plyReader) addFace(indices []float64) error {
	if len(indices) < 3 {
		return fmt.Errorf("a face needs at least 3 corners, and this has %d", len(indices))
	}
	r.corners = r.corners[:0]
	for _, v := range indices {
		if v != math.Trunc(v) || v < 0 || v >= float64(r.vertexCount) {
			return fmt.Errorf("a face uses vertex %g, and the vertices are 0 to %d", v, r.vertexCount-1)
		}
		r.corners = append(r.corners, uint32(v))
	}
	addPolygon(&r.Mesh, r.corners)
	return nil
}

func (r *plyReader) readRecord(e *element) (err error) {
	r.taken = 0
	if r.order == nil && !r.next() {
		return errCutShort
	}
	for i, p := range e.properties {
		length := 1.0
		if p.length.bytes > 0 {
			length, err = r.value(p.length)
			if err != nil {
				return err
			}
		}
		for r.record[i] = r.record[i][:0]; length > 0; length-- {
			v, err := r.value(p.value)
			if err != nil {
				return err
			}
			r.record[i] = append(r.record[i], v)
		}
	}
	if r.order == nil && r.taken < len(r.fields) {
		return fmt.Errorf("it has %d values, and the header declares %d for a %.40s", len(r.fields), r.taken, e.name)
	}
	return nil
}

func (r *plyReader) value(s scalar) (float64, error) {
	if r.order == nil {
		r.taken++
		if r.taken > len(r.fields) {
			return 0, errors.New("it has fewer values than the header declares")
		}
		return number(r.fields[r.taken-1])
	}
	if len(r.rest) < s.bytes {
		return 0, errCutShort
	}
	var bits uint64
	for i := range s.bytes {
		if r.order == binary.LittleEndian {
			i = s.bytes - 1 - i
		}
		bits = bits<<8 | uint64(r.rest[i])
	}
	r.rest = r.rest[s.bytes:]
	switch spare := 64 - 8*s.bytes; {
	case s.float && s.bytes == 4:
		return float64(math.Float32frombits(uint32(bits))), nil
	case s.float:
		return math.Float64frombits(bits), nil
	case s.signed:
		return float64(int64(bits<<spare) >> spare), nil
	}
	return float64(bits), nil
}

// EncodePLY gives m as a binary PLY file.
func EncodePLY(m *mesh.Mesh) []byte {
	file := fmt.Appendf(nil,
		"ply\nformat binary_little_endian 1.0\nelement vertex %d\nproperty float x\nproperty float y\nproperty float z\n", len(m.Vertices))
	if len(m.Colours) > 0 {
		file = append(file, "property uchar red\nproperty uchar green\nproperty uchar blue\n"...)
	}
	file = fmt.Appendf(file, "element face %d\nproperty list uchar int vertex_indices\nend_header\n", len(m.Triangles))
	for i, v := range m.Vertices {
		file = mesh.AppendVertex(file, v)
		if len(m.Colours) > 0 {
			file = append(file, m.Colours[3*i:3*i+3]...)
		}
	}
	for _, t := range m.Triangles {
		file = append(file, 3)
		for _, v := range t {
			file = binary.LittleEndian.AppendUint32(file, v)
		}
	}
	return file
}
