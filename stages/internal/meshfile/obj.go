package meshfile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/stages/internal/mesh"
)

type objReader struct {
	mesh.Mesh
	colours []float64
	corners []uint32
	// A face may come before its vertices, so the highest one used is checked last.
	highest, highestLine int

	hide []string
	hid  map[string]bool
	// hiddenBy holds those of the keywords o, g and usemtl whose current name is in hide.
	hiddenBy map[string]bool
}

// OBJ reads a Wavefront file. It leaves out the faces of any object, group or
// material named in hide, and adds the names that it met to hid.
func OBJ(data []byte, hide []string, hid map[string]bool) (*mesh.Mesh, error) {
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	r := objReader{hide: hide, hid: hid, hiddenBy: map[string]bool{}}
	var fields []string
	for l := (lines{rest: text}); l.next(); {
		for i, field := range l.fields {
			if before, _, comment := strings.Cut(field, "#"); comment {
				l.fields[i], l.fields = before, l.fields[:i+min(len(before), 1)]
				break
			}
		}
		fields = append(fields, l.fields...)
		if len(fields) == 0 {
			continue
		}
		last := len(fields) - 1
		if before, continued := strings.CutSuffix(fields[last], `\`); continued && l.rest != "" {
			fields[last], fields = before, fields[:last+min(len(before), 1)]
			continue
		}
		if err := r.statement(strings.ToLower(fields[0]), fields[1:], l.number); err != nil {
			return nil, &LineError{l.number, err}
		}
		fields = fields[:0]
	}
	return r.finish()
}

func (r *objReader) statement(keyword string, args []string, line int) error {
	switch keyword {
	case "v":
		return r.addVertex(args)
	case "f":
		return r.addFace(args, line)
	case "o", "g", "usemtl":
		delete(r.hiddenBy, keyword)
		whole := nfc.Of(strings.Join(args, " "))
		for _, name := range r.hide {
			typed := nfc.Of(name)
			if typed == whole || keyword == "g" && slices.Contains(strings.Fields(whole), typed) {
				r.hiddenBy[keyword], r.hid[name] = true, true
			}
		}
	}
	return nil
}

func (r *objReader) addVertex(args []string) (err error) {
	var v [7]float64
	if len(args) < 3 || len(args) == 5 || len(args) > len(v) {
		return fmt.Errorf("a vertex is x y z, perhaps with red green blue, separated by spaces; this has %d values", len(args))
	}
	for i, arg := range args {
		v[i], err = number(arg)
		if err != nil {
			return err
		}
	}
	if len(args) >= 6 {
		r.padColours()
		r.colours = append(r.colours, v[3:6]...)
	}
	p, err := vertex(v[0], v[1], v[2])
	r.Vertices = append(r.Vertices, p)
	return err
}

// padColours marks the vertices that came without a colour, which toBytes makes white.
func (r *objReader) padColours() {
	for len(r.colours) < 3*len(r.Vertices) {
		r.colours = append(r.colours, math.Inf(1))
	}
}

func (r *objReader) addFace(args []string, line int) error {
	if len(args) < 3 {
		return fmt.Errorf("a face needs at least 3 corners, and this has %d", len(args))
	}
	r.corners = r.corners[:0]
	for _, arg := range args {
		// What follows a slash is texture and normal. Splitting vertices by them would break correspondence.
		text, _, _ := strings.Cut(arg, "/")
		index, err := strconv.Atoi(text)
		if index < 0 {
			index += len(r.Vertices) + 1
		}
		if err != nil || index < 1 {
			return fmt.Errorf("the corner %.40q is not a vertex; they are counted from 1, or back from -1", arg)
		}
		if index > r.highest {
			r.highest, r.highestLine = index, line
		}
		r.corners = append(r.corners, uint32(index-1))
	}
	if len(r.hiddenBy) == 0 {
		addPolygon(&r.Mesh, r.corners)
	}
	return nil
}

func (r *objReader) finish() (*mesh.Mesh, error) {
	switch {
	case len(r.Vertices) == 0:
		return nil, errors.New(`it has no vertices (lines such as "v 0 1 2"), so it is not a Wavefront OBJ mesh`)
	case r.highest > len(r.Vertices):
		return nil, &LineError{r.highestLine, fmt.Errorf("a face uses vertex %d, and the file has only %d", r.highest, len(r.Vertices))}
	case r.highest == 0:
		return nil, errNoFaces
	case len(r.Triangles) == 0:
		return nil, errors.New("hide leaves out every face")
	}
	if len(r.colours) > 0 {
		r.padColours()
		r.Colours = toBytes(r.colours, floatWhite(r.colours))
	}
	return &r.Mesh, nil
}
