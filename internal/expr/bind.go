package expr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
)

// Type is known before any row is seen, so that every batch gives the same columns.
type Type string

// The types. Null is that of the constant null, and of a column with no values.
const (
	Null   Type = "null"
	Bool   Type = "bool"
	Int    Type = "int64"
	Float  Type = "float64"
	Text   Type = "string"
	Vector Type = "list<float64>"
)

// A Value is a failure, a null, or the field that its Type names.
type Value struct {
	Err    error
	Null   bool
	Bool   bool
	Int    int
	Float  float64
	Text   string
	Vector []float64
}

func truth(b bool) Value { return Value{Bool: b} }

func failure(format string, args ...any) Value { return Value{Err: fmt.Errorf(format, args...)} }

// Bound is an expression, or a column, ready to give the value of each row.
type Bound struct {
	Type Type
	At   func(row int) Value
}

// A Scope is the rows that an expression sees.
type Scope struct {
	Column func(name string) (Bound, error)
	First  int // the index of row 0 in the whole table
}

// Bind looks up the columns and checks the types.
func (e *Expr) Bind(scope Scope) (Bound, error) {
	switch {
	case e.constant != nil:
		return *e.constant, nil
	case e.call == "":
		return scope.Column(e.column)
	case e.call == "index":
		return Bound{Int, func(row int) Value { return Value{Int: scope.First + row} }}, nil
	}
	args, err := xslices.TryMap(e.args, func(arg *Expr) (Bound, error) { return arg.Bind(scope) })
	if err != nil {
		return Bound{}, err
	}
	bound, ok := apply(e.call, args)
	if !ok {
		types := xslices.Map(args, func(arg Bound) string { return string(arg.Type) })
		return bound, fmt.Errorf("%s cannot take %s; text(x), int(x) and float(x) convert", e.call, strings.Join(types, " and "))
	}
	return bound, nil
}

func apply(name string, args []Bound) (Bound, bool) {
	if bind := lenient[name]; bind != nil {
		return bind(args)
	}
	if comparisons[name] != nil {
		return compare(name, args)
	}
	for _, form := range forms()[name] {
		if converted, ok := convertAll(args, form.takes); ok {
			return strict(form.gives, converted, form.do), true
		}
	}
	return Bound{}, false
}

// strict gives null where an argument is null.
func strict(gives Type, args []Bound, do func([]Value) Value) Bound {
	values := make([]Value, len(args))
	return Bound{gives, func(row int) Value {
		for i, arg := range args {
			values[i] = arg.At(row)
			if values[i].Null || values[i].Err != nil {
				return values[i]
			}
		}
		return do(values)
	}}
}

// convert widens: null to anything, and an int64 to a float64.
func convert(b Bound, to Type) (Bound, bool) {
	if b.Type == Int && to == Float {
		return strict(Float, []Bound{b}, func(v []Value) Value { return Value{Float: float64(v[0].Int)} }), true
	}
	return Bound{to, b.At}, b.Type == to || b.Type == Null
}

func convertAll(args []Bound, to []Type) ([]Bound, bool) {
	converted := make([]Bound, len(args))
	ok := len(args) == len(to)
	for i := 0; ok && i < len(args); i++ {
		converted[i], ok = convert(args[i], to[i])
	}
	return converted, ok
}

// unify converts the arguments to the narrowest type that holds them all.
func unify(args []Bound) ([]Bound, bool) {
	for _, t := range []Type{Null, Bool, Int, Float, Text, Vector} {
		if converted, ok := convertAll(args, slices.Repeat([]Type{t}, len(args))); ok {
			return converted, true
		}
	}
	return nil, false
}
