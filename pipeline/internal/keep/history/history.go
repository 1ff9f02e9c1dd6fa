// Package history records what each run left behind. A record is whole in
// itself: it lists every job of the pipeline, also those that the run left alone.
package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/fovea-dag/fovea/internal/suggest"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A State is how a job ended in a run.
type State string

// The states. A job that the run did not select is Untouched.
const (
	Ran       State = "ran"
	Cached    State = "cached"
	Failed    State = "failed"
	Skipped   State = "skipped"
	Untouched State = "untouched"
)

// Done reports that a job's outputs were current when the run ended.
func (s State) Done() bool { return s == Ran || s == Cached }

// Unfinished reports that the run set out to bring a job up to date, and did not.
func (s State) Unfinished() bool { return s == Failed || s == Skipped }

// Counts are a run's jobs by state.
type Counts struct {
	Ran     int `json:"ran"`
	Cached  int `json:"cached"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
}

// A Header is the first line of a record, which can be read alone.
type Header struct {
	ID      int               `json:"id"`
	Tag     string            `json:"tag,omitempty"`
	Started time.Time         `json:"started"`
	Seconds float64           `json:"seconds"`
	Select  []string          `json:"select,omitempty"`
	Set     []string          `json:"set,omitempty"`
	Params  map[string]string `json:"params,omitempty"`
	// From is the working folder, relative to the project's, if that is another and there is a Set.
	From string `json:"from,omitempty"`
	// Pulled marks the record of a pull, which ran nothing.
	Pulled bool `json:"pulled,omitempty"`
	// Sources is the manifest of the files that were kept, and Commit the one that Git had checked out.
	Sources content.Digest `json:"sources,omitzero"`
	Commit  string         `json:"commit,omitempty"`
	Counts
	// Outcome is the same for two runs that left every job alike.
	Outcome content.Digest `json:"outcome"`
}

// A Run is one record.
type Run struct {
	Header
	Stages []*graph.Stage
	Jobs   []*Job

	byName map[string]*Job
}

// A Job is a job as a run left it. Unless it is done, Made is from an earlier run, if there was one.
type Job struct {
	Name    string      `json:"name"`
	Stage   string      `json:"stage"`
	Labels  []ref.Label `json:"labels,omitempty"`
	State   State       `json:"state"`
	Reasons []string    `json:"reasons,omitempty"`
	Error   string      `json:"error,omitempty"`
	// Log is that of the failure, or else of the result.
	Log content.Item `json:"log,omitzero"`
	// Start is in seconds from that of the run, if the job was tried in it.
	Start   float64 `json:"start,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
	// Tried has the lines of an unfinished job's key in this run, without those of its inputs.
	Tried string `json:"tried,omitempty"`
	// From is the run that a job which is not done has Made from, or 0 if that was not recorded.
	From int `json:"from,omitempty"`
	Made
}

// Inherit gives a job that is not done what it had in the run before.
func (j *Job) Inherit(last *Job, before Header) {
	j.Made, j.Log, j.Seconds, j.From = last.Made, last.Log, last.Seconds, last.From
	if !last.Key.IsZero() && !before.Inherited(last) {
		j.From = before.ID
	}
}

// Inherited reports a job of this run that has its outputs from an earlier one. A pull takes those of a new job from the lock.
func (h Header) Inherited(job *Job) bool {
	locked := h.Pulled && job.State == Untouched && job.From == 0
	return !job.Key.IsZero() && !job.State.Done() && !locked
}

// Made is a job's last good result, and what it was made from.
type Made struct {
	Key     content.Digest `json:"key,omitzero"`
	Inputs  []Input        `json:"inputs,omitempty"`
	Outputs []store.Output `json:"outputs,omitempty"`
	// Vouched is accepted or resumed for a result that is the user's word.
	Vouched string `json:"vouched,omitempty"`
}

// An Input is a path or a job's output, at a port.
type Input struct {
	Port string `json:"port"`
	// From is ./PATH, with any glob, or JOB:PORT.
	From   string         `json:"from"`
	Mode   content.Mode   `json:"mode,omitempty"`
	Digest content.Digest `json:"digest,omitzero"`
}

// Job finds a job by name. A nil run has none.
func (r *Run) Job(name string) *Job {
	if r == nil {
		return nil
	}
	if r.byName == nil {
		r.byName = make(map[string]*Job, len(r.Jobs))
		for _, job := range r.Jobs {
			r.byName[job.Name] = job
		}
	}
	return r.byName[name]
}

// A History is a folder of records, ID.jsonl.gz: the header, the stages, then one line a job.
type History struct{ Dir string }

const suffix = ".jsonl.gz"

// Path is the file of a record.
func (h History) Path(id int) string { return filepath.Join(h.Dir, strconv.Itoa(id)+suffix) }

// IDs lists the records, oldest first.
func (h History) IDs() ([]int, error) { return h.list(suffix) }

