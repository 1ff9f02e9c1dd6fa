package kind

import (
	"context"
	"sync"

	"github.com/fovea-dag/fovea/schemas"
)

// Flow says how the rows at an input port reach the output.
type Flow int

// The flows.
const (
	// Each is a port whose rows give their output one by one, so that the kind can run on one part at a time.
	Each Flow = iota + 1
	// Through is a port whose rows come out again, though what comes of one may depend on the others.
	Through
)

// Parts serves a job that writes a table in parts. What it hands back may come from an earlier run of the same code and parameters.
type Parts interface {
	// Has reports whether an output is in parts.
	Has(output string) bool
	// At lists the parts at an input, each as files to open together. It is nil if the input is not in parts.
	At(input string) [][]File
	// Ends cuts rows with these ids and sizes in bytes, and returns where each part ends.
	Ends(ids []string, sizes []int) []int
	// Remember returns what compute gives for some files.
	Remember(what string, files []File, compute func() ([]byte, error)) ([]byte, error)
	// Make makes these the job's parts, and returns the note of each.
	Make(ctx context.Context, parts []Part) (notes []string, _ error)
	// Reuse reports whether the file at a path in an output folder is known by what it is made from, and so need not be written.
	Reuse(path string, madeFrom []byte) bool
}

// A Part is named by its files and rows, which must be all that Write reads beside the parameters.
type Part struct {
	Files func() []File
	// Rows may be nil, if Files are a table.
	Rows func() (*schemas.Table, error)
	// Write may return a note, which is kept with the part.
	Write func(*Call) (note string, _ error)
}

// Sources checks files, and describes them for [schemas.Open].
func Sources(files []File, contract *schemas.Contract) ([]schemas.Source, error) {
	sources := make([]schemas.Source, len(files))
	for i, file := range files {
		if file.Check != nil {
			if err := file.Check(); err != nil {
				return nil, err
			}
		}
		sources[i] = schemas.Source{Path: file.Path, Name: file.Origin, Place: file.Place, Labels: file.Labels, Contract: contract}
	}
	return sources, nil
}

// Loaded is a table that is read once for all parts, such as a model.
type Loaded struct {
	sync.Once
	Batch any // a stage.Batch
	Err   error
}
