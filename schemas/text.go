package schemas

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/schemas/internal/arrays"
	"github.com/fovea-dag/fovea/schemas/internal/textual"
)

// Text gives a cell of any type as text, "" for a null, so that any column can
// serve as labels. Times are ISO 8601, lists JSON and bytes base64.
func (c Column) Text(row int) string { return cellText(c.Array, row) }

// Canonical is [Column.Text] in Unicode's composed form, NFC. Compare and group by it: an accented letter has two
// spellings, and a file's name often has the one that a keyboard does not give.
func (c Column) Canonical(row int) string { return nfc.Of(c.Text(row)) }

const clock = "15:04:05.999999999"

func cellText(values arrow.Array, i int) string {
	if arrays.IsNull(values, i) {
		return ""
	}
	switch a := values.(type) {
	case *array.Float64:
		return floatText(a.Value(i), 64)
	case *array.Float32, *array.Float16:
		return floatText(number[float64](a, i), 32)
	case *array.Decimal128:
		return decimalText(a.Value(i).BigInt(), a.DataType())
	case *array.Decimal256:
		return decimalText(a.Value(i).BigInt(), a.DataType())
	case *array.Timestamp:
		t := a.DataType().(*arrow.TimestampType)
		if t.TimeZone == "" {
			return instant(a, i).Format("2006-01-02T" + clock)
		}
		return instant(a, i).Format(time.RFC3339Nano)
	case *array.Time32:
		return clockText(a.Value(i).ToTime(a.DataType().(*arrow.Time32Type).Unit))
	case *array.Time64:
		return clockText(a.Value(i).ToTime(a.DataType().(*arrow.Time64Type).Unit))
	case *array.Dictionary:
		return cellText(a.Dictionary(), a.GetValueIndex(i))
	case array.ListLike, *array.Struct:
		return string(appendJSON(nil, a, i, true))
	}
	return values.ValueStr(i)
}

// clockText tells the end of a day, which databases allow, from its start.
func clockText(t time.Time) string {
	if t.Equal(time.Unix(24*60*60, 0)) {
		return "24:00:00"
	}
	return t.Format(clock)
}

func floatText(x float64, bits int) string {
	if v := math.Abs(x); v >= 1e-4 && v < 1e16 {
		return strconv.FormatFloat(x, 'f', -1, bits)
	}
	return strconv.FormatFloat(x, 'g', -1, bits)
}

func decimalText(digits *big.Int, t arrow.DataType) string {
	scale := int(t.(arrow.DecimalType).GetScale())
	x, _ := new(big.Rat).SetString(digits.String() + "e" + strconv.Itoa(-scale))
	return x.FloatString(max(0, scale))
}

// instant is Timestamp.ToTime, which overflows outside the years 1678 to 2262.
func instant(a *array.Timestamp, i int) time.Time {
	tick := int64(a.DataType().(*arrow.TimestampType).Unit.Multiplier())
	n, perSecond := int64(a.Value(i)), 1e9/tick
	return time.Unix(n/perSecond, n%perSecond*tick).UTC()
}

// exportedText is cellText, except that a float keeps its point, and so its type when it is read back.
func exportedText(values arrow.Array, i int) string {
	text := cellText(values, i)
	if arrow.IsFloating(values.DataType().ID()) && text != "" && !strings.ContainsAny(text, ".eIN") {
		return text + ".0"
	}
	return text
}

// appendJSON writes NaN and the infinities as Python does if keepNaN is set, and else as null.
func appendJSON(out []byte, values arrow.Array, i int, keepNaN bool) []byte {
	if arrays.IsNull(values, i) {
		return append(out, "null"...)
	}
	switch a := values.(type) {
	case *array.Dictionary:
		return appendJSON(out, a.Dictionary(), a.GetValueIndex(i), keepNaN)
	case array.ListLike:
		out = append(out, '[')
		for at, end := a.ValueOffsets(i); at < end; at++ {
			out = appendJSON(out, a.ListValues(), int(at), keepNaN)
			if at+1 < end {
				out = append(out, ',')
			}
		}
		return append(out, ']')
	case *array.Struct:
		out = append(out, '{')
		for j, field := range a.DataType().(*arrow.StructType).Fields() {
			if j > 0 {
				out = append(out, ',')
			}
			out = appendJSON(append(out, textual.Quote(field.Name)+":"...), a.Field(j), i, keepNaN)
		}
		return append(out, '}')
	}
	text := exportedText(values, i)
	switch id := values.DataType().ID(); {
	case !arrow.IsInteger(id) && !arrow.IsFloating(id) && !arrow.IsDecimal(id) && id != arrow.BOOL:
		text = textual.Quote(text)
	case !strings.ContainsAny(text, "IN"):
	case keepNaN:
		text = strings.TrimPrefix(strings.Replace(text, "Inf", "Infinity", 1), "+")
	default:
		text = "null"
	}
	return append(out, text...)
}
