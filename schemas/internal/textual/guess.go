package textual

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/xslices"
)

// markers stand for a missing value, except in a column of text.
var markers = []string{"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", `\N`}

// A reading is one way to understand every cell of a column that has been seen so far.
type reading struct {
	convention string // a decimal mark, or an order of day, month and year
	read       func(cell string) scalar
	kind       kind
	digest     uint64  // of the values: readings that agree on it need not be told apart
	sum, last  float64 // of the numbers
	fine, far  bool    // some time has nanoseconds; some time is beyond their range
}

func (r *reading) see(cell string) {
	s := r.read(cell)
	r.kind = merge(r.kind, s.kind)
	r.digest = (r.digest^uint64(s.n))*0x100000001b3 + math.Float64bits(s.x) + r.digest>>32
	r.fine = r.fine || s.nanos%1000 != 0
	r.far = r.far || max(s.n, -s.n) >= math.MaxInt64/int64(1e9)
	r.sum += s.x
	r.last = s.x
}

// A place is a cell that a message points to.
type place struct {
	line int
	cell string
}

// A guess narrows down a column's type, cell by cell, and then converts its cells.
// With no readings and no lists left, the column is text.
type guess struct {
	name, forced string
	missing      []string
	verbatim     bool // an empty cell is "", and not null
	byContract   bool // what forces the type
	labels       *labelSigns
	readings     []*reading
	lists        *shape
	ambiguous    place // the first cell that two readings disagree on
	clash        place // the cell that ended the last reading, if every cell is a number in some convention
}

func newGuess(name string, in Input) *guess {
	g := &guess{name: name, forced: in.typeOf(name), missing: in.Missing, verbatim: in.AsText}
	need := in.Needs[nfc.Of(name)]
	if g.forced == "" && slices.Contains([]string{"string", "bool", "int64", "float64", "date", "timestamp"}, need) {
		g.forced, g.byContract = need, true
	}
	forced := g.forced != ""
	offer := func(convention, only string, read func(string) scalar, types ...string) {
		if (only == "" || only == convention) && (!forced || slices.Contains(types, g.forced)) {
			start := map[string]kind{"bool": boolean, "int64": whole, "float64": fraction, "date": date}[g.forced]
			g.readings = append(g.readings, &reading{convention: convention, read: read, kind: start})
		}
	}
	offer("", "", func(cell string) scalar { return readBool(cell, forced) }, "bool")
	for _, mark := range []string{".", ","} {
		offer(mark, in.Decimal, func(cell string) scalar { return readNumber(cell, mark[0], forced) }, "int64", "float64")
	}
	for _, order := range []string{"dmy", "mdy", "ymd"} {
		offer(order, in.DateOrder, func(cell string) scalar { return readTime(cell, order) }, "date", "timestamp")
	}
	if !forced {
		g.lists, g.labels = &shape{}, newLabelSigns(name)
	}
	return g
}

func (g *guess) isText() bool { return len(g.readings) == 0 && g.lists == nil }

func (g *guess) keepAsText() { g.readings, g.lists = nil, nil }

func (g *guess) isMissing(cell string) bool {
	return slices.Contains(markers, cell) || nfc.Contains(g.missing, cell)
}

func (g *guess) see(cell string, line int) error {
	if g.isText() && g.clash.line == 0 {
		return nil
	}
	cell = strings.TrimSpace(cell)
	if g.isMissing(cell) {
		return nil
	}
	if g.lists != nil {
		if v, ok := readList(cell); ok {
			g.lists.see(v)
		} else {
			g.lists = nil
		}
	}
	wasNumeric := g.clash.line > 0 || len(g.readings) == 1 && isNumeric(g.readings[0].kind)
	alive := g.readings[:0]
	for _, r := range g.readings {
		r.see(cell)
		if r.kind == text || g.forced == "int64" && r.kind != whole || g.forced == "date" && r.kind != date {
			continue
		}
		alive = append(alive, r)
		if g.ambiguous.line == 0 && r.digest != alive[0].digest {
			g.ambiguous = place{line, strings.Clone(cell)}
		}
	}
	g.readings = alive
	if len(alive) > 0 {
		if g.labels != nil && isNumeric(alive[0].kind) {
			g.labels.see(cell, alive[0].last)
		}
		return nil
	}
	switch {
	case g.byContract:
		return fmt.Errorf("line %d: column %q holds %s, and %s is needed", line, g.name, brief(cell), g.forced)
	case g.forced != "":
		return fmt.Errorf("line %d: column %q is to be %s, and holds %s; correct the cell, or list it in missing",
			line, g.name, g.forced, brief(cell))
	case !wasNumeric || !isNumber(cell):
		g.clash = place{}
	case g.clash.line == 0:
		g.clash = place{line, strings.Clone(cell)}
	}
	return nil
}

// keepLabels leaves as text what only looks like numbers.
func (g *guess) keepLabels() {
	if g.labels != nil && g.labels.areLabels() {
		g.keepAsText()
	}
}

// endsInSum reports that the last number is the sum of those above it, as far as a spreadsheet would show.
func (g *guess) endsInSum() bool {
	return slices.ContainsFunc(g.readings, func(r *reading) bool { return math.Abs(r.sum-2*r.last) < 0.005*math.Abs(r.last) })
}

