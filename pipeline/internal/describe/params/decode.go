package params

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
)

// Values are a job's parameters, after defaults.
type Values struct {
	// Texts holds each parameter as JSON, the same however it was spelled.
	Texts []string
	value reflect.Value
}

// Struct returns a pointer to a copy of the kind's struct, with the parameters set.
func (v Values) Struct() reflect.Value {
	copied := reflect.New(v.value.Type())
	copied.Elem().Set(v.value)
	return copied
}

// Decode reads a stage's `with`, which may be nil, into the struct of the named kind. What is missing is reported at stagePos.
func Decode(kind string, row reflect.Type, params []Param, with *node.Node, stagePos node.Pos, problems *node.Problems) Values {
	before := problems.Count()
	v := Values{value: reflect.New(row).Elem()}
	v.Texts = decodeFields(v.value, params, with, stagePos, kind, "", problems)
	if checked, ok := v.Struct().Interface().(interface{ Check() error }); ok && problems.Count() == before {
		if err := checked.Check(); err != nil {
			if with != nil {
				stagePos = with.Pos
			}
			problems.Add(stagePos, "%s: %v", kind, err)
		}
	}
	return v
}

func decodeFields(
	into reflect.Value, params []Param, from *node.Node, pos node.Pos, owner, prefix string, problems *node.Problems,
) []string {
	names := make([]string, len(params))
	for i, p := range params {
		names[i] = p.Name
	}
	misspelt := map[string]bool{}
	for _, pair := range problems.Pairs(from, "the parameters of "+owner) {
		if key := pair.Key.Text; !slices.Contains(names, key) {
			misspelt[suggest.Nearest(key, names)] = true
			problems.Add(pair.Key.Pos, "%s has no parameter %q%s", owner, key, suggest.HintOrList(key, names))
		}
	}
	texts := make([]string, len(params))
	for i, p := range params {
		value := cmp.Or(from.Get(p.Name), p.Default)
		switch {
		case value != nil:
			texts[i] = p.decode(into.FieldByIndex(p.index), p.Type, value, prefix+p.Name, problems)
		case p.Required && !misspelt[p.Name]:
			problems.Add(pos, "%s needs the parameter %q: %s", owner, p.Name, p.Doc)
		default:
			texts[i] = "null"
		}
	}
	return texts
}

// decode sets into, which is the parameter or a part of it, and returns the value as JSON.
func (p *Param) decode(into reflect.Value, t *Type, from *node.Node, what string, problems *node.Problems) string {
	switch into.Kind() {
	case reflect.Pointer:
		if from.IsNull() {
			return "null"
		}
		into.Set(reflect.New(into.Type().Elem()))
		return p.decode(into.Elem(), t, from, what, problems)
	case reflect.Bool:
		v, _ := problems.Bool(from, what)
		into.SetBool(v)
		return strconv.FormatBool(v)
	case reflect.Int:
		v, ok := problems.Int(from, what)
		p.checkBounds(float64(v), ok, from, what, problems)
		into.SetInt(int64(v))
		return strconv.Itoa(v)
	case reflect.Float64:
		v, ok := problems.Float(from, what)
		p.checkBounds(v, ok, from, what, problems)
		into.SetFloat(v)
		return strconv.FormatFloat(v, 'g', -1, 64)
	case reflect.String:
		if problems.Shaped(from, node.Scalar, what) && len(p.OneOf) > 0 && !slices.Contains(p.OneOf, from.Text) {
			problems.Add(from.Pos, "%s cannot be %q%s", what, from.Text, suggest.HintOrList(from.Text, p.OneOf))
		}
		into.SetString(from.Text)
		return node.Quote(from.Text)
	}
	var parts []string
	switch into.Kind() {
	case reflect.Slice:
		items := from.AsList()
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
		for i, item := range items {
			parts = append(parts, p.decode(into.Index(i), t.Elem, item, fmt.Sprintf("%s[%d]", what, i), problems))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case reflect.Map:
		into.Set(reflect.MakeMap(into.Type()))
		for _, pair := range problems.Pairs(from, what) {
			value := reflect.New(into.Type().Elem()).Elem()
			parts = append(parts, node.Quote(pair.Key.Text)+":"+p.decode(value, t.Elem, pair.Value, what+"."+pair.Key.Text, problems))
			into.SetMapIndex(reflect.ValueOf(pair.Key.Text), value)
		}
		slices.Sort(parts)
	default:
		for i, text := range decodeFields(into, t.Fields, from, from.Pos, what, what+".", problems) {
			parts = append(parts, node.Quote(t.Fields[i].Name)+":"+text)
		}
	}
	return "{" + strings.Join(parts, ",") + "}"
}

func (p *Param) checkBounds(v float64, read bool, from *node.Node, what string, problems *node.Problems) {
	for _, bound := range p.Bounds {
		if read && !bound.holds(v) {
			problems.Add(from.Pos, "%s must be %s, not %s", what, bound, from.Text)
		}
	}
}
