package columnar

import (
	"encoding/binary"
	"errors"
	"io"

	flatbuffers "github.com/google/flatbuffers/go"
)

// Arrow tells a batch's length only by loading all of it, and allocates whatever
// a damaged header asks for. So the headers are read, and checked, here first.
// A slot is a field's place in its table in Arrow's Schema.fbs, Message.fbs or File.fbs.
const (
	messageType, messageHeader, messageBodyLength   = 1, 2, 3
	footerSchema, footerDictionaries, footerBatches = 1, 2, 3
	schemaFields, schemaMetadata                    = 1, 2
	fieldName, fieldChildren, fieldMetadata         = 0, 5, 6
	fieldTypeType, fieldType                        = 2, 3
	intBitWidth, decimalBitWidth                    = 0, 2
	batchLength, batchBuffers, batchViewCounts      = 0, 2, 4
	dictionaryBatch                                 = 1
)

// The types of message.
const isSchema, isDictionary, isRecordBatch = 1, 2, 3

// Two types of field.
const isInt, isDecimal = 2, 7

var errTruncated = errors.New("the file is cut short or damaged")

type table struct{ flatbuffers.Table }

func root(bytes []byte) table {
	return table{flatbuffers.Table{Bytes: bytes, Pos: flatbuffers.GetUOffsetT(bytes)}}
}

func slot(n int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*n) }

func (t table) at(place flatbuffers.UOffsetT) table {
	return table{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(place)}}
}

// offset is where field n is, from the table's start, or 0 if it is absent.
func (t table) offset(n int) flatbuffers.UOffsetT { return flatbuffers.UOffsetT(t.Offset(slot(n))) }

func (t table) child(n int) table { return t.at(t.Pos + t.offset(n)) }

// vector lists where each item of a vector is. It panics if they do not fit.
func (t table) vector(n, itemBytes int) (places []flatbuffers.UOffsetT) {
	offset := t.offset(n)
	if offset == 0 {
		return nil
	}
	start := t.Vector(offset)
	for i := range len(t.Bytes[start:len(t.Bytes):len(t.Bytes)][:t.VectorLen(offset)*itemBytes]) / itemBytes {
		places = append(places, start+flatbuffers.UOffsetT(i*itemBytes))
	}
	return places
}

// checkFields walks a schema or a field, which panics if it counts more than it holds.
func (t table) checkFields(children, metadata, depth int) {
	if depth > 64 {
		panic("its types are nested too deeply")
	}
	t.vector(metadata, 4)
	for _, place := range t.vector(children, 4) {
		t.at(place).checkFields(fieldChildren, fieldMetadata, depth+1)
	}
}

// checkBatch panics if a column of views counts more buffers than the batch has.
func (t table) checkBatch() {
	for _, place := range t.vector(batchViewCounts, 8) {
		if t.GetUint64(place) > uint64(len(t.vector(batchBuffers, 16))) {
			panic("a batch lacks some of its buffers")
		}
	}
}

func readAt(in io.ReaderAt, size, offset, length int64) ([]byte, error) {
	if offset < 0 || length < 0 || length > size-offset {
		return nil, errTruncated
	}
	bytes := make([]byte, length)
	_, err := in.ReadAt(bytes, offset)
	return bytes, err
}

// An outline is what the headers say.
type outline struct {
	names []string
	rows  int
}

func (o *outline) readSchema(schema table) {
	schema.checkFields(schemaFields, schemaMetadata, 0)
	for _, place := range schema.vector(schemaFields, 4) {
		field, name := schema.at(place), ""
		if offset := field.offset(fieldName); offset != 0 {
			name = string(field.ByteVector(field.Pos + offset))
		}
		o.names = append(o.names, name)
	}
}

// readMessage returns where the next message starts: size, after the last.
func (o *outline) readMessage(in io.ReaderAt, size, offset int64) (next int64, err error) {
	length := int64(-1) // the continuation marker, which old writers leave out
	for tries := 0; length == -1 && tries < 2; tries, offset = tries+1, offset+4 {
		word, err := readAt(in, size, offset, 4)
		if err != nil {
			return 0, err
		}
		length = int64(int32(binary.LittleEndian.Uint32(word)))
	}
	if length == 0 {
		return size, nil
	}
	header, err := readAt(in, size, offset, length)
	if err != nil {
		return 0, err
	}
	message := root(header)
	switch content := message.child(messageHeader); message.GetByteSlot(slot(messageType), 0) {
	case isSchema:
		o.readSchema(content)
	case isDictionary:
		content.child(dictionaryBatch).checkBatch()
	case isRecordBatch:
		content.checkBatch()
		o.rows += int(content.GetInt64Slot(slot(batchLength), 0))
	}
	body := message.GetInt64Slot(slot(messageBodyLength), 0)
	if o.rows < 0 || body < 0 || body > size-offset-length {
		return 0, errTruncated
	}
	return offset + length + body, nil
}

func (o *outline) readStream(in io.ReaderAt, size int64) (err error) {
	for offset := int64(0); err == nil && offset < size; {
		offset, err = o.readMessage(in, size, offset)
	}
	return err
}

func (o *outline) readFile(in io.ReaderAt, size int64) error {
	tail, err := readAt(in, size, size-10, 10)
	if err != nil || string(tail[4:]) != "ARROW1" {
		return errTruncated
	}
	length := int64(binary.LittleEndian.Uint32(tail))
	bytes, err := readAt(in, size, size-10-length, length)
	if err != nil {
		return err
	}
	footer := root(bytes)
	o.readSchema(footer.child(footerSchema))
	const blockBytes = 24 // the offset, and the lengths of the header and the body
	for _, block := range append(footer.vector(footerDictionaries, blockBytes), footer.vector(footerBatches, blockBytes)...) {
		_, err := o.readMessage(in, size, footer.GetInt64(block))
		if err != nil || int64(footer.GetUint32(block+8)) > size || footer.GetUint64(block+16) > uint64(size) {
			return errTruncated
		}
	}
	return nil
}