func isNumeric(k kind) bool { return k == whole || k == fraction }

func isNumber(cell string) bool {
	return readNumber(cell, '.', false).kind != text || readNumber(cell, ',', false).kind != text
}

// resolveReadings picks one reading for each column. Where its own cells allow several, the
// file's other columns decide, and for numbers the separator; else it is an error.
func resolveReadings(guesses []*guess, separator rune) error {
	shown := map[string]bool{}
	for _, g := range guesses {
		if g.verbatim { // it was read as numbers only to find a row of totals
			g.readings, g.lists, g.clash = nil, nil, place{}
		}
		g.keepLabels()
		if len(g.readings) == 1 {
			shown[g.readings[0].convention] = true
		}
	}
	for _, g := range guesses {
		if g.clash.line > 0 {
			return fmt.Errorf("line %d: column %q holds %s, whose decimal mark is not that of the numbers above it; "+
				"correct the cell, or read the file with table.import and set types: {%s: string}",
				g.clash.line, g.name, brief(g.clash.cell), g.name)
		}
		if slices.ContainsFunc(g.readings, func(r *reading) bool { return r.digest != g.readings[0].digest }) {
			if err := g.choose(shown, separator); err != nil {
				return fmt.Errorf("line %d: in column %q, %s %w", g.ambiguous.line, g.name, brief(g.ambiguous.cell), err)
			}
		}
	}
	return nil
}

func (g *guess) choose(shown map[string]bool, separator rune) error {
	favoured := xslices.Filter(g.readings, func(r *reading) bool { return shown[r.convention] })
	if !isNumeric(g.readings[0].kind) {
		g.readings = favoured
		if len(favoured) != 1 {
			return fmt.Errorf("is a date whose order of day, month and year is in doubt; "+
				"read the file with table.import and set date_order to dmy, mdy or ymd, or types: {%s: string}", g.name)
		}
		return nil
	}
	usual := g.readings[0]
	if separator == ';' {
		usual = g.readings[1]
	}
	marksFraction := strings.Contains(g.ambiguous.cell, usual.convention)
	switch {
	case len(favoured) == 1 && (favoured[0] == usual || !marksFraction):
		g.readings = favoured
	case len(favoured) == 0 && marksFraction, len(favoured) == 2 && marksFraction && separator != ';':
		g.readings = []*reading{usual}
	default:
		return fmt.Errorf("could be a fraction or have its thousands marked; read the file with table.import and set decimal to %q or %q",
			".", ",")
	}
	return nil
}

func (g *guess) dataType() arrow.DataType {
	if len(g.readings) == 0 {
		if g.lists != nil {
			return g.lists.dataType()
		}
		return arrow.BinaryTypes.String
	}
	r := g.readings[0]
	if r.kind < localTime && g.forced != "timestamp" {
		return scalarTypes[r.kind]
	}
	t := &arrow.TimestampType{Unit: arrow.Microsecond}
	if r.fine && !r.far {
		t.Unit = arrow.Nanosecond
	}
	if r.kind == zonedTime {
		t.TimeZone = "UTC"
	}
	return t
}

var scalarTypes = [...]arrow.DataType{
	null: arrow.Null, boolean: arrow.FixedWidthTypes.Boolean, whole: arrow.PrimitiveTypes.Int64,
	fraction: arrow.PrimitiveTypes.Float64, date: arrow.FixedWidthTypes.Date32, text: arrow.BinaryTypes.String,
}

// add appends a cell to a builder of the guess's type.
func (g *guess) add(b array.Builder, cell string) {
	trimmed := strings.TrimSpace(cell)
	switch {
	case g.isText() && (g.verbatim || cell != "" && !nfc.Contains(g.missing, trimmed)):
		b.(*array.StringBuilder).Append(cell)
	case g.isMissing(trimmed):
		b.AppendNull()
	case len(g.readings) == 0:
		v, _ := readList(trimmed)
		g.lists.add(b, v)
	default:
		addScalar(b, g.readings[0].read(trimmed))
	}
}

func addScalar(b array.Builder, s scalar) {
	switch b := b.(type) {
	case *array.BooleanBuilder:
		b.Append(s.n == 1)
	case *array.Int64Builder:
		b.Append(s.n)
	case *array.Float64Builder:
		b.Append(s.x)
	case *array.Date32Builder:
		b.Append(arrow.Date32(s.n / 86400))
	case *array.TimestampBuilder:
		tick := int64(b.Type().(*arrow.TimestampType).Unit.Multiplier())
		b.Append(arrow.Timestamp(s.n*(1e9/tick) + int64(s.nanos)/tick))
	default:
		b.AppendNull()
	}
}

// Column types cells that were written with a decimal point and the year first.
func Column(name string, cells []string, forced string) (arrow.Array, error) {
	g := newGuess(name, Input{Options: Options{Decimal: ".", DateOrder: "ymd", Types: map[string]string{name: forced}}})
	for i, cell := range cells {
		if g.see(cell, i+1) != nil {
			return nil, fmt.Errorf("row %d: column %q is to be %s, and holds %s", i+1, name, forced, brief(cell))
		}
	}
	g.keepLabels()
	b := array.NewBuilder(memory.DefaultAllocator, g.dataType())
	for _, cell := range cells {
		g.add(b, cell)
	}
	return b.NewArray(), nil
}
