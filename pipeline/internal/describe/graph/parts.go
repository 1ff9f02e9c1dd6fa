package graph

import (
	"cmp"
	"path"
	"slices"
	"strconv"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/rows"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/spec"
)

// Parts says how a job makes the outputs that are in parts.
type Parts struct {
	// Size is for rows that are not yet cut.
	Size rows.Size
	// Port is the input whose rows reach the output, or "". If Inherited, it is in parts, and those are kept.
	Port      string
	Inherited bool
	// RowWise is set if the job runs on some rows of Port at a time.
	RowWise bool
	// A command gets Columns, or all if that is nil, of at most Batch rows.
	Columns []string
	Batch   int
}

// usualBatch is enough rows to be worth loading a model, and few enough to lose in a crash.
const usualBatch = 5000

// Batched reports a command with {each: SOURCE}.
func (j *Job) Batched() bool { return j.Command != nil && j.Parts != nil }

// Name is the file or folder that a command's output is stored as, or the folder of a kind's parts.
func (o Output) Name() string {
	if o.InParts && path.Ext(o.Path) != ".parquet" {
		return o.Port + ".parquet"
	}
	return o.Path
}

// A wish is a stage's `parts`.
type wish struct {
	on, off bool
	rows    int // 0 unless a number is given
}

func (e *expansion) wish(at point) (w wish) {
	given, _ := e.fill(e.stage.Parts, at)
	switch {
	case given == nil:
	case given.IsBool():
		w.on, w.off = given.Text == "true", given.Text == "false"
	default:
		n, err := strconv.Atoi(given.Text)
		if err != nil || n < 1 {
			e.Add(given.Pos, "parts must be true, false, or the mean number of rows in a part, not %q", given)
			return w
		}
		w.on, w.rows = true, n
	}
	return w
}

// parts plans for the rows at a port, which may be nil.
func (w wish) parts(in *Input) *Parts {
	p := &Parts{Size: rows.Usual}
	if w.rows > 0 {
		p.Size = rows.Size{Rows: w.rows, Bytes: rows.MostBytes}
	}
	if in != nil && len(in.Sources) > 0 {
		p.Port = in.Port
		p.Inherited = w.rows == 0 && !slices.ContainsFunc(in.Sources, func(s Source) bool { return !s.InParts })
	}
	return p
}

// planKindParts gives a kind's job its parts, if the stage asks for them or has rows from a table in parts.
func (e *expansion) planKindParts(job *Job, at point, decoded bool) {
	k, w := job.Kind, e.wish(at)
	var flowing kind.Port
	for _, port := range k.Inputs {
		if port.Flow != 0 {
			flowing = port
		}
	}
	in := inputAt(job.Inputs, flowing.Name)
	fed := in != nil && slices.ContainsFunc(in.Sources, func(s Source) bool { return s.InParts })
	if w.off || !w.on && !fed {
		return
	}
	job.Parts = w.parts(in)
	job.Parts.RowWise = in != nil && flowing.Flow == kind.Each && decoded && !k.NeedsWhole(job.Params)
	main := cmp.Or(e.built.Default, k.Outputs[0].Name)
	for i, output := range job.Outputs {
		job.Outputs[i].InParts = output.Contract != nil && (flowing.Flow == kind.Each || output.Port == main)
		if output.Port == main && output.Contract == nil && flowing.Flow == 0 {
			e.Add(e.stage.Parts.Pos, "parts is for a table, and %s writes a file", k.Name)
		}
	}
}

// eachPort finds the one port of a stage that has {each: SOURCE}, with its value at a point.
func (e *expansion) eachPort(at point) (port string, value *node.Node) {
	for _, pair := range e.stage.In {
		given, _ := spec.Substitute(pair.Value, variables{e.params, at}) // wiring has reported a failure
		switch {
		case given.Get("each") == nil:
		case e.stage.Run == nil:
			e.Add(given.Pos, "each is for a command's input; name the source alone, and %s reuses rows if they come in parts", e.stage.Uses)
		case value != nil:
			e.Add(given.Pos, "the inputs %s and %s both have each; join them first, with table.join", port, pair.Key)
		default:
			port, value = pair.Key.Text, given
		}
	}
	return port, value
}

// planBatches gives a command's job its parts, if one of its inputs has each.
func (e *expansion) planBatches(job *Job, at point) {
	port, each := e.eachPort(at)
	w, in := e.wish(at), inputAt(job.Inputs, port)
	switch {
	case each == nil && w.on:
		e.Add(e.stage.Parts.Pos, "a command's table is in parts if it works row by row; write one input as {each: SOURCE}")
		return
	case in == nil || in.unknown || e.isUnknown(each, at):
		return
	case w.off:
		e.Add(e.stage.Parts.Pos, "a command with each always writes parts; for one file, add a table.select with parts: false below it")
	case len(job.Outputs) != 1 || job.Outputs[0].Folder:
		e.Add(each.Pos, "a command with each has one output, a file with a row for each that it is given")
		return
	case len(in.Sources) == 0:
		e.Add(each.Pos, "each needs a table, and nothing is connected here")
	}
	e.OnlyKeys(each, "a source with each", "each", "columns", "batch")
	in.Table = true
	job.Outputs = slices.Clone(job.Outputs)
	job.Outputs[0].InParts = true
	job.Parts = w.parts(in)
	job.Parts.RowWise, job.Parts.Batch = true, usualBatch
	if given := each.Get("batch"); !given.IsNull() {
		batch, ok := e.Int(given, "batch")
		if ok && batch < 1 {
			e.Add(given.Pos, "batch must be at least 1, not %d", batch)
		}
		job.Parts.Batch = batch
	}
	if given := each.Get("columns"); !given.IsNull() {
		job.Parts.Columns = e.columnNames(given)
	}
}

func (e *expansion) columnNames(list *node.Node) (names []string) {
	for _, item := range list.AsList() {
		if e.Shaped(item, node.Scalar, "a column") && nfc.Contains(names, item.Text) {
			e.Add(item.Pos, "the column %q is listed twice", item)
		}
		names = append(names, item.Text)
	}
	if len(names) == 0 {
		e.Add(list.Pos, "columns must name at least one; leave it out to give the command all")
	}
	return names
}
