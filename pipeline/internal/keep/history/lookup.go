package history

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"sync"
)

// A Lookup finds single jobs in a record. After an edit a run asks for few, and decoding all would be most of its time.
type Lookup struct {
	Header
	jobs map[string]func() *Job
}

// LookUpLatest opens the newest record that can be read. Without one, the lookup finds nothing.
func (h History) LookUpLatest() Lookup {
	ids, _ := h.IDs()
	for _, id := range slices.Backward(ids) {
		var text []byte
		err := h.read(id, func(r io.Reader) (err error) {
			text, err = io.ReadAll(r)
			return err
		})
		if err == nil {
			return newLookup(text)
		}
	}
	return Lookup{}
}

// newLookup knows a job's line by its first two fields. A quote inside a name is escaped, so neither mark can be part of one.
func newLookup(text []byte) Lookup {
	l := Lookup{jobs: make(map[string]func() *Job, bytes.Count(text, []byte("\n")))}
	_ = json.NewDecoder(bytes.NewReader(text)).Decode(&l.Header) // without it, only the run's id is unknown
	for line := range bytes.Lines(text) {
		if rest, isJob := bytes.CutPrefix(line, []byte(`{"name":`)); isJob {
			name, _, _ := bytes.Cut(rest, []byte(`,"stage":`))
			l.jobs[string(name)] = sync.OnceValue(func() (job *Job) {
				if json.Unmarshal(line, &job) != nil {
					return nil
				}
				return job
			})
		}
	}
	return l
}

// Job returns nil if the record has no job of that name.
func (l Lookup) Job(name string) *Job {
	quoted, _ := json.Marshal(name) // any string can be
	if decode := l.jobs[string(quoted)]; decode != nil {
		return decode()
	}
	return nil
}
