package node

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// decimal keeps out what ParseFloat would also take: 0x10, 1_000, inf and nan.
var decimal = regexp.MustCompile(`^[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?$`)

// IsDecimal reports a scalar that is a number in base ten, even if quoted or written as 010.
func (n *Node) IsDecimal() bool { return n.Shape == Scalar && decimal.MatchString(n.Text) }

// Float reads a finite decimal number.
func (p *Problems) Float(n *Node, what string) (float64, bool) {
	value, err := strconv.ParseFloat(n.Text, 64)
	if !n.IsDecimal() || err != nil {
		p.notA(n, what, "a number")
		return 0, false
	}
	return value, true
}

// Int reads a whole decimal number: 10, 010 or 1e3, but not 2.7.
func (p *Problems) Int(n *Node, what string) (int, bool) {
	value, err := strconv.Atoi(n.Text)
	if err == nil {
		return value, true
	}
	if errors.Is(err, strconv.ErrRange) {
		p.Add(n.Pos, "%s is too large: %s", what, n.Text)
		return 0, false
	}
	float, err := strconv.ParseFloat(n.Text, 64)
	if !n.IsDecimal() || err != nil || float != math.Trunc(float) || math.Abs(float) > 1<<53 {
		p.notA(n, what, "a whole number")
		return 0, false
	}
	return int(float), true
}

// Bool reads true or false, or yes or no, in any letter case.
func (p *Problems) Bool(n *Node, what string) (value, ok bool) {
	switch strings.ToLower(n.Text) {
	case "true", "yes":
		return true, true
	case "false", "no":
		return false, true
	}
	p.notA(n, what, "true or false")
	return false, false
}

func (p *Problems) notA(n *Node, what, want string) {
	switch {
	case n.Shape != Scalar:
		p.Add(n.Pos, "%s must be %s, not %s", what, want, n.Shape)
	case decimal.MatchString(strings.Replace(n.Text, ",", ".", 1)) && !n.IsDecimal():
		p.Add(n.Pos, "%s must be %s, not %q; write numbers with a decimal point and no commas", what, want, n.Text)
	default:
		p.Add(n.Pos, "%s must be %s, not %q", what, want, n.Text)
	}
}
