package meshfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A scalar is one of PLY's number types.
type scalar struct {
	bytes         int
	signed, float bool
}

var scalars = map[string]scalar{
	"char": {1, true, false}, "int8": {1, true, false}, "uchar": {1, false, false}, "uint8": {1, false, false},
	"short": {2, true, false}, "int16": {2, true, false}, "ushort": {2, false, false}, "uint16": {2, false, false},
	"int": {4, true, false}, "int32": {4, true, false}, "uint": {4, false, false}, "uint32": {4, false, false},
	"float": {4, true, true}, "float32": {4, true, true}, "double": {8, true, true}, "float64": {8, true, true},
}

var byteOrders = map[string]binary.ByteOrder{
	"ascii": nil, "binary_little_endian": binary.LittleEndian, "binary_big_endian": binary.BigEndian,
}

type property struct {
	name   string
	length scalar // zero unless it is a list
	value  scalar
}

type element struct {
	name       string
	count      int
	properties []property
}

// find gives the place of the property with one of these names, or -1.
func (e *element) find(list bool, names ...string) int {
	return slices.IndexFunc(e.properties, func(p property) bool { return slices.Contains(names, p.name) && list == (p.length.bytes > 0) })
}

type plyHeader struct {
	order    binary.ByteOrder // nil for ASCII
	elements []element
}

func readHeader(l *lines) (*plyHeader, error) {
	if !l.next() || !strings.EqualFold(l.fields[0], "ply") {
		return nil, errors.New(`it does not start with the line "ply", so it is not a PLY mesh`)
	}
	h := new(plyHeader)
	for l.next() {
		if strings.EqualFold(l.fields[0], "end_header") {
			return h, nil
		}
		if err := h.declare(strings.Fields(strings.ToLower(strings.Join(l.fields, " ")))); err != nil {
			return nil, &LineError{l.number, err}
		}
	}
	return nil, errors.New(`the header has no line "end_header"; the file may be cut short`)
}

func (h *plyHeader) declare(f []string) error {
	switch {
	case f[0] == "comment" || f[0] == "obj_info":
	case f[0] == "format" && len(f) > 1:
		order, known := byteOrders[f[1]]
		if !known {
			return fmt.Errorf("the format %.40q is not ascii, binary_little_endian or binary_big_endian", f[1])
		}
		h.order = order
	case f[0] == "element" && len(f) == 3:
		count, err := strconv.ParseUint(f[2], 10, 31)
		if err != nil {
			return fmt.Errorf("%.40q is not a count from 0 to 2147483647", f[2])
		}
		h.elements = append(h.elements, element{name: f[1], count: int(count)})
	case f[0] == "property" && len(h.elements) > 0 && (len(f) == 3 || len(f) == 5 && f[1] == "list"):
		p := property{name: f[len(f)-1], value: scalars[f[len(f)-2]]}
		if len(f) == 5 {
			p.length = scalars[f[2]]
		}
		if p.value.bytes == 0 || len(f) == 5 && p.length.bytes == 0 {
			return fmt.Errorf("the property %.40q has a type that PLY does not define", p.name)
		}
		e := &h.elements[len(h.elements)-1]
		e.properties = append(e.properties, p)
	default:
		return fmt.Errorf("%.60q is not a format, element, property, comment or end_header line", strings.Join(f, " "))
	}
	return nil
}
