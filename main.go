// Fovea runs a pipeline of stages, and reruns only what changed.
package main

import (
	"cmp"
	"embed"
	"io/fs"

	"github.com/fovea-dag/fovea/pipeline/cli"
	"github.com/fovea-dag/fovea/stages"
)

//go:embed pipeline.yaml
var studies embed.FS

// An example links to its sample in data. Embedding skips links, so the two are joined again below.
//
//go:embed docs/examples data/dataset data/photos data/scans data/shell
var examples embed.FS

// sharedSamples names the example whose sample another uses.
var sharedSamples = map[string]string{"growing": "photos"}

// An example is a project's own files, and its sample if it has one.
type example struct{ own, sample fs.FS }

func (e example) Open(name string) (fs.File, error) {
	file, err := e.own.Open(name)
	if err != nil {
		return e.sample.Open(name)
	}
	return file, nil
}

func (e example) ReadDir(name string) ([]fs.DirEntry, error) {
	own, err := fs.ReadDir(e.own, name)
	sample, _ := fs.ReadDir(e.sample, name)
	if sample != nil { // a folder may be in only one of the two
		err = nil
	}
	return append(own, sample...), err
}

func main() {
	config := cli.Config{Kinds: stages.Kinds(), Studies: stages.Studies(), Examples: map[string]fs.FS{"studies": studies}}
	entries, _ := examples.ReadDir("docs/examples") // embedded, so it is there
	for _, entry := range entries {
		own, _ := fs.Sub(examples, "docs/examples/"+entry.Name())
		sample, _ := fs.Sub(examples, "data/"+cmp.Or(sharedSamples[entry.Name()], entry.Name()))
		config.Examples[entry.Name()] = example{own, sample}
	}
	cli.Main(config)
}
