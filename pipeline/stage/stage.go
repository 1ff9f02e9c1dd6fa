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
	"strings"

	"github.com/fovea-dag/fovea/internal/gosource"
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
		name, option, _ := strings.Cut(field.Tag.Get("port"), ",")
		described := kind.Port{
			Name: name, Doc: field.Tag.Get("doc"), Contract: p.contract(),
			Optional: option == "optional", Default: option == "default", Like: field.Tag.Get("like"),
		}
		if _, isOutput := p.(output); isOutput {
			k.Outputs = append(k.Outputs, described)
		} else {
			k.Inputs = append(k.Inputs, described)
		}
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
		err := recovered(func() error { return value.Interface().(runner).Run(ctx, &Job{call}) })
		for _, out := range outputs {
			err = cmp.Or(err, recovered(out.close))
		}
		if err != nil && ctx.Err() != nil && !errors.Is(err, ctx.Err()) {
			return ctx.Err()
		}
		return err
	}
	return k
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
