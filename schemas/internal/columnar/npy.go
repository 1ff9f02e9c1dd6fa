package columnar

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/memory"

	"github.com/fovea-dag/fovea/schemas/internal/arrays"
)

// NPYMagic starts a NumPy file.
const NPYMagic = "\x93NUMPY"

// An NPY is an array in NumPy's format, as a table with a row for each index of its first axis:
// a column value for one axis, features for two, and images for more.
type NPY struct {
	path   string
	start  int64
	shape  []int
	schema *arrow.Schema
	// An item is one number or text, of size bytes.
	item               arrow.DataType
	size               int
	bigEndian, fortran bool
}

var npyTypes = map[string]arrow.DataType{
	"b1": arrow.FixedWidthTypes.Boolean, "f2": arrow.FixedWidthTypes.Float16,
	"f4": arrow.PrimitiveTypes.Float32, "f8": arrow.PrimitiveTypes.Float64,
	"i1": arrow.PrimitiveTypes.Int8, "i2": arrow.PrimitiveTypes.Int16, "i4": arrow.PrimitiveTypes.Int32, "i8": arrow.PrimitiveTypes.Int64,
	"u1": arrow.PrimitiveTypes.Uint8, "u2": arrow.PrimitiveTypes.Uint16,
	"u4": arrow.PrimitiveTypes.Uint32, "u8": arrow.PrimitiveTypes.Uint64,
}

var npyFields = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`["'](descr|fortran_order|shape)["']\s*:\s*(?:["']([^"']*)|\(([^)]*)|(\w+))`)
})

// OpenNPY reads the header, which is a Python dictionary.
func OpenNPY(path string) (*NPY, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	head, err := io.ReadAll(io.LimitReader(file, 1<<16))
	if err != nil || len(head) < 12 {
		return nil, errors.Join(err, errNPYCut)
	}
	n := &NPY{path: path, start: 10 + int64(binary.LittleEndian.Uint16(head[8:]))}
	if version := head[6]; version > 1 {
		n.start = 12 + int64(binary.LittleEndian.Uint32(head[8:]))
	}
	fields := map[string]string{}
	for _, match := range npyFields().FindAllStringSubmatch(string(head[:min(int64(len(head)), n.start)]), -1) {
		fields[match[1]] = match[2] + match[3] + match[4]
	}
	if n.start > info.Size() {
		return nil, errNPYCut
	}
	n.fortran = fields["fortran_order"] == "True"
	if err := n.setType(fields["descr"]); err != nil {
		return nil, err
	}
	if err := n.setShape(fields["shape"], info.Size()-n.start); err != nil {
		return nil, err
	}
	return n, n.setSchema()
}

var errNPYCut = errors.New("the array is cut short; copy or save it again")

func (n *NPY) setType(descr string) error {
	code := strings.TrimLeft(descr, "<>|=")
	n.bigEndian, n.item = strings.HasPrefix(descr, ">"), npyTypes[code]
	size, _ := strconv.ParseUint(code[min(1, len(code)):], 10, 24)
	n.size = int(size)
	if strings.HasPrefix(code, "U") && size > 0 {
		n.item, n.size = arrow.BinaryTypes.String, 4*n.size
	}
	if n.item == nil {
		return errors.New("the array is not of plain numbers or text: objects, records, dates and complex numbers are not read; " +
			"convert it with astype, or save it as Parquet")
	}
	return nil
}

func (n *NPY) setShape(tuple string, bytesThere int64) error {
	for _, word := range strings.FieldsFunc(tuple, func(r rune) bool { return strings.ContainsRune(", L", r) }) {
		length, err := strconv.ParseUint(word, 10, 40)
		if err != nil {
			return fmt.Errorf("the array is damaged: its shape is (%.40s)", tuple)
		}
		n.shape = append(n.shape, int(length))
	}
	if len(n.shape) == 0 {
		n.shape = []int{1}
	}
	rowBytes := float64(n.size)
	for _, length := range n.shape[1:] {
		rowBytes *= float64(length)
	}
	switch {
	case rowBytes == 0 || rowBytes > 1<<30:
		return fmt.Errorf("the array has the shape (%s), and a row must hold between one number and 1 GiB", tuple)
	case rowBytes*float64(n.shape[0]) > float64(bytesThere):
		return errNPYCut
	}
	return nil
}

func (n *NPY) setSchema() error {
	var fields []arrow.Field
	switch axes := len(n.shape); {
	case axes == 1:
		fields = []arrow.Field{arrays.Field("value", n.item)}
	case axes == 2:
		fields = []arrow.Field{arrays.Field("features", arrow.ListOf(n.item))}
	case axes > 4 || axes == 4 && n.shape[3] != 1 && n.shape[3] != 3:
		return fmt.Errorf("the array has the shape %v; save images as (rows, height, width, 3), with transpose if the channels "+
			"come first, and anything else as (rows, numbers), with reshape", n.shape)
	case !slices.Contains([]string{"uint8", "uint16", "float32", "float64"}, n.item.Name()):
		return fmt.Errorf("an array of the shape %v is images, which are uint8, uint16, float32 or float64, not %s; convert it with astype",
			n.shape, n.item)
	default:
		whole := arrow.PrimitiveTypes.Int64
		fields = []arrow.Field{
			arrays.Field("image", arrow.BinaryTypes.Binary), arrays.Field("height", whole), arrays.Field("width", whole),
			arrays.Field("dtype", arrow.BinaryTypes.String),
		}
	}
	n.schema = arrow.NewSchema(fields, nil)
	return nil
}

