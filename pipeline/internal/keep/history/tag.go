package history

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// SetTag gives a record another tag, or none. All else stays, even what a later release wrote. The caller holds the project's lock.
func (h History) SetTag(id int, tag string) error {
	var header map[string]json.RawMessage
	var rest []byte
	err := h.read(id, func(r io.Reader) error {
		text, err := io.ReadAll(r)
		first, after, _ := bytes.Cut(text, []byte("\n"))
		rest = after
		return errors.Join(err, json.Unmarshal(first, &header))
	})
	if err != nil {
		return err
	}
	header["tag"], _ = json.Marshal(tag) // any text can be
	var text bytes.Buffer
	zipped := gzip.NewWriter(&text)
	err = json.NewEncoder(zipped).Encode(header)
	_, failure := zipped.Write(rest)
	if err := errors.Join(err, failure, zipped.Close()); err != nil {
		return err
	}
	return disk.Replace(h.Path(id), text.Bytes())
}

// Tagged lists the records that have a tag, oldest first.
func (h History) Tagged(tag string) ([]int, error) {
	ids, err := h.IDs()
	return slices.DeleteFunc(ids, func(id int) bool {
		header, _ := h.Header(id) // a damaged record has no tag
		return header.Tag != tag
	}), err
}
