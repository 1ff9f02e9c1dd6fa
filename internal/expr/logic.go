package expr

import (
	"cmp"
	"math"
	"slices"

	"github.com/fovea-dag/fovea/internal/nfc"
)

// comparisons lists, for each operator, the results of cmp.Compare that make it true.
var comparisons = map[string][]int{"==": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}

func compare(name string, args []Bound) (Bound, bool) {
	holds := comparisons[name]
	args, ok := unify(args)
	if !ok || args[0].Type == Vector {
		return Bound{}, false
	}
	if args[0].Type == Text {
		args = []Bound{canonical(args[0]), canonical(args[1])}
	}
	return strict(Bool, args, func(v []Value) Value {
		a, b := v[0], v[1] // the fields of the other types are zero in both
		if math.IsNaN(a.Float) || math.IsNaN(b.Float) {
			return truth(name == "!=")
		}
		byNumber := cmp.Or(cmp.Compare(a.Int, b.Int), cmp.Compare(a.Float, b.Float))
		return truth(slices.Contains(holds, cmp.Or(byNumber, cmp.Compare(a.Text, b.Text), bit(a.Bool)-bit(b.Bool))))
	}), true
}

// canonical spells text in NFC. It remembers the last, so that a constant is converted once.
func canonical(b Bound) Bound {
	var given, converted string
	return Bound{Text, func(row int) Value {
		v := b.At(row)
		if v.Text != given {
			given, converted = v.Text, nfc.Of(v.Text)
		}
		v.Text = converted
		return v
	}}
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// lenient holds the functions that can give a value even if an argument is null or would fail.
var lenient = map[string]func([]Bound) (Bound, bool){
	"and":      func(args []Bound) (Bound, bool) { return connective(false, args) },
	"or":       func(args []Bound) (Bound, bool) { return connective(true, args) },
	"in":       member,
	"if":       choose,
	"coalesce": coalesce,
	"is_null":  isNull,
}

// connective is "or" if decisive is true, and "and" if it is false. It short-circuits at the first argument with that value.
func connective(decisive bool, args []Bound) (Bound, bool) {
	for _, arg := range args {
		if arg.Type != Bool && arg.Type != Null {
			return Bound{}, false
		}
	}
	return Bound{Bool, func(row int) Value {
		result := truth(!decisive)
		for _, arg := range args {
			if v := arg.At(row); v.Null {
				result = v
			} else if v.Err != nil || v.Bool == decisive {
				return v
			}
		}
		return result
	}}, true
}

func member(args []Bound) (Bound, bool) {
	var tests []Bound
	var subject Value
	for _, item := range args[1:] {
		test, ok := compare("==", []Bound{{args[0].Type, func(int) Value { return subject }}, item})
		if !ok {
			return Bound{}, false
		}
		tests = append(tests, test)
	}
	either, _ := connective(true, tests)
	return Bound{Bool, func(row int) Value {
		subject = args[0].At(row)
		return either.At(row)
	}}, true
}

func choose(args []Bound) (Bound, bool) {
	condition, isBool := convert(args[0], Bool)
	branches, ok := unify(args[1:])
	if !ok || !isBool {
		return Bound{}, false
	}
	return Bound{branches[0].Type, func(row int) Value {
		v := condition.At(row)
		if v.Err != nil {
			return v
		}
		return branches[bit(!v.Bool)].At(row)
	}}, true
}

func coalesce(args []Bound) (Bound, bool) {
	args, ok := unify(args)
	if !ok {
		return Bound{}, false
	}
	return Bound{args[0].Type, func(row int) Value {
		if v := args[0].At(row); !v.Null {
			return v
		}
		return args[1].At(row)
	}}, true
}

func isNull(args []Bound) (Bound, bool) {
	return Bound{Bool, func(row int) Value {
		v := args[0].At(row)
		return Value{Err: v.Err, Bool: v.Null}
	}}, true
}
