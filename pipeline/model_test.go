package pipeline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// A project is a random pipeline with its sources, small enough that edits often undo each other and jobs often coincide.
type project struct {
	Stages []modelStage
	Files  map[string]string // a text that starts with x is executable
	Seeds  []int
	Param  int
	// Prelude comes before each script.
	Prelude string
	// Tools has every job depend on a variable, and on the file version.
	Tools bool
}

type modelStage struct {
	Name    string
	Script  int
	Word    string
	Swept   bool
	Hidden  bool
	Sources []modelSource
}

// A modelSource is a path, or else the stage at an earlier index.
type modelSource struct {
	Path     string
	Stage    int
	Gathered bool
}

// Each script sees all of its inputs, names and modes included, but some let little of that through.
var scripts = []struct {
	run, out string
	writes   bool
}{
	{`see >"$o"`, "o.txt", false},
	{`see | wc -l >"$o"`, "o.txt", false},
	{`mkdir -p "$o/empty"; see | cksum >"$o/${word}.txt"; chmod +x "$o/${word}.txt"`, "o/", false},
	{`echo constant >"$o"`, "o", false},
	{`{ list -type l; see; } >"$o"`, "o.txt", false},
	{`{ list ! -type d | tar -cf - -T - | tar -tvf - | cut -c1; see; } >"$o"`, "o.txt", false},
	{`{ see; list -type f | while read -r f; do echo "${seed-}" >>"$f"; done; see; } >"$o"`, "o.txt", true},
	// Only the first point of a sweep writes, and it keeps each file's size and time.
	{`[[ ${seed-1} != 1 ]] || list -type f | while read -r f; do ` +
		`touch -r "$f" "$TMPDIR/t"; printf 9 1<>"$f"; touch -r "$TMPDIR/t" "$f"; done; see >"$o"`, "o.txt", true},
}

const see = `list() { find . -path ./.fovea -prune -o -path "./$o" -prune -o "$@" -print | sort; }; ` +
	`see() { echo "$word ${seed-}"; list -type f | while read -r f; do echo "$f $(test -x "$f" && echo x) $(<"$f")"; done; }; `

var (
	fileNames = []string{"a.txt", "dir/b.txt", "dir/c.dat", "dir/sub/d.txt"}
	paths     = []string{"./a.txt", "./dir", "./dir/**/*.txt"}
	texts     = rapid.SampledFrom([]string{"1", "2", "x1"})
	seeds     = rapid.SliceOfNDistinct(rapid.IntRange(1, 3), 1, 3, rapid.ID)
)

func drawStage(t *rapid.T, index int, name string) modelStage {
	s := modelStage{
		Name: name, Script: rapid.IntRange(0, len(scripts)-1).Draw(t, "script"),
		Word:  rapid.SampledFrom([]string{"a", "b", "$param"}).Draw(t, "word"),
		Swept: rapid.IntRange(0, 2).Draw(t, "swept") == 0, Hidden: rapid.IntRange(0, 7).Draw(t, "hidden") == 0,
	}
	for range rapid.IntRange(0, 2).Draw(t, "inputs") {
		source := modelSource{Stage: rapid.IntRange(-1, index-1).Draw(t, "from"), Gathered: rapid.Bool().Draw(t, "gathered")}
		if source.Stage < 0 {
			source.Path = rapid.SampledFrom(paths).Draw(t, "path")
		}
		s.Sources = append(s.Sources, source)
	}
	return s
}

func drawProject(t *rapid.T) project {
	p := project{Files: map[string]string{}, Seeds: seeds.Draw(t, "seeds")}
	for _, name := range fileNames {
		p.Files[name] = texts.Draw(t, name)
	}
	for i := range rapid.IntRange(2, 5).Draw(t, "stages") {
		p.Stages = append(p.Stages, drawStage(t, i, fmt.Sprint("s", i)))
	}
	return p
}

func (p project) yaml() string {
	text := fmt.Sprintf("params: {param: %d}\npass_env: [CRASH, SEEN_BY_TOOL]\n", p.Param)
	if p.Tools {
		text += "tools: [printenv SEEN_BY_TOOL, cat version || true]\n"
	}
	text += "stages:\n"
	for _, s := range p.Stages {
		text += fmt.Sprintf("  %s:\n    run: %q\n    out: {o: %s}\n    with: {word: %s}\n    publish: %t\n    in:\n",
			s.Name, see+p.Prelude+scripts[s.Script].run, scripts[s.Script].out, s.Word, !s.Hidden)
		for i, source := range s.Sources {
			if source.Path == "" {
				source.Path = p.Stages[source.Stage].Name
			}
			if source.Gathered && source.Stage >= 0 {
				source.Path = "{gather: " + source.Path + "}"
			}
			text += fmt.Sprintf("      in%d: %s\n", i, source.Path)
		}
		if s.Swept {
			text += "    matrix: {seed: " + strings.ReplaceAll(fmt.Sprint(p.Seeds), " ", ", ") + "}\n"
		}
	}
	return text
}

// write makes a folder hold the project, rewriting only what differs.
func (p project) write(t *rapid.T, dir string) {
	for _, name := range append(slices.Clone(fileNames), "pipeline.yaml") {
		text, exists := p.Files[name]
		if name == "pipeline.yaml" {
			text, exists = p.yaml(), true
		}
		path, perm := filepath.Join(dir, name), os.FileMode(0o644)
		if bare, executable := strings.CutPrefix(text, "x"); executable {
			text, perm = bare, 0o755
		}
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		if old, err := os.ReadFile(path); !exists {
			must(t, os.RemoveAll(path))
			continue
		} else if err != nil || string(old) != text {
			must(t, os.WriteFile(path, []byte(text), perm))
		}
		if info, err := os.Stat(path); err != nil || info.Mode() != perm {
			must(t, os.Chmod(path, perm))
		}
	}
}

// checkSources fails if a run has changed one of the user's files.
func (p project) checkSources(t *rapid.T, dir string) {
	for name, want := range p.Files {
		got, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil || string(got) != strings.TrimPrefix(want, "x") {
			t.Fatalf("%s holds %q, not %q (%v)", name, got, want, err)
		}
	}
}

func (p project) writesToInputs() bool {
	return slices.ContainsFunc(p.Stages, func(s modelStage) bool { return scripts[s.Script].writes })
}

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
