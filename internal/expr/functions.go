package expr

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/num"
	"github.com/fovea-dag/fovea/internal/suggest"
)

// A form is an operator or function for one list of types. The first that fits is used.
type form struct {
	takes []Type
	gives Type
	do    func([]Value) Value
}

func unary(takes, gives Type, do func(a Value) Value) form {
	return form{[]Type{takes}, gives, func(v []Value) Value { return do(v[0]) }}
}

func binary(first, second, gives Type, do func(a, b Value) Value) form {
	return form{[]Type{first, second}, gives, func(v []Value) Value { return do(v[0], v[1]) }}
}

func ofFloat(f func(x float64) float64) form {
	return unary(Float, Float, func(a Value) Value { return Value{Float: f(a.Float)} })
}

func ofFloats(f func(x, y float64) float64) form {
	return binary(Float, Float, Float, func(a, b Value) Value { return Value{Float: f(a.Float, b.Float)} })
}

func ofInts(f func(a, b int) Value) form {
	return binary(Int, Int, Int, func(a, b Value) Value { return f(a.Int, b.Int) })
}

func ofText(f func(string) string) []form {
	return []form{unary(Text, Text, func(a Value) Value { return Value{Text: f(nfc.Of(a.Text))} })}
}

func testOfTexts(f func(a, b string) bool) []form {
	return []form{binary(Text, Text, Bool, func(a, b Value) Value { return truth(f(nfc.Of(a.Text), nfc.Of(b.Text))) })}
}

func same(t Type) form { return unary(t, t, func(a Value) Value { return a }) }

func rounding(f func(float64) float64) []form {
	return []form{same(Int), unary(Float, Int, func(a Value) Value { return whole(f(a.Float)) })}
}

var forms = sync.OnceValue(func() map[string][]form {
	texts := []form{
		same(Text),
		unary(Int, Text, func(a Value) Value { return Value{Text: strconv.Itoa(a.Int)} }),
		unary(Float, Text, func(a Value) Value { return Value{Text: strconv.FormatFloat(a.Float, 'f', -1, 64)} }),
		unary(Bool, Text, func(a Value) Value { return Value{Text: strconv.FormatBool(a.Bool)} }),
	}
	return map[string][]form{
		"+": {
			ofInts(func(a, b int) Value { return checkedInt((a+b > a) != (b > 0), a+b) }),
			ofFloats(func(x, y float64) float64 { return x + y }),
			binary(Text, Text, Text, func(a, b Value) Value { return Value{Text: a.Text + b.Text} }),
		},
		"-": {
			ofInts(func(a, b int) Value { return checkedInt((a-b < a) != (b > 0), a-b) }),
			ofFloats(func(x, y float64) float64 { return x - y }),
		},
		"*":   {ofInts(times), ofFloats(func(x, y float64) float64 { return x * y })},
		"/":   {ofFloats(func(x, y float64) float64 { return x / y })},
		"//":  {ofInts(quotient), ofFloats(func(x, y float64) float64 { return math.Round((x - modulo(x, y)) / y) })},
		"%":   {ofInts(remainder), ofFloats(modulo)},
		"**":  {ofFloats(power)},
		"[]":  {binary(Vector, Int, Float, element)},
		"not": {unary(Bool, Bool, func(a Value) Value { return truth(!a.Bool) })},

		"abs":    {unary(Int, Int, func(a Value) Value { return checkedInt(a.Int == math.MinInt, max(a.Int, -a.Int)) }), ofFloat(math.Abs)},
		"min":    {ofInts(func(a, b int) Value { return Value{Int: min(a, b)} }), ofFloats(math.Min)},
		"max":    {ofInts(func(a, b int) Value { return Value{Int: max(a, b)} }), ofFloats(math.Max)},
		"sqrt":   {ofFloat(math.Sqrt)},
		"exp":    {ofFloat(num.Exp)},
		"log":    {ofFloat(math.Log)},
		"sin":    {ofFloat(math.Sin)},
		"cos":    {ofFloat(math.Cos)},
		"floor":  rounding(math.Floor),
		"ceil":   rounding(math.Ceil),
		"round":  append(rounding(math.RoundToEven), binary(Float, Int, Float, roundTo)),
		"is_nan": {unary(Float, Bool, func(a Value) Value { return truth(math.IsNaN(a.Float)) })},

		"int": append(rounding(math.Trunc),
			unary(Bool, Int, func(a Value) Value { return Value{Int: bit(a.Bool)} }), unary(Text, Int, parseInt)),
		"float": {
			same(Float),
			unary(Bool, Float, func(a Value) Value { return Value{Float: float64(bit(a.Bool))} }),
			unary(Text, Float, parseFloat),
		},
		"text": texts,
		"hash": hashes(texts),
		"len": {
			unary(Text, Int, func(a Value) Value { return Value{Int: utf8.RuneCountInString(nfc.Of(a.Text))} }),
			unary(Vector, Int, func(a Value) Value { return Value{Int: len(a.Vector)} }),
		},
		"lower":       ofText(strings.ToLower),
		"upper":       ofText(strings.ToUpper),
		"contains":    testOfTexts(strings.Contains),
		"starts_with": testOfTexts(strings.HasPrefix),
		"ends_with":   testOfTexts(strings.HasSuffix),
		"part":        {{[]Type{Text, Text, Int}, Text, part}},
	}
})

