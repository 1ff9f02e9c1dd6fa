// Package stagetest runs one kind without a pipeline, for its tests.
package stagetest

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

// Ports maps a port to the path of a file or folder.
type Ports map[string]string

// Run calls a kind with the parameters in with, which is YAML, and returns its outputs.
func Run(ctx context.Context, t testing.TB, of stage.Kind, with string, in Ports) (Ports, error) {
	t.Helper()
	return run(ctx, t, of, with, in, func(message string) { t.Log("warning:", message) })
}

// RunWithWarnings is [Run], and also returns the kind's warnings.
func RunWithWarnings(ctx context.Context, t testing.TB, of stage.Kind, with string, in Ports) (Ports, []string, error) {
	t.Helper()
	var mu sync.Mutex
	var warnings []string
	out, err := run(ctx, t, of, with, in, func(message string) {
		mu.Lock()
		defer mu.Unlock()
		warnings = append(warnings, message)
	})
	return out, warnings, err
}

func run(ctx context.Context, t testing.TB, of stage.Kind, with string, in Ports, warn func(string)) (Ports, error) {
	t.Helper()
	k := kind.Handle(of).Kind()
	var problems node.Problems
	origin := &node.Origin{Name: "with"}
	params := k.Decode(node.Parse([]byte(with), origin, &problems), node.Pos{Origin: origin}, &problems)
	if err := problems.Err(); err != nil {
		return nil, err
	}
	spare := make(chan struct{}, 2)
	call := &kind.Call{
		Job: "stage", Inputs: map[string][]kind.File{}, OutDir: t.TempDir(),
		Log: func(line string) { t.Log(line) }, Warn: warn, Progress: func(int, int) {},
		ExtraCore: func() (func(), bool) {
			select {
			case spare <- struct{}{}:
				return func() { <-spare }, true
			default:
				return nil, false
			}
		},
	}
	for _, port := range k.Inputs {
		if path, ok := in[port.Name]; ok {
			call.Inputs[port.Name] = filesUnder(t, path)
		} else if !port.Optional {
			t.Fatalf("%s needs the input %q", k.Name, port.Name)
		}
	}
	if len(call.Inputs) != len(in) {
		t.Fatalf("%s lacks one of the inputs in %v", k.Name, in)
	}
	for _, port := range k.Outputs {
		must(t, os.Mkdir(filepath.Join(call.OutDir, port.Name), 0o777))
	}
	if err := k.Invoke(ctx, params, call); err != nil {
		return nil, err
	}
	out := Ports{}
	for _, port := range k.Outputs {
		if !k.Writes(port, params) {
			continue
		}
		written, err := os.ReadDir(filepath.Join(call.OutDir, port.Name))
		must(t, err)
		if len(written) != 1 {
			return nil, fmt.Errorf("%s wrote %d files to its output %q", k.Name, len(written), port.Name)
		}
		out[port.Name] = filepath.Join(call.OutDir, port.Name, written[0].Name())
	}
	return out, nil
}

func filesUnder(t testing.TB, root string) (files []kind.File) {
	t.Helper()
	must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name, err := filepath.Rel(root, path)
		place := filepath.ToSlash(name)
		if name == "." {
			name, place = entry.Name(), ""
		}
		files = append(files, kind.File{Path: path, Name: filepath.ToSlash(name), Origin: path, Place: place})
		return err
	}))
	return files
}

// Save writes a table to a temporary file, and returns its path.
func Save(t testing.TB, table *schemas.Table) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "table.parquet"))
	must(t, err)
	writer := schemas.NewWriter(file)
	must(t, writer.Write(table))
	must(t, writer.Close())
	must(t, file.Close())
	return file.Name()
}

// Load reads a table.
func Load(t testing.TB, path string) *schemas.Table {
	t.Helper()
	reader, err := schemas.Open(schemas.Source{Path: path})
	must(t, err)
	table, err := reader.ReadAll()
	must(t, err)
	return table
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
