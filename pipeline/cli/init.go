package cli

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/reference"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/spec"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

const (
	schemaFile = "pipeline.schema.json"
	schemaLine = "# yaml-language-server: $schema="
)

func (a *app) initVerb() *cli.Command {
	examples := slices.Sorted(maps.Keys(a.Examples))
	return &cli.Command{
		Name: "init", Usage: "start a project from an example", ArgsUsage: "[DIR]", Hidden: len(examples) == 0,
		Description: "It also writes " + schemaFile + ", with which an editor completes and checks the file.\nIt overwrites nothing.\n\n" +
			"  fovea init demo\n  fovea init mine --example python",
		Flags:  []cli.Flag{&cli.StringFlag{Name: "example", Value: "studies", Usage: "start from `NAME`: " + strings.Join(examples, ", ")}},
		Before: operands(0, 1),
		Action: func(c *cli.Context) error {
			name, err := choice(c, "example", examples...)
			if err != nil {
				return err
			}
			return a.initialise(cmp.Or(c.Args().First(), "."), name)
		},
	}
}

func (a *app) initialise(dir, example string) error {
	files := map[string][]byte{}
	err := fs.WalkDir(a.Examples[example], ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = fs.ReadFile(a.Examples[example], name)
		}
		return err
	})
	if err != nil {
		return err
	}
	pipeline := files[project.DefaultFile]
	if bytes.HasPrefix(pipeline, []byte(schemaLine)) {
		_, pipeline, _ = bytes.Cut(pipeline, []byte("\n"))
	}
	files[project.DefaultFile] = append([]byte(schemaLine+"./"+schemaFile+"\n"), pipeline...)
	if !disk.Exists(filepath.Join(dir, schemaFile)) {
		files[schemaFile] = reference.Schema(a.library)
	}
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if path := filepath.Join(dir, name); disk.Exists(path) {
			return project.Usagef("%s already exists, and nothing was written; name a new folder, as in: fovea init demo", path)
		}
	}
	for _, name := range names {
		if err := disk.WriteNew(filepath.Join(dir, name), files[name], 0o666); err != nil {
			return err
		}
		a.out.Printf("wrote %s\n", filepath.Join(dir, name))
	}
	next := a.command("run")
	if dir != "." && a.flags == "" {
		next = "cd " + shellWord(dir) + " && " + next
	}
	if file := spec.Parse(pipeline, &node.Origin{}, &node.Problems{}); file != nil {
		for _, param := range file.Params {
			if param.Value.IsNull() {
				next += " --set " + param.Key.Text + "=./YOUR_" + strings.ToUpper(param.Key.Text)
			}
		}
	}
	a.out.Printf("Next: %s\n", a.out.Paint(terminal.Cyan, next))
	return nil
}