func checkCall(name string, given int) error {
	takes := map[string][]int{"index": {0}, "is_null": {1}, "coalesce": {2}, "if": {3}}
	for function, all := range forms() {
		for _, f := range all {
			if unicode.IsLetter(rune(function[0])) {
				takes[function] = append(takes[function], len(f.takes))
			}
		}
	}
	counts, known := takes[name]
	if !known {
		names := slices.Sorted(maps.Keys(takes))
		hint := cmp.Or(suggest.Hint(name, names), "; choose from "+strings.Join(names, ", "))
		return fmt.Errorf("there is no function %q%s", name, hint)
	}
	if !slices.Contains(counts, given) {
		return fmt.Errorf("the number of arguments of %s is %d, not %d", name, slices.Max(counts), given)
	}
	return nil
}

func checkedInt(overflowed bool, n int) Value {
	if overflowed {
		return failure("the result does not fit an int64; use float(x)")
	}
	return Value{Int: n}
}

func times(a, b int) Value {
	return checkedInt(a != 0 && (a*b/a != b || a == -1 && b == math.MinInt), a*b)
}

// quotient rounds down, so that remainder has the sign of b.
func quotient(a, b int) Value {
	if b == 0 {
		return failure("%d is divided by zero", a)
	}
	return checkedInt(a == math.MinInt && b == -1, a/b-bit(a%b != 0 && (a < 0) != (b < 0)))
}

func remainder(a, b int) Value {
	q := quotient(a, b)
	return Value{Err: q.Err, Int: a - q.Int*b}
}

func modulo(x, y float64) float64 {
	m := math.Mod(x, y)
	if m != 0 && (m < 0) != (y < 0) {
		return m + y
	}
	return m
}

// power multiplies out a whole exponent, which keeps 10 ** 2 exact.
func power(x, y float64) float64 {
	switch {
	case y == 0.5:
		return math.Sqrt(x)
	case y != math.Trunc(y) || math.Abs(y) > 1<<62:
		return num.Exp(y * math.Log(x))
	case y < 0:
		return 1 / power(x, -y)
	}
	return num.Power(x, int(y))
}

func whole(x float64) Value {
	if math.IsNaN(x) || math.Abs(x) >= 1<<63 {
		return failure("%v does not fit an int64", x)
	}
	return Value{Int: int(x)}
}

func roundTo(x, digits Value) Value {
	if digits.Int < 0 || digits.Int > 300 {
		return failure("round keeps 0 to 300 digits, not %d", digits.Int)
	}
	return parseFloat(Value{Text: strconv.FormatFloat(x.Float, 'f', digits.Int, 64)})
}

func parseInt(a Value) Value {
	n, err := strconv.Atoi(strings.TrimSpace(a.Text))
	if err != nil {
		return failure("%q is not a whole number", a.Text)
	}
	return Value{Int: n}
}

func parseFloat(a Value) Value {
	x, err := strconv.ParseFloat(strings.TrimSpace(a.Text), 64)
	if err != nil {
		return failure("%q is not a number", a.Text)
	}
	return Value{Float: x}
}

// position counts from the end if i is negative.
func position(i, length int) (int, bool) {
	if i < 0 {
		i += length
	}
	return i, i >= 0 && i < length
}

func element(vector, index Value) Value {
	i, ok := position(index.Int, len(vector.Vector))
	if !ok {
		return failure("a vector of %d numbers has no [%d]; they count from 0", len(vector.Vector), index.Int)
	}
	return Value{Float: vector.Vector[i]}
}

func part(v []Value) Value {
	text, separator := v[0].Text, v[1].Text
	// Splitting at a mark such as / or _ needs no normalising, and so keeps a path's parts in the bytes that the disk has.
	if len(separator) != 1 || unicode.IsLetter(rune(separator[0])) {
		text, separator = nfc.Of(text), nfc.Of(separator)
	}
	parts := strings.Split(text, separator)
	i, ok := position(v[2].Int, len(parts))
	if !ok {
		return Value{Null: true}
	}
	return Value{Text: parts[i]}
}