// list returns the ids of the files that have a suffix, in order.
func (h History) list(suffix string) (ids []int, err error) {
	entries, err := disk.ReadDir(h.Dir)
	if disk.Absent(err) {
		return nil, nil
	}
	for _, entry := range entries {
		number, found := strings.CutSuffix(entry.Name(), suffix)
		if id, err := strconv.Atoi(number); err == nil && found {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids, err
}

func (h History) read(id int, decode func(io.Reader) error) error {
	packed, err := disk.ReadFile(h.Path(id))
	if err != nil {
		return err
	}
	return unpack(id, bytes.NewReader(packed), decode)
}

func unpack(id int, file io.Reader, decode func(io.Reader) error) error {
	text, err := gzip.NewReader(file)
	if err == nil {
		err = decode(text)
	}
	if err != nil {
		return fmt.Errorf("the record of run @%d is damaged (%w); fovea fsck --repair removes it", id, err)
	}
	return nil
}

// Header reads the start of a record.
func (h History) Header(id int) (header Header, _ error) {
	file, err := disk.Open(h.Path(id))
	if err != nil {
		return header, err
	}
	defer file.Close()
	err = unpack(id, file, header.decode)
	return header, err
}

// LastHeader is that of the newest record. It reads the whole file, so that a trace can follow.
func (h History) LastHeader() (header Header, found bool) {
	ids, _ := h.IDs()
	found = len(ids) > 0 && h.read(ids[len(ids)-1], header.decode) == nil
	return header, found
}

func (h *Header) decode(text io.Reader) error { return json.NewDecoder(text).Decode(h) }

// Read reads a record.
func (h History) Read(id int) (*Run, error) {
	run := &Run{}
	err := h.read(id, func(text io.Reader) error {
		d := json.NewDecoder(text)
		err := errors.Join(d.Decode(&run.Header), d.Decode(&run.Stages))
		for err == nil {
			job := &Job{}
			err = d.Decode(job)
			if err == io.EOF { //nolint:errorlint // a wrapped one is a record cut short
				return nil
			}
			run.Jobs = append(run.Jobs, job)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return run, nil
}

// Latest returns the newest record that can be read, or nil.
func (h History) Latest() *Run {
	ids, _ := h.IDs()
	for _, id := range slices.Backward(ids) {
		if run, err := h.Read(id); err == nil {
			return run
		}
	}
	return nil
}

// Append gives a run the next id, and records it. The caller holds the project's lock.
func (h History) Append(run *Run) error {
	ids, err := h.IDs()
	if err != nil {
		return err
	}
	dropped, _ := h.list(droppedSuffix) // the folder has just been listed
	run.ID = slices.Max(slices.Concat(ids, dropped, []int{0})) + 1
	var text bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&text, gzip.BestSpeed) // fails only for an unknown level
	encoder := json.NewEncoder(zipped)
	err = errors.Join(encoder.Encode(run.Header), encoder.Encode(run.Stages))
	for i := 0; err == nil && i < len(run.Jobs); i++ {
		err = encoder.Encode(run.Jobs[i])
	}
	if err := errors.Join(err, zipped.Close()); err != nil {
		return err
	}
	return disk.Replace(h.Path(run.ID), text.Bytes())
}

// ErrEmpty is the answer to any question before the first run.
var ErrEmpty = errors.New("nothing has been built yet; build it with: fovea run")

// CheckTag refuses a tag that could be read as something else.
func CheckTag(tag string) error {
	if !regexp.MustCompile(`^[a-zA-Z][\w.-]*$`).MatchString(tag) {
		return fmt.Errorf("%q cannot be a tag; start with a letter, and go on with letters, digits, dots, _ and -", tag)
	}
	return nil
}

// Find resolves what follows an @: an id, a tag, ~N, or "" for the latest run. A tag means its latest use.
func (h History) Find(name string) (*Run, error) {
	ids, err := h.IDs()
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		return nil, ErrEmpty
	}
	slices.Reverse(ids)
	digits, relative := strings.CutPrefix(cmp.Or(name, "~0"), "~")
	number, err := strconv.Atoi(digits)
	switch {
	case err != nil:
		return h.findTag(name, ids)
	case relative && (number < 0 || number >= len(ids)):
		return nil, fmt.Errorf("there is no run @%s; the history goes back to @~%d", name, len(ids)-1)
	case relative:
		return h.Read(ids[number])
	case !slices.Contains(ids, number):
		slices.Reverse(ids)
		return nil, absent(number, ids)
	}
	return h.Read(number)
}

func (h History) findTag(name string, newestFirst []int) (*Run, error) {
	var tags []string
	for _, id := range newestFirst {
		header, _ := h.Header(id) // a damaged record has no tag
		if header.Tag == name {
			return h.Read(id)
		}
		if header.Tag != "" {
			tags = append(tags, header.Tag)
		}
	}
	return nil, fmt.Errorf("no run has the tag %q%s", name, suggest.HintOrList(name, tags))
}
