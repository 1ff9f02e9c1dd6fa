package key

import (
	"fmt"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/schemas"
)

// parts leaves out the size of a batch, which changes no byte.
func (w *writer) parts(job *graph.Job, code Code) {
	p := job.Parts
	size := fmt.Sprintf("%d rows within %g MiB", p.Size.Rows, float64(p.Size.Bytes)/(1<<20))
	if p.Inherited {
		size = "inherited (" + size + ")"
	}
	w.line("parts", "", size)
	if job.Batched() {
		w.line("each", "", p.Port)
	}
	if p.Columns != nil {
		w.line("columns", "", xslices.Map(p.Columns, quote)...)
	}
	w.line("parts-code", "", code.Parts)
}

// Family is the lines of a key in parts, less those that a row's or a part's own name covers.
// Jobs with the same family may reuse each other's work.
func Family(job *graph.Job, k Key) Key {
	var kept strings.Builder
	for text := range strings.Lines(k.Lines) {
		if !isOfRows(job, Parse(text)[0]) {
			kept.WriteString(text)
		}
	}
	return Key{content.Of([]byte(kept.String())), kept.String()}
}

func isOfRows(job *graph.Job, l Line) bool {
	port, _, _ := strings.Cut(l.Name, " ")
	switch l.Sort {
	case "parts", "columns", "large":
		return true
	case "parts-code": // a command's answers outlast the code that lays them out, but not that which guessed their types
		return job.Command != nil && schemas.TextFormat(job.Outputs[0].Path) == ""
	case "input", "port":
		return port == job.Parts.Port || !job.Parts.RowWise
	}
	return false
}
