package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/internal/testenv"
)

// TestGoExample builds docs/go as a module of someone else's. It sets no build flag, so that it compiles little anew.
func TestGoExample(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	edit := func(name, from, to string) {
		path := filepath.Join(dir, name)
		if !strings.Contains(read(path), from) {
			t.Fatalf("%s lacks %s", name, from)
		}
		if err := os.WriteFile(path, []byte(strings.Replace(read(path), from, to, 1)), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(command string, want ...string) {
		t.Helper()
		bash := exec.CommandContext(t.Context(), "bash", "-c", command)
		bash.Dir, bash.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off", "FOVEA_STORE=")
		output, _ := bash.CombinedOutput()
		for _, text := range want {
			if !strings.Contains(string(output), text) {
				t.Fatalf("%s did not print %q, but\n%s", command, text, output)
			}
		}
	}
	if err := os.CopyFS(dir, os.DirFS(inRoot("docs/go"))); err != nil {
		t.Fatal(err)
	}
	// In place of go mod tidy, which needs the network. Given all of Fovea's requirements,
	// go reads no module but those that this test was itself built from.
	if err := os.WriteFile(filepath.Join(dir, "go.sum"), []byte(read(inRoot("go.sum"))), 0o666); err != nil {
		t.Fatal(err)
	}
	_, required, _ := strings.Cut(read(inRoot("go.mod")), "require (")
	edit("go.mod", "../..", `"`+testenv.Root()+`"`+"\n\nrequire ("+required)
	expect("go build -o bin/ ./... && go test ./clip", "ok  \texample.org/lab/clip")

	// The plain program's results serve the other two.
	expect("fovea check", `there is no kind "lab.clip"`)
	expect("sed /clipped:/,\\$d pipeline.yaml >plain.yaml && echo output: plain >>plain.yaml && fovea -f plain.yaml run", "2 ran, 0 cached")
	expect("bin/fovea kinds lab.clip", "Limits each entry", "The greatest value kept.")
	expect("bin/fovea check --set limit=-1", "lab.clip: low, 0, is above high, -1")
	expect("bin/fovea run", "ran clipped", "1 ran, 2 cached")
	expect("bin/summary", "cached clipped\n", ": 0.000 to 0.050\n")
	expect("bin/summary limit=0.01", "cached features\n", "ran clipped\n", ": 0.000 to 0.010\n")

	edit("clip/clip.go", "c.High)\n\t\t}", "c.High) + 1\n\t\t}")
	expect("go build -o bin/ ./... && bin/fovea show clipped", "clipped may be out of date (the code of lab.clip changed)")
	expect("bin/summary limit=0.01", "cached features\n", "ran clipped\n", ": 1.000 to 1.010\n")
}
