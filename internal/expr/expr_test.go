package expr

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func constant(t Type, v Value) Bound { return *literal(t, v).constant }

var columns = map[string]Bound{
	"row": constant(Int, Value{Int: 2}), "col": constant(Int, Value{Int: 3}), "größe (cm)": constant(Float, Value{Float: 1.5}),
	"nan": constant(Float, Value{Float: math.NaN()}), "gap": constant(Int, Value{Null: true}),
	"file": constant(Text, Value{Text: "cat_07.png"}), "v": constant(Vector, Value{Vector: []float64{4, 5}}),
}

func evaluate(source string) string {
	e, err := Parse(source)
	if err != nil {
		return "error: " + err.Error()
	}
	bound, err := e.Bind(Scope{First: 10, Column: func(name string) (Bound, error) {
		if c, ok := columns[name]; ok {
			return c, nil
		}
		return Bound{}, fmt.Errorf("no column %s", name)
	}})
	if err != nil {
		return "error: " + err.Error()
	}
	switch v := bound.At(1); {
	case v.Err != nil:
		return "error: " + v.Err.Error()
	case v.Null:
		return fmt.Sprint(bound.Type, " null")
	default:
		return fmt.Sprint(bound.Type, " ",
			map[Type]any{Bool: v.Bool, Int: v.Int, Float: v.Float, Text: v.Text, Vector: v.Vector}[bound.Type])
	}
}

// Where Python has the operator, the value is Python's.
var examples = map[string]string{
	"(row + col // 2) % 2": "int64 1", "10 - 3 - 2": "int64 5", "1 + 2 * 3": "int64 7", "7 / 2": "float64 3.5",
	"-7 // 2": "int64 -4", "-7 % 3": "int64 2", "7 % -3": "int64 -2",
	"-7.5 // 2": "float64 -4", "-7.5 % 2": "float64 0.5", "1 // 0.1": "float64 9",
	"-2 ** 2": "float64 -4", "2 ** 3 ** 2": "float64 512", "10 ** -2": "float64 0.01",
	"round(8 ** (1 / 3), 9)": "float64 2", "1 / 0": "float64 +Inf",
	"round(2.5)": "int64 2", "round(2.675, 2)": "float64 2.67",
	"floor(-0.5)": "int64 -1", "int(-1.9)": "int64 -1", "max(1, 2.5)": "float64 2.5",
	"`größe (cm)` * 2": "float64 3", "index()": "int64 11", "v[-1] + len(v)": "float64 7",
	"int(part(part(file, '_', 1), '.', 0))": "int64 7", "part(file, '_', 2)": "string null", `upper("a") + text(row)`: "string A2",
	"not row > 2 and col in [1, 3.0]": "bool true", "file not in ['a', 'b']": "bool true", "1 in []": "bool false",
	"nan == nan": "bool false", "nan != nan": "bool true", "nan < 1": "bool false", "9007199254740993 > 9007199254740992": "bool true",
	"gap + 1": "int64 null", "gap > 1 or true": "bool true", "gap > 1 and true": "bool null",
	"is_null(gap)": "bool true", "coalesce(gap, 0.5)": "float64 0.5",
	"if(row == 2, 0, 1 // 0)": "int64 0", "if(gap > 1, 'a', 'b')": "string b", "false and 1 // 0 == 1": "bool false",

	"": "error: a value is missing", "1 +": "error: character 4: a value is missing",
	"(1": "error: ) is missing", "'a": "error: never closed",
	"a b": "error: `backticks`", "1 < 2 < 3": "error: do not chain", "a && b": "error: write and", "sqr(2)": `error: did you mean "sqrt"`,
	"if(true, 1)": "error: arguments of if is 3, not 2",
	"file * 2":    "error: * cannot take string and int64", "if(true, 1, 'a')": "error: cannot take",
	"1 % 0": "error: divided by zero", "9223372036854775807 + 1": "error: does not fit", "4294967296 * 4294967296": "error: does not fit",
	"int(nan)": "error: does not fit", "float(file)": "error: is not a number", "v[2]": "error: has no [2]",
	strings.Repeat("(", maxLength+1): "error: may have",
}

func TestValuesAndFaults(t *testing.T) {
	for source, want := range examples {
		got := evaluate(source)
		if message, isError := strings.CutPrefix(want, "error: "); got != want && (!isError || !strings.Contains(got, message)) {
			t.Errorf("%.40s gives %s, want %s", source, got, want)
		}
	}
}

func FuzzExpression(f *testing.F) {
	for source := range examples {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if first, again := evaluate(source), evaluate(source); first != again {
			t.Errorf("%s, then %s", first, again)
		}
	})
}
