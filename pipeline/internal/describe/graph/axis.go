package graph

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/spec"
)

// axis reads one entry of a matrix. It returns nil after adding a problem.
func (s *scope) axis(name, declared *node.Node) []*coordinate {
	before := s.Count()
	if s.params[name.Text] != nil && !strings.Contains(declared.String(), "$"+name.Text) {
		s.Add(name.Pos, "the axis %s has the name of a param, which it would hide; rename one of them", name)
	}
	form, failure := spec.Substitute(declared, variables{params: s.params})
	if failure != nil {
		s.Add(failure.Pos, "%v", failure)
		return nil
	}
	var points []node.Pair // label and value
	switch {
	case form.HasUnknown():
		return standInFor(name.Text, pending, nil)
	case isSelector(form.Get("table")) && s.checkTableAxis(form):
		return s.fedAxis(name.Text, form, form.Get("table"))
	case isSelector(form.Get("files")):
		s.OnlyKeys(form, "an axis of files", "files")
		return s.fedAxis(name.Text, form, form.Get("files"))
	case s.Count() > before:
	case form.Get("cases") != nil:
		s.OnlyKeys(form, "an axis of cases", "cases")
		points = s.Pairs(form.Get("cases"), "cases")
	case form.Get("table") != nil:
		points = s.tableAxis(form)
	case form.Get("files") != nil:
		points = s.filesAxis(form)
	case isRange(form):
		return s.rangeAxis(name.Text, form)
	case form.Shape == node.Map:
		s.OnlyKeys(form, "an axis", "from", "to", "cases", "table", "files")
	case form.Shape == node.Scalar && form.Pos.Line == 0 && strings.Contains(form.Text, ","): // from --set
		s.Add(form.Pos, "the axis %s would have the one point %q; for several, write [%[2]s] in quotes", name, form)
	default:
		for _, item := range form.AsList() {
			if item.Shape != node.Scalar {
				s.Add(item.Pos, "a point of the axis %s is %s, which has no label; name each one, as in {cases: {small: ..., big: ...}}",
					name, item.Shape)
			}
			points = append(points, node.Pair{Key: item, Value: item})
		}
	}
	if len(points) == 0 && s.Count() == before {
		s.Add(form.Pos, "the axis %s has no points", name)
	}
	if s.Count() > before {
		return nil
	}
	return s.label(name.Text, points)
}

func (s *scope) label(axis string, points []node.Pair) []*coordinate {
	coordinates, columnType := make([]*coordinate, len(points)), typeOf(points)
	seen := make(map[string]*node.Node, len(points))
	for i, p := range points {
		label := ref.Label{Axis: axis, Text: p.Key.Text, Type: columnType}
		coordinates[i] = &coordinate{Label: label, element: label.String(), value: p.Value, order: i}
		folded := strings.ToLower(nfc.Of(label.Text))
		switch first := seen[folded]; {
		case first != nil && first.Text == label.Text:
			s.Add(p.Key.Pos, "the axis %s has the point %q twice", axis, label.Text)
		case first != nil:
			s.Add(p.Key.Pos, "the axis %s has the points %q and %q, which some file systems take for one folder; rename one",
				axis, first, label.Text)
		case !utf8.ValidString(label.Text):
			s.Add(p.Key.Pos, "the point %q of the axis %s is not UTF-8 text; rename it", label.Text, axis)
		case len(coordinates[i].element) > spec.MostNameBytes:
			s.Add(p.Key.Pos, "this point of the axis %s is too long to name a folder; give it a short name, as in {cases: {NAME: VALUE}}",
				axis)
		default:
			seen[folded] = p.Key
			continue
		}
		return nil
	}
	return coordinates
}

// typeOf picks the narrowest type of column that keeps every label's value.
func typeOf(points []node.Pair) string {
	whole, number, truth := true, true, true
	values := make(map[float64]bool, len(points))
	for _, p := range points {
		_, notWhole := strconv.Atoi(p.Key.Text)
		value, notFinite := strconv.ParseFloat(p.Key.Text, 64)
		// 1.1 beside 1.10 are names, not numbers.
		fits := notWhole == nil && (whole || !values[value]) || notFinite == nil && !values[value] && strings.ContainsAny(p.Key.Text, ".eE")
		values[value] = true
		whole = whole && notWhole == nil
		number = number && fits && p.Key.IsNumber()
		truth = truth && p.Key.IsBool()
	}
	switch {
	case number && whole:
		return "int64"
	case number:
		return "float64"
	case truth:
		return "bool"
	}
	return "string"
}
