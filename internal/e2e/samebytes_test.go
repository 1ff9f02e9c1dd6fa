package main

import (
	"bytes"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestSameBytes builds testdata/kinds, which uses every kind, as unlike machines would.
func TestSameBytes(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.FileServer(http.Dir("testdata/kinds")))
	defer server.Close()
	var first map[string][]byte
	for _, machine := range []struct{ cores, env string }{
		{"1", "GOMAXPROCS=1"},
		{"4", "GOMAXPROCS=4"},
		{"4", "GOMAXPROCS=1 GODEBUG=cpu.avx512f=off"},
		{"1", "GOMAXPROCS=4 GODEBUG=cpu.fma=off,cpu.avx2=off,cpu.avx512f=off"},
	} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS("testdata/kinds")); err != nil {
			t.Fatal(err)
		}
		run := exec.CommandContext(t.Context(), "fovea", "-C", dir, "run", "-j", machine.cores, "--set", "server="+server.URL)
		run.Env = append(os.Environ(), strings.Fields("FOVEA_STORE= "+machine.env)...)
		if output, err := run.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", machine, err, output)
		}
		outputs, published := map[string][]byte{}, os.DirFS(filepath.Join(dir, "data", "out"))
		err := fs.WalkDir(published, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !strings.HasPrefix(name, ".") {
				outputs[name], err = fs.ReadFile(published, name)
			}
			return err
		})
		if first == nil {
			first = outputs
		}
		if err != nil || len(outputs) != len(first) || len(outputs["scatter/format=png/figure.png"]) == 0 {
			t.Fatalf("%v published %d files: %v", machine, len(outputs), err)
		}
		for name, content := range outputs {
			if !bytes.Equal(content, first[name]) {
				t.Errorf("%s differs with -j %s and %s", name, machine.cores, machine.env)
			}
		}
	}
}
