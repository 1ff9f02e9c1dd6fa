package disk

import (
	"bytes"
	"encoding/gob"
)

// SaveValue is [Replace] for a Go value. It uses gob because, unlike JSON, that keeps a file name that is not UTF-8.
func SaveValue[T any](path string, value T) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(value); err != nil {
		return err
	}
	return Replace(path, data.Bytes())
}

// LoadValue undoes [SaveValue].
func LoadValue[T any](path string, into *T) error {
	data, err := ReadFile(path)
	if err != nil {
		return err
	}
	return gob.NewDecoder(bytes.NewReader(data)).Decode(into)
}
