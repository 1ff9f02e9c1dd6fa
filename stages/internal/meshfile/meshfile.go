// Package meshfile reads OBJ and PLY files, and writes PLY. Vertices keep their
// number and order, and a polygon becomes a fan of triangles about its first corner.
package meshfile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/fovea-dag/fovea/stages/internal/mesh"
)

// A LineError is a fault in one line of a text file.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

func decode(data []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return string(decoded), err
}

// lines walks through text, with any of the three line endings.
type lines struct {
	rest   string
	number int
	fields []string
}

// next splits the next line that is not blank into fields.
func (l *lines) next() bool {
	for l.fields = l.fields[:0]; len(l.fields) == 0 && l.rest != ""; {
		end := 0
		for end < len(l.rest) && l.rest[end] != '\n' && l.rest[end] != '\r' {
			end++
		}
		line := l.rest[:end]
		if strings.HasPrefix(l.rest[end:], "\r\n") {
			end++
		}
		l.rest = l.rest[min(end+1, len(l.rest)):]
		l.number++
		l.fields = slices.AppendSeq(l.fields, strings.FieldsSeq(line))
	}
	return len(l.fields) > 0
}

// number also reads the decimal comma that some exporters take from the locale.
func number(text string) (float64, error) {
	v, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a number", text)
	}
	return v, nil
}

func vertex(x, y, z float64) (r3.Vec, error) {
	if !(max(math.Abs(x), math.Abs(y), math.Abs(z)) <= math.MaxFloat32) {
		return r3.Vec{}, fmt.Errorf("the vertex (%g, %g, %g) is NaN, infinite or too large; repair or remove it", x, y, z)
	}
	return r3.Vec{X: x, Y: y, Z: z}, nil
}

func addPolygon(m *mesh.Mesh, corners []uint32) {
	for i := 2; i < len(corners); i++ {
		m.Triangles = append(m.Triangles, [3]uint32{corners[0], corners[i-1], corners[i]})
	}
}

// floatWhite tells colours that run to 255 from those that run to 1, or overshoot it a little. Neither format says which.
func floatWhite(colours []float64) float64 {
	if slices.ContainsFunc(colours, func(v float64) bool { return v >= 2 && v <= 255 }) {
		return 255
	}
	return 1
}

// toBytes scales colours so that white is 255.
func toBytes(colours []float64, white float64) []byte {
	scaled := make([]byte, len(colours))
	for i, v := range colours {
		if v > 0 {
			scaled[i] = byte(min(v/white, 1)*255 + 0.5)
		}
	}
	return scaled
}

var errNoFaces = errors.New("it has vertices but no faces; make a surface of the points first, for example with MeshLab")
