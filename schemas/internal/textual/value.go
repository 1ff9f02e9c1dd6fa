package textual

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// A value is JSON, with its keys in order and its numbers as they were typed.
type value struct {
	kind kind
	text string
	held *members // apart, since most values are scalars and a file may have millions
}

type members struct {
	keys  []string
	items []value // of a list, or one for each key
}

func (v value) keys() []string {
	if v.held == nil {
		return nil
	}
	return v.held.keys
}

func (v value) items() []value {
	if v.held == nil {
		return nil
	}
	return v.held.items
}

func (v *value) add(item value) {
	if v.held == nil {
		v.held = &members{}
	}
	v.held.items = append(v.held.items, item)
}

func (v value) get(key string) value {
	if i := slices.Index(v.keys(), key); i >= 0 {
		return v.items()[i]
	}
	return value{}
}

func (v *value) set(key string, item value) {
	v.kind = object
	v.add(item)
	v.held.keys = append(v.held.keys, key)
}

// String is a scalar's text, "" for null, and JSON for anything else.
func (v value) String() string {
	if v.kind < list {
		return v.text
	}
	parts := make([]string, len(v.items()))
	for i, item := range v.items() {
		parts[i] = item.String()
		switch item.kind {
		case null:
			parts[i] = "null"
		case text:
			parts[i] = Quote(item.text)
		}
		if v.kind == object {
			parts[i] = Quote(v.keys()[i]) + ":" + parts[i]
		}
	}
	if v.kind == object {
		return "{" + strings.Join(parts, ",") + "}"
	}
	return "[" + strings.Join(parts, ",") + "]"
}

// Quote writes text as a JSON string.
func Quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string and a Builder cannot fail
	return strings.TrimSuffix(out.String(), "\n")
}

const maxDepth = 64

// A parser reads JSON as Python writes it. encoding/json refuses its NaN and
// Infinity, which are just what a diverged training run reports.
type parser struct {
	in          io.ByteScanner
	line, bytes int
	token       []byte
	err         error // the first fault, after which there is no more input
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("line %d: %s", p.line, fmt.Sprintf(format, args...))
	}
}

const end = -1

func (p *parser) next() int {
	if p.err != nil {
		return end
	}
	c, err := p.in.ReadByte()
	if err != nil {
		if !errors.Is(err, io.EOF) {
			p.err = err
		}
		return end
	}
	p.bytes++
	return int(c)
}

// peek passes over white space.
func (p *parser) peek() int {
	for {
		switch c := p.next(); c {
		case '\n':
			p.line++
		case ' ', '\t', '\r':
		case end:
			return end
		default:
			_ = p.in.UnreadByte() // cannot fail after a read
			return c
		}
	}
}

func (p *parser) take(c int) bool { return p.peek() == c && p.next() == c }

func (p *parser) unexpected(want string) {
	if p.peek() == end {
		p.fail("the file ends where JSON needs %s; it may have been cut short", want)
		return
	}
	found := p.word()
	if found == "" {
		found = string(rune(p.next()))
	}
	p.refuse(found, want)
}

func (p *parser) refuse(found, want string) {
	if p.err == nil {
		p.err = checkEncoding(found, p.line)
	}
	p.fail("JSON needs %s here, not %s", want, brief(found))
}

// each calls item for every member of a list or object whose opening bracket has been taken.
func (p *parser) each(closing int, item func()) {
	if p.take(closing) {
		return
	}
	for item(); p.take(','); {
		item()
	}
	if !p.take(closing) {
		p.unexpected(fmt.Sprintf("a comma or %c", closing))
	}
}

func (p *parser) value(depth int) (v value) {
	switch {
	case depth > maxDepth:
		p.fail("lists and objects may be nested %d deep", maxDepth)
	case p.take('"'):
		return value{kind: text, text: p.quoted()}
	case p.take('['):
		v.kind = list
		p.each(']', func() { v.add(p.value(depth + 1)) })
	case p.take('{'):
		v.kind = object
		seen := map[string]bool{}
		p.each('}', func() {
			key := p.key()
			if seen[key] {
				p.fail("the key %s is given twice", brief(key))
			}
			seen[key] = true
			v.set(key, p.value(depth+1))
		})
	default:
		return p.bare()
	}
	return v
}

func (p *parser) key() string {
	if !p.take('"') {
		p.unexpected("a key in double quotes")
	}
	key := p.quoted()
	if !p.take(':') {
		p.unexpected("a colon")
	}
	return key
}

func (p *parser) quoted() string {
	p.token = append(p.token[:0], '"')
	escaped := false
	for c := p.next(); c != '"'; c = p.next() {
		if c == '\\' {
			p.token, c, escaped = append(p.token, '\\'), p.next(), true
		}
		if c == end || c == '\n' {
			p.fail("a quotation mark is never closed")
			return ""
		}
		p.token = append(p.token, byte(c))
	}
	text := string(p.token[1:])
	if p.err == nil {
		p.err = checkEncoding(text, p.line)
	}
	if escaped && json.Unmarshal(append(p.token, '"'), &text) != nil {
		p.fail(`%s has a backslash that JSON does not allow; write \\ for one`, brief(text))
	}
	return text
}

func (p *parser) word() string {
	p.token = p.token[:0]
	for c := p.next(); c != end; c = p.next() {
		if strings.IndexByte(" \t\r\n,:[]{}\"", byte(c)) >= 0 || len(p.token) > 1000 {
			_ = p.in.UnreadByte() // cannot fail after a read
			break
		}
		p.token = append(p.token, byte(c))
	}
	return string(p.token)
}

func (p *parser) bare() value {
	switch word := p.word(); {
	case word == "":
		p.unexpected("a value")
	case word == "null":
	case word == "true" || word == "false":
		return value{kind: boolean, text: word}
	case word == "NaN" || word == "Infinity" || word == "-Infinity":
		return value{kind: fraction, text: word}
	case !json.Valid(p.token):
		p.refuse(word, "a value")
	case strings.ContainsAny(word, ".eE"):
		return value{kind: fraction, text: word}
	default:
		if _, err := strconv.ParseInt(word, 10, 64); err != nil {
			return value{kind: text, text: word} // as a float64 it would lose digits
		}
		return value{kind: whole, text: word}
	}
	return value{}
}

// readList reads a cell that is a JSON list and nothing more.
func readList(cell string) (value, bool) {
	if !strings.HasPrefix(cell, "[") {
		return value{}, false
	}
	p := &parser{in: strings.NewReader(cell)}
	v := p.value(0)
	return v, p.peek() == end && p.err == nil
}
