package schemas

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/suggest"
)

// A Contract lists the columns that a table must have.
type Contract struct {
	Name   string
	Fields []Field

	row    reflect.Type
	decode func(*Table) error
	// images is set if encoded files can stand for the columns of an [Image].
	images bool
}

// A Field is one required column.
type Field struct {
	Name string
	Type string // as [Column.Type] names it
	Doc  string
}

// Any is the row of a port that takes or gives any table.
type Any struct{}

// ContractOf describes the row type R. One that is not built in is named after R, in lower case.
func ContractOf[R any]() Contract {
	row := reflect.TypeFor[R]()
	if i := slices.IndexFunc(builtIn, func(c Contract) bool { return c.row == row }); i >= 0 {
		return builtIn[i]
	}
	return named[R](strings.ToLower(row.Name()))
}

// Contracts lists the built-in contracts.
func Contracts() []Contract { return slices.Clone(builtIn) }

func named[R any](name string) Contract {
	c := Contract{Name: name, row: reflect.TypeFor[R](), images: isImageRow[R]()}
	for name, field := range columnFields(c.row) {
		c.Fields = append(c.Fields, Field{name, typeName(fieldType(field)), field.Tag.Get("doc")})
	}
	c.decode = func(t *Table) error {
		_, err := Decode[R](t)
		return err
	}
	return c
}

func fieldType(field reflect.StructField) arrow.DataType {
	return arrowType(reflect.Zero(reflect.SliceOf(field.Type)).Interface())
}

var fieldTypes = map[string]arrow.DataType{
	"bool":          arrow.FixedWidthTypes.Boolean,
	"int64":         arrow.PrimitiveTypes.Int64,
	"float64":       arrow.PrimitiveTypes.Float64,
	"string":        arrow.BinaryTypes.String,
	"binary":        arrow.BinaryTypes.Binary,
	"list<int64>":   intList,
	"list<float64>": floatList,
	"list<string>":  stringList,
}

// Validate reports a Type that no column can have. Beside the types of a
// [Value] there are timestamp, date and any.
func (f Field) Validate() error {
	known := []string{
		"bool", "int64", "float64", "string", "binary", "list<int64>", "list<float64>", "list<string>", "timestamp", "date", "any",
	}
	if slices.Contains(known, f.Type) {
		return nil
	}
	return fmt.Errorf("there is no column type %q%s", f.Type, suggest.HintOrList(f.Type, known))
}

func (f Field) accepts(c Column) bool {
	if want, ok := fieldTypes[f.Type]; ok {
		return readable(c.Array.DataType(), want)
	}
	return f.Type == "any" || strings.HasPrefix(c.Type(), f.Type)
}

// types lists the fields by their names in NFC.
func (c *Contract) types() map[string]string {
	if c == nil {
		return nil
	}
	types := make(map[string]string, len(c.Fields))
	for _, f := range c.Fields {
		types[nfc.Of(f.Name)] = f.Type
	}
	return types
}

// Check reports how t, a table or a batch of one, breaks the contract. Of encoded images, it reads only the headers.
func (c Contract) Check(t *Table) (err error) {
	if c.images {
		t, err = t.withSamples(inspectFile)
		if err != nil {
			return err
		}
	}
	for _, f := range c.Fields {
		column, err := t.Column(f.Name)
		if err != nil {
			return err
		}
		if !f.accepts(column) {
			return column.mismatch(f.Type)
		}
	}
	if c.decode != nil {
		return c.decode(t)
	}
	return nil
}
