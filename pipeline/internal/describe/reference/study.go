package reference

import (
	"cmp"
	"io/fs"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/spec"
)

// study takes its words from doc keys and, where there are none, from comments.
func study(name string, file *spec.File, studies fs.FS) Entry {
	text, _ := fs.ReadFile(studies, strings.TrimPrefix(name, "study.")+".yaml") // it has just been parsed
	heading := ""
	for line := range strings.Lines(string(text)) {
		comment, ok := strings.CutPrefix(line, "#")
		if !ok {
			break
		}
		heading += comment
	}
	e := Entry{Name: name, Doc: sentences(cmp.Or(file.Doc, heading))}
	for _, in := range file.Inputs {
		f := Field{Name: in.Name.Text, Type: "files", Doc: in.Doc, Required: !in.Optional}
		if in.Schema != nil {
			f.Type = in.Schema.Text
		}
		e.Inputs = append(e.Inputs, f)
	}
	for _, param := range file.Params {
		e.Params = append(e.Params, Field{
			Name: param.Key.Text, Doc: sentences(param.Comment), Default: flow(param.Value), Required: param.Value.IsNull(),
		})
	}
	for _, output := range file.Outputs {
		stage := strings.FieldsFunc(output.Value.Text+":?", func(r rune) bool { return r == '/' || r == ':' })[0]
		f := Field{Name: output.Key.Text, Doc: sentences(output.Comment)}
		for _, s := range file.Stages {
			if s.Name.Text == stage {
				f.Doc = cmp.Or(f.Doc, sentences(s.Doc), "From the stage "+stage+".")
			}
		}
		e.Outputs = append(e.Outputs, f)
	}
	return e
}
