package columnar

import (
	"errors"
	"math"
	"time"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/parquet"
	fallback "github.com/parquet-go/parquet-go"

	"github.com/fovea-dag/fovea/internal/nfc"
)

// An int96Column holds times as Spark and Impala write them. They can have any year, and an int64 of nanoseconds
// reaches only from 1677 to 2262, so the unit depends on the values.
type int96Column struct {
	index  int            // in the schema
	coarse arrow.DataType // its type in microseconds
	far    bool
}

var errTooFar = errors.New("it holds a time over 290,000 years away; correct it, or leave it out with the drop of table.import")

// findInt96 reads all such times, since the footer gives no range for them.
func (p *Parquet) findInt96(s *session) error {
	return p.each(func(i int, field arrow.Field) error {
		coarse, err := s.columnType(p.places[i], arrow.Microsecond)
		if err != nil || arrow.TypeEqual(coarse, field.Type) {
			return err
		}
		far, err := s.hasFarTimes(p.places[i])
		p.int96 = append(p.int96, int96Column{i, coarse, far})
		return err
	})
}

func (s *session) hasFarTimes(column int) (far bool, _ error) {
	meta := s.meta
	for leaf := range meta.Schema.NumColumns() {
		inColumn := meta.Schema.ColumnRoot(leaf) == meta.Schema.Root().Field(column)
		if !inColumn || meta.Schema.Column(leaf).PhysicalType() != parquet.Types.Int96 {
			continue
		}
		for group := range meta.RowGroups {
			values, err := s.newCursor(group, leaf)
			if err != nil {
				return false, err
			}
			for values.peek(); len(values.ahead) > 0; values.peek() {
				v := values.next()
				if v.IsNull() {
					continue
				}
				t := int96Time(v)
				if !fits(t, time.UnixMicro) {
					return false, errTooFar
				}
				far = far || !fits(t, unixNano)
			}
			if values.err != nil {
				return false, values.err
			}
		}
	}
	return far, nil
}

// FarTimes names, in NFC, the columns that must be given to UseMicroseconds before the file is read.
func (p *Parquet) FarTimes() (names []string) {
	for _, c := range p.int96 {
		if c.far {
			names = append(names, nfc.Of(p.schema.Field(c.index).Name))
		}
	}
	return names
}

// UseMicroseconds changes the unit of the INT96 times in some columns. Finer digits are cut off.
func (p *Parquet) UseMicroseconds(columns map[string]bool) {
	fields := p.schema.Fields()
	for _, c := range p.int96 {
		if columns[nfc.Of(fields[c.index].Name)] {
			fields[c.index].Type = c.coarse
		}
	}
	p.schema = arrow.NewSchema(fields, nil)
}

// int96Time reads the nanoseconds of the day, and then the Julian day.
func int96Time(v fallback.Value) time.Time {
	const julian1970 = 2440588
	words := v.Int96()
	return time.Unix((int64(int32(words[2]))-julian1970)*86400, int64(words[1])<<32|int64(words[0]))
}

func unixNano(n int64) time.Time { return time.Unix(0, n) }

// fits reports whether an int64 of some unit can hold t.
func fits(t time.Time, ofTicks func(int64) time.Time) bool {
	return !t.Before(ofTicks(math.MinInt64)) && !t.After(ofTicks(math.MaxInt64))
}

func ticks(t time.Time, unit arrow.TimeUnit) arrow.Timestamp {
	if unit == arrow.Microsecond {
		return arrow.Timestamp(t.UnixMicro())
	}
	return arrow.Timestamp(t.UnixNano())
}
