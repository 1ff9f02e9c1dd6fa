package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// A Result is what a job made. Its file has a line of checksum, a line of JSON, and the lines of the key.
type Result struct {
	Key     content.Digest   `json:"-"`
	Lines   string           `json:"-"`
	Outputs []Output         `json:"outputs"` // sorted by port
	Log     content.Item     `json:"log,omitzero"`
	Notes   []content.Digest `json:"notes,omitempty"` // objects that explain the key, or index the parts
	Rows    Rows             `json:"rows,omitzero"`
	Started time.Time        `json:"started"`
	Seconds float64          `json:"seconds"`
}

// An Output is the file or folder at a port.
type Output struct {
	Port string `json:"port"`
	content.Item
}

// Items leaves out the ports.
func Items(outputs []Output) []content.Item {
	items := make([]content.Item, len(outputs))
	for i, output := range outputs {
		items[i] = output.Item
	}
	return items
}

// Encode gives the bytes of a result's file.
func (r *Result) Encode() []byte {
	body, _ := json.Marshal(r) // it holds nothing that JSON cannot
	body = append(append(body, '\n'), r.Lines...)
	return append([]byte(content.Of(body).String()+"\n"), body...)
}

// DecodeResult refuses a file that is damaged, is another key's, or names a place outside its job's folder.
func DecodeResult(key content.Digest, text []byte) (*Result, error) {
	checksum, body, _ := bytes.Cut(text, []byte("\n"))
	head, lines, _ := bytes.Cut(body, []byte("\n"))
	r := &Result{Key: key, Lines: string(lines)}
	var sum content.Digest
	if sum.UnmarshalText(checksum) != nil || sum != content.Of(body) || content.Of(lines) != key || json.Unmarshal(head, r) != nil ||
		slices.ContainsFunc(r.Outputs, func(o Output) bool { return !o.Valid() }) {
		return nil, &DamageError{What: "the record of its result"}
	}
	return r, nil
}

// Result returns nil and no error for a key that has none, not even a remote's.
func (s *Store) Result(key content.Digest) (*Result, error) {
	if r, err := s.resultIn(results, key); r != nil || err != nil {
		return r, err
	}
	return s.RemoteResult(key), nil
}

func (s *Store) resultIn(folder string, key content.Digest) (*Result, error) {
	text, err := disk.ReadImmutable(s.path(folder, key))
	if disk.Absent(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return DecodeResult(key, text)
}

// Hit returns a key's result if all its outputs are there. Any other miss than a plain one is an error.
func (s *Store) Hit(key content.Digest) (*Result, error) {
	r, err := s.resultIn(results, key)
	if r == nil {
		return nil, err
	}
	for _, output := range r.Outputs {
		if err := s.Holds(output.Item); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// IsDamage reports an error that running a job again can mend.
func IsDamage(err error) bool {
	_, is := errors.AsType[*DamageError](err)
	return is
}
