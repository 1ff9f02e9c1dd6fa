package columnar

import (
	"bytes"
	"encoding/base64"
	"errors"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/metadata"
	"github.com/apache/arrow/go/v15/parquet/pqarrow"
	"github.com/apache/arrow/go/v15/parquet/schema"

	"github.com/fovea-dag/fovea/schemas/internal/arrays"
)

// SchemaKey is where a Parquet footer keeps the Arrow schema of what was written.
const SchemaKey = "ARROW:schema"

// detachSchema takes the stored schema away from Arrow, which would fail on a
// type newer than itself, and restore layouts that it reads wrongly.
func detachSchema(meta *metadata.FileMetaData) (stored *arrow.Schema) {
	encoded := meta.KeyValueMetadata().FindValue(SchemaKey)
	meta.FileMetaData.KeyValueMetadata = nil
	if encoded == nil {
		return nil
	}
	_ = guarded(func() error { // without it, the types are Parquet's own
		message, err := base64.StdEncoding.DecodeString(*encoded)
		if err != nil {
			return err
		}
		if err := new(outline).readStream(bytes.NewReader(message), int64(len(message))); err != nil {
			return err
		}
		root(message[8:]).child(messageHeader).normaliseWidths(schemaFields) // the header follows a marker and its length
		reader, err := ipc.NewReader(bytes.NewReader(message))
		if err == nil && reader.Schema().NumFields() == meta.Schema.Root().NumFields() {
			stored = reader.Schema()
		}
		return err
	})
	return stored
}

// normaliseWidths rewrites, in a schema or a field, the numbers whose widths Arrow v15 refuses or does not expect.
// Parquet stores the width itself. If Arrow refused the schema, the other columns would lose their zones and durations.
func (t table) normaliseWidths(children int) {
	for _, place := range t.vector(children, 4) {
		field := t.at(place)
		details := field.child(fieldType)
		switch field.GetByteSlot(slot(fieldTypeType), 0) {
		case isInt:
			details.MutateInt32Slot(slot(intBitWidth), 64)
		case isDecimal:
			details.MutateInt32Slot(slot(decimalBitWidth), 256)
		}
		field.normaliseWidths(fieldChildren)
	}
}

// columnType is that of one of the file's columns, with any INT96 times in it in the given unit.
func (s *session) columnType(column int, int96 arrow.TimeUnit) (arrow.DataType, error) {
	var origin arrow.DataType
	if s.stored != nil {
		origin = s.stored.Field(column).Type
	}
	return s.fieldType(&s.reader.Manifest.Fields[column], origin, int96)
}

// fieldType corrects the type that Arrow v15 gives a field. origin, which may
// be nil, adds what Parquet cannot say: a zone's name, and that a number is a duration.
func (s *session) fieldType(field *pqarrow.SchemaField, origin arrow.DataType, int96 arrow.TimeUnit) (arrow.DataType, error) {
	if len(field.Children) > 0 {
		return arrays.MapChildren(field.Field.Type, func(i int, _ arrow.DataType) (arrow.DataType, error) {
			var inner arrow.DataType
			if nested, ok := origin.(arrow.NestedType); ok && i < nested.NumFields() {
				inner = nested.Fields()[i].Type
			}
			return s.fieldType(&field.Children[i], inner, int96)
		})
	}
	leaf := s.meta.Schema.Column(field.ColIndex)
	t := field.Field.Type
	switch logical := leaf.LogicalType().(type) {
	case schema.JSONLogicalType, schema.EnumLogicalType, schema.UUIDLogicalType:
		return arrow.BinaryTypes.String, nil
	case schema.IntervalLogicalType:
		return nil, errors.New("its type, an interval of months, days and milliseconds, is not supported")
	case *schema.TimestampLogicalType:
		stamp := &arrow.TimestampType{Unit: t.(*arrow.TimestampType).Unit}
		if was, ok := origin.(*arrow.TimestampType); ok && was.TimeZone != "" && logical.IsAdjustedToUTC() {
			stamp.TimeZone = was.TimeZone
		} else if logical.IsAdjustedToUTC() {
			stamp.TimeZone = "UTC"
		}
		return stamp, nil
	}
	switch {
	case !leaf.LogicalType().IsValid():
		return nil, errors.New("its type is not supported")
	case leaf.PhysicalType() == parquet.Types.Int96:
		return &arrow.TimestampType{Unit: int96}, nil
	case t.ID() == arrow.FIXED_SIZE_BINARY && origin != nil && arrow.IsInteger(origin.ID()): // as Polars stores them
		return nil, errors.New("its type, a 128-bit integer, is not supported")
	case t.ID() == arrow.INT64 && origin != nil && origin.ID() == arrow.DURATION:
		return origin, nil
	}
	return t, nil
}

func isUUID(leaf *schema.Column) bool { return leaf.LogicalType().Equals(schema.UUIDLogicalType{}) }