// Schema gives the columns.
func (n *NPY) Schema() *arrow.Schema { return n.schema }

// Rows is the length of the first axis.
func (n *NPY) Rows() int { return n.shape[0] }

func (n *NPY) itemsInRow() int {
	items := 1
	for _, length := range n.shape[1:] {
		items *= length
	}
	return items
}

// Read hands the rows to use in batches, until it returns an error.
func (n *NPY) Read(use func(arrow.Record) error) error {
	file, err := os.Open(n.path)
	if err != nil {
		return err
	}
	defer file.Close()
	rowBytes := n.itemsInRow() * n.size
	step := rowsPerBatch(int64(n.Rows()), int64(n.Rows()*rowBytes))
	for from := 0; from < n.Rows(); from += step {
		rows := min(step, n.Rows()-from)
		data, err := n.load(file, from, rows)
		if err == nil {
			err = use(array.NewRecord(n.schema, n.columns(data, rows), int64(rows)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// load gives rows in C's order, little-endian. In Fortran's, the first index is the one that varies fastest.
func (n *NPY) load(file io.ReaderAt, from, rows int) ([]byte, error) {
	items := n.itemsInRow()
	data := make([]byte, rows*items*n.size)
	if !n.fortran {
		if _, err := file.ReadAt(data, n.start+int64(from*items*n.size)); err != nil {
			return nil, err
		}
	}
	run := make([]byte, rows*n.size)
	for item := 0; n.fortran && item < items; item++ {
		stored, rest := 0, item
		for _, length := range slices.Backward(n.shape[1:]) {
			stored, rest = stored*length+rest%length, rest/length
		}
		if _, err := file.ReadAt(run, n.start+int64((stored*n.Rows()+from)*n.size)); err != nil {
			return nil, err
		}
		for row := range rows {
			copy(data[(row*items+item)*n.size:], run[row*n.size:][:n.size])
		}
	}
	if n.bigEndian {
		unit := n.size
		if n.item.ID() == arrow.STRING {
			unit = 4
		}
		for number := range slices.Chunk(data, unit) {
			slices.Reverse(number)
		}
	}
	return data, nil
}

func (n *NPY) columns(data []byte, rows int) []arrow.Array {
	if len(n.shape) == 1 {
		return []arrow.Array{n.items(data)}
	}
	offsets := func(step int) *memory.Buffer {
		starts := make([]int32, rows+1)
		for i := range starts {
			starts[i] = int32(i * step)
		}
		return memory.NewBufferBytes(arrow.Int32Traits.CastToBytes(starts))
	}
	if len(n.shape) == 2 {
		buffers, items := []*memory.Buffer{nil, offsets(n.shape[1])}, []arrow.ArrayData{n.items(data).Data()}
		return []arrow.Array{array.MakeFromData(array.NewData(n.schema.Field(0).Type, rows, buffers, items, 0, 0))}
	}
	buffers := []*memory.Buffer{nil, offsets(len(data) / rows), memory.NewBufferBytes(data)}
	columns := []arrow.Array{array.MakeFromData(array.NewData(arrow.BinaryTypes.Binary, rows, buffers, nil, 0, 0))}
	for _, length := range n.shape[1:3] {
		sides := array.NewInt64Builder(memory.DefaultAllocator)
		sides.AppendValues(slices.Repeat([]int64{int64(length)}, rows), nil)
		columns = append(columns, sides.NewArray())
	}
	dtypes := array.NewStringBuilder(memory.DefaultAllocator)
	dtypes.AppendValues(slices.Repeat([]string{n.item.Name()}, rows), nil)
	return append(columns, dtypes.NewArray())
}

func (n *NPY) items(data []byte) arrow.Array {
	builder := array.NewBuilder(memory.DefaultAllocator, n.item)
	switch b := builder.(type) {
	case *array.BooleanBuilder:
		for _, flag := range data {
			b.Append(flag != 0)
		}
	case *array.StringBuilder:
		for item := range slices.Chunk(data, n.size) {
			var text []rune
			for letter := range slices.Chunk(item, 4) {
				text = append(text, rune(min(binary.LittleEndian.Uint32(letter), math.MaxInt32)))
			}
			b.Append(strings.TrimRight(string(text), "\x00"))
		}
	default:
		return array.MakeFromData(array.NewData(n.item, len(data)/n.size, []*memory.Buffer{nil, memory.NewBufferBytes(data)}, nil, 0, 0))
	}
	return builder.NewArray()
}
