package expr

import (
	"fmt"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/schemas"
)

// BindColumn offers a column to expressions. Dates and times are their ISO 8601 text, which sorts as they do.
func BindColumn(t *schemas.Table, name string) (Bound, error) {
	c, err := t.Column(name)
	if err != nil {
		return Bound{}, fmt.Errorf("%w (in an expression, text needs 'quotes')", err)
	}
	switch {
	case c.Type() == "null":
		return Bound{Type: Null, At: func(int) Value { return Value{Null: true} }}, nil
	case schemas.Holds[bool](c):
		return bindAs(c, Bool, func(v bool) Value { return Value{Bool: v} })
	case schemas.Holds[int](c):
		return bindAs(c, Int, func(v int) Value { return Value{Int: v} })
	case schemas.Holds[float64](c):
		return bindAs(c, Float, func(v float64) Value { return Value{Float: v} })
	case schemas.Holds[[]float64](c):
		return bindAs(c, Vector, func(v []float64) Value { return Value{Vector: v} })
	case schemas.Holds[string](c), strings.HasPrefix(c.Type(), "date"), strings.HasPrefix(c.Type(), "time"):
		return Bound{Type: Text, At: func(row int) Value { return Value{Null: c.IsNull(row), Text: c.Text(row)} }}, nil
	}
	return Bound{}, fmt.Errorf("column %q is %s, which an expression cannot use", name, c.Type())
}

func bindAs[V schemas.Value](c schemas.Column, t Type, wrap func(V) Value) (Bound, error) {
	values, err := schemas.ValuesOrZero[V](c)
	return Bound{Type: t, At: func(row int) Value {
		if c.IsNull(row) {
			return Value{Null: true}
		}
		return wrap(values[row])
	}}, err
}

// Evaluate makes a column of an expression's value in each of a batch's rows.
func (e *Expr) Evaluate(name string, rows int, scope Scope) (schemas.Column, error) {
	bound, err := e.Bind(scope)
	if err != nil {
		return schemas.Column{}, err
	}
	run := evaluation{name, rows, scope.First, bound}
	switch bound.Type {
	case Bool:
		return collect(run, func(v Value) bool { return v.Bool })
	case Int:
		return collect(run, func(v Value) int { return v.Int })
	case Text:
		return collect(run, func(v Value) string { return v.Text })
	case Vector:
		return collect(run, func(v Value) []float64 { return v.Vector })
	}
	return collect(run, func(v Value) float64 { return v.Float })
}

type evaluation struct {
	name        string
	rows, first int
	bound       Bound
}

func collect[V schemas.Value](e evaluation, field func(Value) V) (schemas.Column, error) {
	values, null := make([]V, e.rows), make([]bool, e.rows)
	for row := range values {
		v := e.bound.At(row)
		if v.Err != nil {
			return schemas.Column{}, &schemas.RowError{Row: e.first + row, Err: v.Err}
		}
		values[row], null[row] = field(v), v.Null
	}
	return schemas.NewColumnWithNulls(e.name, values, null), nil
}

// Holds lists the rows of a batch for which a condition is true. first is the index of the batch's first row in its table.
func (e *Expr) Holds(batch *schemas.Table, first int) ([]int, error) {
	scope := Scope{First: first, Column: func(name string) (Bound, error) { return BindColumn(batch, name) }}
	condition, err := e.Evaluate("where", batch.Len(), scope)
	if err != nil {
		return nil, fmt.Errorf("where: %w", err)
	}
	holds, err := schemas.ValuesOrZero[bool](condition)
	if err != nil {
		return nil, fmt.Errorf("where must be true or false, and %s is %s; compare it with something", e.source, condition.Type())
	}
	return xslices.Where(holds, func(keep bool) bool { return keep }), nil
}
