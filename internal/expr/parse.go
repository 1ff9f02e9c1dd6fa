// Package expr evaluates small expressions over the rows of a table. Operators
// and their precedence are Python's; nulls behave as in SQL.
package expr

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/fovea-dag/fovea/internal/xslices"
)

// maxLength also bounds how deeply the parser and a bound expression recurse.
const maxLength = 10_000

// An Expr is a constant, a column, or an operator or function with its arguments.
type Expr struct {
	constant *Bound
	column   string
	call     string
	args     []*Expr
	source   string // of the outermost
}

// Columns lists the names that it reads.
func (e *Expr) Columns() (names []string) {
	if e.constant == nil && e.call == "" {
		return []string{e.column}
	}
	for _, arg := range e.args {
		names = append(names, arg.Columns()...)
	}
	return xslices.Unique(names)
}

// UsesIndex reports whether the value depends on a row's place in its table.
func (e *Expr) UsesIndex() bool {
	return e.call == "index" || slices.ContainsFunc(e.args, (*Expr).UsesIndex)
}

var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[\pL_](?:\.?[\pL\pM\d_])*|'[^']*'|"[^"]*"|` +
		"`[^`]+`" + `|\*\*|//|[<>=!]=|[-+*/%<>()\[\],])`)
})

type parser struct {
	source string
	at     int // where token starts
	token  string
	err    error
}

// Parse checks an expression's syntax and the names of its functions.
func Parse(source string) (*Expr, error) {
	if len(source) > maxLength {
		return nil, fmt.Errorf("an expression may have %d characters, and this has %d", maxLength, len(source))
	}
	p := &parser{source: source}
	p.next()
	e := p.or()
	if p.token != "" {
		p.fail("unexpected %s; text needs quotes, and a column name with spaces `backticks`", p.token)
	}
	if p.err == nil {
		e.source = source
	}
	return e, p.err
}

// fail keeps the first fault, and ends the input so that every loop stops.
func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("in %q, at character %d: %s", p.source, utf8.RuneCountInString(p.source[:p.at])+1, fmt.Sprintf(format, args...))
	}
	p.at, p.token = len(p.source), ""
}

func (p *parser) next() (previous string) {
	previous = p.token
	rest := strings.TrimLeft(p.source[p.at+len(p.token):], " \t\r\n")
	p.at, p.token = len(p.source)-len(rest), tokenPattern().FindString(rest)
	if p.token == "" && rest != "" {
		stray, _ := utf8.DecodeRuneInString(rest)
		const unclosed = "; it is never closed"
		hints := map[rune]string{
			'=':  "; compare with ==",
			'&':  "; write and",
			'|':  "; write or",
			'!':  "; write not",
			'^':  "; a power is **",
			'\'': unclosed,
			'"':  unclosed,
			'`':  unclosed,
		}
		p.fail("unexpected %c%s", stray, hints[stray])
	}
	return previous
}

func (p *parser) take(token string) bool {
	if p.token != token {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(token string) {
	if !p.take(token) {
		p.fail("%s is missing", token)
	}
}

func call(name string, args ...*Expr) *Expr { return &Expr{call: name, args: args} }

func (p *parser) chain(operand func() *Expr, operators ...string) *Expr {
	e := operand()
	for slices.Contains(operators, p.token) {
		e = call(p.next(), e, operand())
	}
	return e
}

func (p *parser) or() *Expr      { return p.chain(p.and, "or") }
func (p *parser) and() *Expr     { return p.chain(p.not, "and") }
func (p *parser) sum() *Expr     { return p.chain(p.product, "+", "-") }
func (p *parser) product() *Expr { return p.chain(p.signed, "*", "/", "//", "%") }

func (p *parser) not() *Expr {
	if p.take("not") {
		return call("not", p.not())
	}
	return p.comparison()
}

func (p *parser) comparison() *Expr {
	e := p.sum()
	switch {
	case comparisons[p.token] != nil:
		e = call(p.next(), e, p.sum())
	case p.take("in"):
		e = p.member(e)
	case p.take("not"):
		p.expect("in")
		e = call("not", p.member(e))
	}
	if comparisons[p.token] != nil {
		p.fail("comparisons do not chain; join them with and")
	}
	return e
}

func (p *parser) member(e *Expr) *Expr {
	p.expect("[")
	return call("in", append([]*Expr{e}, p.list("]")...)...)
}

func (p *parser) list(end string) (items []*Expr) {
	for p.token != end {
		items = append(items, p.or())
		if !p.take(",") {
			break
		}
	}
	p.expect(end)
	return items
}

func (p *parser) signed() *Expr {
	if p.take("-") {
		return call("*", literal(Int, Value{Int: -1}), p.signed())
	}
	e := p.atom()
	for p.take("[") {
		e = call("[]", e, p.or())
		p.expect("]")
	}
	if p.take("**") {
		return call("**", e, p.signed())
	}
	return e
}

func literal(t Type, v Value) *Expr {
	return &Expr{constant: &Bound{t, func(int) Value { return v }}}
}

func (p *parser) atom() *Expr {
	switch token := p.token; {
	case token == "" || token != "(" && strings.ContainsAny(token[:1], "+*/%<>=!)[],"):
		p.fail("a value is missing")
		return nil
	case p.take("("):
		defer p.expect(")")
		return p.or()
	case p.take("true"), p.take("True"):
		return literal(Bool, truth(true))
	case p.take("false"), p.take("False"):
		return literal(Bool, truth(false))
	case p.take("null"):
		return literal(Null, Value{Null: true})
	case token[0] == '\'' || token[0] == '"':
		return literal(Text, Value{Text: p.next()[1 : len(token)-1]})
	case token[0] == '`':
		return &Expr{column: p.next()[1 : len(token)-1]}
	case strings.ContainsAny(token[:1], ".0123456789"):
		return p.number()
	}
	name := p.next()
	if !p.take("(") {
		return &Expr{column: name}
	}
	e := call(name, p.list(")")...)
	if err := checkCall(name, len(e.args)); err != nil {
		p.fail("%v", err)
	}
	return e
}

func (p *parser) number() *Expr {
	defer p.next()
	if n, err := strconv.Atoi(p.token); err == nil {
		return literal(Int, Value{Int: n})
	}
	x, err := strconv.ParseFloat(p.token, 64)
	if err != nil {
		p.fail("%s is too large", p.token)
	}
	return literal(Float, Value{Float: x})
}
