// Package kind is the engine's view of a kind: its ports and parameters, and how to
// call it. Package stage builds that view from a struct.
package kind

import (
	"context"
	"crypto/sha256"
	"embed"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/fovea-dag/fovea/internal/gosource"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/params"
	"github.com/fovea-dag/fovea/schemas"
)

//go:embed *.go
var source embed.FS

func init() { gosource.Register("github.com/fovea-dag/fovea/pipeline/internal/describe/kind", source) }

// A Handle is a Kind with nothing exported, which lets package stage hand one to its users.
type Handle struct {
	name string
	kind func() *Kind
}

// Seal wraps a kind, which is described when first asked for, so that unused ones cost a program's start nothing.
func Seal(name string, describe func() *Kind) Handle { return Handle{name, sync.OnceValue(describe)} }

// Name is the kind's.
func (h Handle) Name() string { return h.name }

// Kind unwraps a handle.
func (h Handle) Kind() *Kind { return h.kind() }

// A Kind is a function from ports and parameters to ports.
type Kind struct {
	Name, Doc       string
	Inputs, Outputs []Port
	Params          []params.Param
	// Struct is the type whose fields are the ports and parameters.
	Struct reflect.Type
	// Invoke binds ports into a copy of the struct that Decode made, and runs it.
	Invoke func(ctx context.Context, values params.Values, call *Call) error
	// NeedsWhole reports parameters for which a port that is marked [Each] is not that.
	NeedsWhole func(values params.Values) bool
}

// A Port is an input or an output.
type Port struct {
	Name, Doc string
	Contract  *schemas.Contract // nil for files
	Optional  bool              // an input that may be left out
	Default   bool              // the output that is meant when none is named
	Like      string            // the input whose contract an output has
	Flow      Flow
	// When is PARAMETER=TEXT for an output that a job has only then.
	When string
}

// Writes reports whether a job with these parameters has an output.
func (k *Kind) Writes(output Port, values params.Values) bool {
	name, text, conditional := strings.Cut(output.When, "=")
	at := slices.IndexFunc(k.Params, func(p params.Param) bool { return p.Name == name })
	return !conditional || values.Texts == nil || values.Texts[at] == node.Quote(text)
}

// Decode reads a stage's `with`, which may be nil. What is missing is reported at stagePos.
func (k *Kind) Decode(with *node.Node, stagePos node.Pos, problems *node.Problems) params.Values {
	return params.Decode(k.Name, k.Struct, k.Params, with, stagePos, problems)
}

// A Call is what the engine gives one job of a kind.
type Call struct {
	// Job is its name, for messages.
	Job    string
	Inputs map[string][]File
	// OutDir holds a folder for each output port, where the kind leaves one file or folder.
	OutDir   string
	Log      func(line string)
	Warn     func(message string)
	Progress func(done, total int)
	// ExtraCore takes an idle core, if there is one, until release is called.
	ExtraCore func() (release func(), ok bool)
	// Parts is nil unless the kind may write parts itself.
	Parts Parts
	// Same and Loaded are nil unless the call is for one part. Loaded has the ports that all parts read.
	Same   func(what, value string)
	Loaded map[string]*Loaded
}

// A File is one file at an input port.
type File struct {
	Path   string
	Name   string // relative to the port
	Origin string // what the user calls it
	Place  string // as in [schemas.Source]
	Labels *schemas.Table
	Digest [sha256.Size]byte
	// Check, if set, must pass before the file is read.
	Check func() error
}
