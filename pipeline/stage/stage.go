// Package stage is what a kind implements: a struct whose fields are its ports
// and parameters, and one Run method.
//
//	type clip struct {
//		Features stage.In[schemas.Features]  `port:"features" doc:"Any vectors."`
//		Clipped  stage.Out[schemas.Features] `port:"clipped" doc:"The same rows, clipped."`
//		Limit    float64                     `param:"limit" default:"3" above:"0" doc:"The largest magnitude kept."`
//	}
//
//	func (c *clip) Run(ctx context.Context, job *stage.Job) error { ... }
//
//	var Clip = stage.Define[clip]("features.clip", "Limits each coordinate.")
//
// # Ports
//
// A port is an [In], [Out], [InFiles] or [OutFile] with the tag port:"NAME".
// port:"NAME,optional" is an input that may be left out, and port:"NAME,default"
// the output that is meant when none is named. like:"INPUT" tells the up-front
// checks that an output has the contract of whatever is wired to that input.
// when:"PARAMETER=TEXT" is an output that only jobs with that value have.
//
// # Parts
//
// port:"NAME,each" promises that what comes of a row depends on no other row of
// that input, nor on its place. For a table in parts, Run is then called once
// for each part that has no result yet, several at a time. A method
// NeedsWholeTable() bool withdraws the promise for some parameters.
//
// port:"NAME,through" is an input whose rows come out again, after a decision
// that takes all of them. Run is called once, and its output is in parts if the
// input is. With [Survey] and [Amend] it reads and writes only those that differ,
// as a kind that reads files does with [Job.Remember] and [Import]. One that
// writes a folder keeps the files that have not changed, with [Job.Reuse].
//
// # Parameters
//
// A parameter is a field with the tag param:"NAME". It is a bool, int, float64
// or string, a struct of parameters, or a slice, pointer or string-keyed map of
// these. A single value stands for a list of one. It is required unless it has
// a default:"YAML" tag or is a pointer. The tags min, max, above and below bound
// numbers, and oneof:"a b" lists the texts allowed. A method Check() error, if
// there is one, judges the parameters together before anything runs.
//
// # The rule
//
// What Run writes must depend on nothing but its ports and parameters: not the
// time, the environment, other files, the order of a map or the number of cores.
package stage

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/gosource"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/params"
	"github.com/fovea-dag/fovea/schemas"
)

//go:embed *.go
var source embed.FS

func init() { EmbedSource("github.com/fovea-dag/fovea/pipeline/stage", source) }

// A Kind is what a stage names in `uses:`.
type Kind kind.Handle

// EmbedSource hands over the source of the package at importPath ("main" for a
// program's own), and of packages below it. Their kinds then rerun only when
// that code or a module they use changes, instead of with every new executable.
// files must hold every file that the packages are built from. Call it from init.
func EmbedSource(importPath string, files fs.FS) { gosource.Register(importPath, files) }

// Define makes a kind of the struct T. The first sentence of doc is its
// summary. If T's tags are wrong, the first use of the kind panics.
func Define[T any, P interface {
	*T
	Run(ctx context.Context, job *Job) error
}](name, doc string) Kind {
	return Kind(kind.Seal(name, func() *kind.Kind { return describe(name, doc, reflect.TypeFor[T]()) }))
}

type runner interface {
	Run(ctx context.Context, job *Job) error
}

func describe(name, doc string, row reflect.Type) *kind.Kind {
	k := &kind.Kind{Name: name, Doc: doc, Params: params.Of(row), Struct: row}
	for field, p := range ports(reflect.New(row)) {
		name, rest, _ := strings.Cut(field.Tag.Get("port"), ",")
		options := strings.Split(rest, ",")
		described := kind.Port{
			Name: name, Doc: field.Tag.Get("doc"), Contract: p.contract(),
			Optional: slices.Contains(options, "optional"), Default: slices.Contains(options, "default"), Like: field.Tag.Get("like"),
			When: field.Tag.Get("when"),
		}
		for _, option := range options {
			described.Flow = max(described.Flow, map[string]kind.Flow{"each": kind.Each, "through": kind.Through}[option])
		}
		if _, isOutput := p.(output); isOutput {
			k.Outputs = append(k.Outputs, described)
		} else {
			k.Inputs = append(k.Inputs, described)
		}
	}
	checkFlows(k)
	k.NeedsWhole = func(values params.Values) bool {
		fussy, is := values.Struct().Interface().(interface{ NeedsWholeTable() bool })
		return is && fussy.NeedsWholeTable()
	}
	k.Invoke = func(ctx context.Context, values params.Values, call *kind.Call) error {
		value := values.Struct()
		var outputs []output
		for field, p := range ports(value) {
			name, _, _ := strings.Cut(field.Tag.Get("port"), ",")
			p.bind(name, call)
			if out, ok := p.(output); ok {
				outputs = append(outputs, out)
			}
		}
		err := kind.Recovered(func() error { return value.Interface().(runner).Run(ctx, &Job{call}) })
		for _, out := range outputs {
			err = cmp.Or(err, kind.Recovered(out.close))
		}
		if err != nil && ctx.Err() != nil && !errors.Is(err, ctx.Err()) {
			return ctx.Err()
		}
		return err
	}
	return k
}

func checkFlows(k *kind.Kind) {
	flowing := xslices.Filter(k.Inputs, func(p kind.Port) bool { return p.Flow != 0 })
	isFile := func(p kind.Port) bool { return p.Contract == nil }
	switch {
	case len(flowing) > 1 || slices.ContainsFunc(flowing, isFile):
		panic(k.Name + ": only one input, a table, can be marked each or through")
	case len(flowing) == 1 && flowing[0].Flow == kind.Each && slices.ContainsFunc(k.Outputs, isFile):
		panic(k.Name + ": with an input that is marked each, every output must be a table")
	}
}

type port interface {
	contract() *schemas.Contract
	bind(name string, call *kind.Call)
}

type output interface {
	port
	close() error
}

func ports(pointer reflect.Value) iter.Seq2[reflect.StructField, port] {
	return func(yield func(reflect.StructField, port) bool) {
		for _, field := range reflect.VisibleFields(pointer.Type().Elem()) {
			if _, tagged := field.Tag.Lookup("port"); !tagged {
				continue
			}
			p, ok := pointer.Elem().FieldByIndex(field.Index).Addr().Interface().(port)
			if !ok {
				panic(fmt.Sprintf("%s.%s: a port cannot be a %s", pointer.Type().Elem(), field.Name, field.Type))
			}
			if !yield(field, p) {
				return
			}
		}
	}
}
