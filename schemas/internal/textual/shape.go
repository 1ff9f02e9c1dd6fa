package textual

import (
	"strconv"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/fovea-dag/fovea/schemas/internal/arrays"
)

// A shape is the type that holds every JSON value seen so far. Where they conflict, it is text.
type shape struct {
	kind   kind
	keys   []string
	parts  []*shape // a list's items, or one for each key
	places map[string]int
}

func (s *shape) see(v value) {
	s.kind = merge(s.kind, v.kind)
	if s.kind == list && s.parts == nil {
		s.parts = []*shape{{}}
	}
	for i, item := range v.items() {
		switch s.kind {
		case list:
			s.parts[0].see(item)
		case object:
			s.part(v.keys()[i]).see(item)
		}
	}
}

func (s *shape) part(key string) *shape {
	i, known := s.places[key]
	if !known {
		if s.places == nil {
			s.places = map[string]int{}
		}
		i = len(s.keys)
		s.places[key] = i
		s.keys = append(s.keys, key)
		s.parts = append(s.parts, &shape{})
	}
	return s.parts[i]
}

// maxFields is where an object is taken for a dictionary, whose keys are data, and is kept as JSON text.
const maxFields = 1000

func (s *shape) dataType() arrow.DataType {
	switch {
	case s.kind == list:
		return arrow.ListOf(s.parts[0].dataType())
	case s.kind != object:
		return scalarTypes[s.kind]
	case len(s.keys) == 0 || len(s.keys) > maxFields:
		return arrow.BinaryTypes.String
	}
	return arrow.StructOf(s.fields()...)
}

func (s *shape) fields() []arrow.Field {
	fields := make([]arrow.Field, len(s.keys))
	for i, key := range s.keys {
		fields[i] = arrays.Field(key, s.parts[i].dataType())
	}
	return fields
}

// arrange gives an object's values in the order of the shape's keys.
func (s *shape) arrange(v value) []value {
	items := make([]value, len(s.keys))
	for i, key := range v.keys() {
		if place, known := s.places[key]; known {
			items[place] = v.items()[i]
		}
	}
	return items
}

// add appends a value to a builder of the shape's type.
func (s *shape) add(b array.Builder, v value) {
	if v.kind == null {
		b.AppendNull()
		return
	}
	switch b := b.(type) {
	case *array.StringBuilder:
		b.Append(v.String())
	case *array.BooleanBuilder:
		b.Append(v.text == "true")
	case *array.Int64Builder:
		n, _ := strconv.ParseInt(v.text, 10, 64)
		b.Append(n)
	case *array.Float64Builder:
		x, _ := strconv.ParseFloat(v.text, 64) // infinite if out of range, as in Python
		b.Append(x)
	case *array.ListBuilder:
		b.Append(true)
		for _, item := range v.items() {
			s.parts[0].add(b.ValueBuilder(), item)
		}
	case *array.StructBuilder:
		b.Append(true)
		for i, item := range s.arrange(v) {
			s.parts[i].add(b.FieldBuilder(i), item)
		}
	default:
		b.AppendNull()
	}
}
