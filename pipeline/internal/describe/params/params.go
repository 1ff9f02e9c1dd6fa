// Package params describes the parameters that a struct's tags declare, and decodes YAML into them.
package params

import (
	"embed"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/gosource"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
)

//go:embed *.go
var source embed.FS

func init() {
	gosource.Register("github.com/fovea-dag/fovea/pipeline/internal/describe/params", source)
}

// A Param is a struct field with a `param` tag.
type Param struct {
	Name, Doc string
	Type      *Type
	Default   *node.Node // nil if there is none
	Required  bool
	Bounds    []Bound  // of a number, or of each number in a list or map
	OneOf     []string // likewise, of text

	index []int
}

// A Bound limits a number. Its Tag is min, max, above or below.
type Bound struct {
	Tag   string
	Limit float64
}

func (b Bound) String() string {
	words := map[string]string{"min": "at least", "max": "at most", "above": "above", "below": "below"}
	return words[b.Tag] + " " + strconv.FormatFloat(b.Limit, 'f', -1, 64)
}

func (b Bound) holds(v float64) bool {
	switch b.Tag {
	case "min":
		return v >= b.Limit
	case "max":
		return v <= b.Limit
	case "above":
		return v > b.Limit
	}
	return v < b.Limit
}

// A Type is bool, integer, number, text, a list or map of Elem, or a record of Fields.
type Type struct {
	Name   string
	Elem   *Type
	Fields []Param
}

func (t *Type) String() string {
	if t.Elem != nil {
		return t.Name + " of " + t.Elem.String()
	}
	return t.Name
}

func typeOf(t reflect.Type) *Type {
	switch t.Kind() {
	case reflect.Bool:
		return &Type{Name: "bool"}
	case reflect.Int:
		return &Type{Name: "integer"}
	case reflect.Float64:
		return &Type{Name: "number"}
	case reflect.String:
		return &Type{Name: "text"}
	case reflect.Pointer:
		return typeOf(t.Elem())
	case reflect.Slice:
		return &Type{Name: "list", Elem: typeOf(t.Elem())}
	case reflect.Struct:
		return &Type{Name: "record", Fields: Of(t)}
	case reflect.Map:
		if t.Key() == reflect.TypeFor[string]() {
			return &Type{Name: "map", Elem: typeOf(t.Elem())}
		}
	}
	panic(fmt.Sprintf("a parameter cannot be a %s", t))
}

var defaults = &node.Origin{Name: "a default"}

// Of lists the parameters of a struct type. It panics if their tags are wrong.
func Of(row reflect.Type) []Param {
	var params []Param
	for _, field := range reflect.VisibleFields(row) {
		name, ok := field.Tag.Lookup("param")
		if !ok {
			continue
		}
		p := Param{
			Name: name, Doc: field.Tag.Get("doc"), Type: typeOf(field.Type),
			OneOf: strings.Fields(field.Tag.Get("oneof")), index: field.Index,
		}
		var problems node.Problems
		for _, tag := range []string{"min", "above", "max", "below"} {
			if text, ok := field.Tag.Lookup(tag); ok {
				limit, _ := problems.Float(&node.Node{Pos: node.Pos{Origin: defaults}, Text: text}, tag)
				p.Bounds = append(p.Bounds, Bound{tag, limit})
			}
		}
		text, hasDefault := field.Tag.Lookup("default")
		switch {
		case !hasDefault:
			p.Required = field.Type.Kind() != reflect.Pointer
		case p.Type.Elem == nil && p.Type.Fields == nil:
			p.Default = &node.Node{Pos: node.Pos{Origin: defaults}, Text: text, Quoted: true}
		default:
			p.Default = node.Parse([]byte(text), defaults, &problems)
		}
		if p.Default != nil {
			p.decode(reflect.New(field.Type).Elem(), p.Type, p.Default, name, &problems)
		}
		if problems.Err() != nil {
			panic(fmt.Sprintf("%s.%s: %v", row, field.Name, &problems))
		}
		params = append(params, p)
	}
	return params
}
