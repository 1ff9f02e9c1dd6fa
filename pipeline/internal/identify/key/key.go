// Package key writes down all that a job can see, and says how two such records differ.
package key

import (
	"path"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/threshold"
	"github.com/fovea-dag/fovea/schemas"
)

// A Key is the digest of its lines, each a label, a tab and a value.
type Key struct {
	Digest content.Digest
	Lines  string
}

// Sight is what a job sees beside its own declaration.
type Sight struct {
	Code  Code
	Tools []Tool
	Ports []Port
	// Large marks a command for which [IsLarge] holds, and NoRoom one that gets links for want of room.
	Large, NoRoom bool
	// BatchOf is the key of the job that a task is one batch of.
	BatchOf content.Digest
	Voucher Voucher
}

// A Tool is a command and what it printed.
type Tool struct {
	Command string
	Output  []byte
	Digest  content.Digest
}

// rules must change with the meaning of any line, or with what a command's
// folder and variables hold for the same lines.
const rules = "1"

type writer []byte

var buffers = sync.Pool{New: func() any { return new(writer) }}

// line writes `sort name<tab>values...`. The name is quoted, and values hold no line break.
func (w *writer) line(sort, name string, values ...string) {
	*w = append(*w, sort...)
	if name != "" {
		*w = content.AppendQuoted(append(*w, ' '), name)
	}
	separator := byte('\t')
	for _, value := range values {
		*w = append(append(*w, separator), value...)
		separator = ' '
	}
	*w = append(*w, '\n')
}

func quote(text string) string { return string(content.AppendQuoted(make([]byte, 0, 128), text)) }

// Of computes a job's key.
func Of(job *graph.Job, sight Sight) Key {
	buffer := buffers.Get().(*writer)
	w := (*buffer)[:0]
	defer func() { *buffer = w; buffers.Put(buffer) }()
	w.line("rules", "", rules)
	w.line("platform", "", runtime.GOOS+"/"+runtime.GOARCH)
	if job.Kind != nil {
		w.line("kind", "", job.Kind.Name)
		w.line("code", "", sight.Code.Own)
		if sight.Code.Readers != "" {
			w.line("code", sight.Code.Readers, sight.Code.WithReaders)
		}
		for i, param := range job.Kind.Params {
			w.line("param", param.Name, job.Params.Texts[i])
		}
	} else {
		w.command(job, sight.Tools)
	}
	if job.Parts != nil {
		w.parts(job, sight.Code)
	}
	if !sight.BatchOf.IsZero() {
		w.line("batch", "", sight.BatchOf.String())
	}
	if sight.Voucher != "" {
		w.line(voucherLine, "", string(sight.Voucher))
	}
	if sight.Large {
		w.line("large", "", "inputs are regular files")
	}
	if sight.NoRoom {
		w.line("no-room", "", "inputs are links from", strconv.FormatInt(threshold.Bulky, 10), "bytes")
	}
	for _, port := range sight.Ports {
		if job.Command != nil {
			w.line("port", port.Name, quote(port.Path))
		}
		for _, f := range port.Files {
			w.line("input", inputName(port, f), string(f.Mode), f.Digest.String(), seenAs(job, port, f))
		}
	}
	return Key{content.Of(w), string(w)}
}

func (w *writer) command(job *graph.Job, tools []Tool) {
	c := job.Command
	w.line("script", "", quote(c.Script))
	for _, value := range c.Values {
		// The text of a variable follows from its JSON.
		w.line("param", value.Name, value.JSON)
	}
	for _, variable := range c.Env {
		name, value, _ := strings.Cut(variable, "=")
		w.line("env", name, quote(value))
	}
	if len(c.Shell) > 0 {
		w.line("shell", "", xslices.Map(c.Shell, quote)...)
	}
	for _, tool := range tools {
		w.line("tool", tool.Command, tool.Digest.String())
	}
	for _, output := range job.Outputs {
		if output.Folder {
			output.Path += "/"
		}
		w.line("output", output.Port, quote(output.Path))
		if contract := output.Contract; contract != nil {
			columns := []string{"table"}
			if !strings.Contains(contract.Name, "/") { // a built-in one checks more than its columns' types
				columns[0] = contract.Name
			}
			for _, field := range contract.Fields {
				columns = append(columns, quote(field.Name)+":"+field.Type)
			}
			w.line("contract", output.Port, columns...)
		}
	}
}

// inputName is the port, and where a file stands at it: its place or, where the job sees none, its position.
func inputName(port Port, f Placed) string {
	if port.Table {
		return port.Name + " " + path.Join(strconv.Itoa(f.item+1), labelPath(f.Labels))
	}
	return port.Name + " " + f.Place
}

const linkMark = " link"

// seenAs is what else the job can tell about a file.
func seenAs(job *graph.Job, port Port, f Placed) string {
	if f.Link {
		return quote(f.Also) + linkMark
	}
	if job.Command != nil && !port.Table {
		return quote(f.Also)
	}
	text := ""
	if port.Table && f.Mode != content.Folder {
		text = schemas.TextFormat(f.Name) + strings.ToLower(path.Ext(f.Name)) // which choose the reader
	}
	if partitions := f.Partitions(); partitions != "" { // those inside a folder are in its digest
		text += " " + partitions
	}
	if port.Table {
		for _, l := range f.Labels {
			text += " " + l.Type
		}
	}
	return quote(text)
}

// Notes returns the texts whose digests stand in the key. They are stored, so that a change in one can be told.
func (s Sight) Notes() map[content.Digest]func() []byte {
	notes := map[content.Digest]func() []byte{}
	for _, tool := range s.Tools {
		notes[tool.Digest] = func() []byte { return tool.Output }
	}
	for _, port := range s.Ports {
		for _, f := range port.Files {
			if f.Found != nil && f.Mode == content.Folder {
				notes[f.Digest] = f.Found.Listing.Encode
			}
		}
	}
	return notes
}

// Origins says where each input line of the key came from, in order.
func (s Sight) Origins() (origins []string) {
	for _, port := range s.Ports {
		for _, f := range port.Files {
			origins = append(origins, f.Origin)
		}
	}
	return origins
}
