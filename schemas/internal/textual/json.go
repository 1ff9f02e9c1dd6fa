package textual

import (
	"bufio"
	"cmp"
	"fmt"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/fovea-dag/fovea/internal/nfc"
)

// JSON is a file of JSON or JSON Lines whose columns have been typed.
type JSON struct {
	in      Input
	row     shape
	guesses map[string]*guess // for the columns whose type is given
	rows    int
}

// OpenJSON reads the whole file, to type its columns.
func OpenJSON(in Input) (*JSON, error) {
	f := &JSON{in: in, row: shape{kind: object}, guesses: map[string]*guess{}}
	var guesses []*guess
	err := f.scan(func(row value, line, _ int) error {
		f.rows++
		f.row.see(row)
		if len(f.row.keys) > maxColumns {
			return fmt.Errorf("line %d: a table may have %d columns, and these objects have more keys", line, maxColumns)
		}
		for i, key := range row.keys() {
			if !in.AsText && in.typeOf(key) == "" {
				continue
			}
			if f.guesses[key] == nil {
				f.guesses[key] = newGuess(key, in)
				guesses = append(guesses, f.guesses[key])
			}
			if err := f.guesses[key].see(row.items()[i].String(), line); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && len(f.row.keys) == 0 {
		f.rows = 0
	}
	return f, cmp.Or(err, in.checkTypes(f.row.keys), resolveReadings(guesses, ','))
}

// scan visits each row: of a list of objects, of objects one after another, or of one object that holds a table.
func (f *JSON) scan(visit func(row value, line, bytes int) error) error {
	return f.in.read(func(text *bufio.Reader) error {
		p := &parser{in: text, line: 1}
		emit := func(row value, line int) {
			if p.err == nil && row.kind != object {
				p.err = fmt.Errorf(`line %d: each row must be an object, such as {"id": 1}, and this is %s`,
					line, brief(cmp.Or(row.String(), "null")))
			} else if p.err == nil {
				p.err, p.bytes = visit(row, line, p.bytes), 0
			}
		}
		if p.take('[') {
			p.each(']', func() {
				p.peek()
				line := p.line
				emit(p.value(1), line)
			})
			if p.peek() != end {
				p.unexpected("nothing more")
			}
			return p.err
		}
		if f.in.Format == "json" && p.peek() == end {
			p.fail("the file is empty")
		}
		for first := true; p.peek() != end; first = false {
			line := p.line
			v := p.value(0)
			if first && f.in.Format == "json" && v.kind == object && p.peek() == end {
				for row := range f.unfold(v) {
					emit(row, line)
				}
			} else {
				emit(v, line)
			}
		}
		return p.err
	})
}

// Rows is the number of rows.
func (f *JSON) Rows() int { return f.rows }

// Schema lists the columns.
func (f *JSON) Schema() *arrow.Schema {
	fields := f.row.fields()
	for i, field := range fields {
		if g := f.guesses[field.Name]; g != nil {
			fields[i].Type = g.dataType()
		}
	}
	return arrow.NewSchema(fields, nil)
}

// KeepAsText undoes the typing of the columns whose names, in NFC, are in isText.
func (f *JSON) KeepAsText(isText map[string]bool) {
	for i, key := range f.row.keys {
		if isText[nfc.Of(key)] {
			f.row.parts[i].kind = text
		}
	}
}

// Read hands the rows to use in batches, until it returns an error.
func (f *JSON) Read(use func(arrow.Record) error) error {
	b := newBatcher(f.Schema(), use)
	return b.finish(f.scan(func(row value, _, bytes int) error {
		for i, item := range f.row.arrange(row) {
			if g := f.guesses[f.row.keys[i]]; g != nil {
				g.add(b.Field(i), item.String())
			} else {
				f.row.parts[i].add(b.Field(i), item)
			}
		}
		return b.endRow(bytes)
	}))
}
