// Package testenv finds what tests need from outside: programs, data and reference results.
package testenv

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Absent skips the test, or fails it in CI, where nothing may be missing.
func Absent(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Program returns the path of a program.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Absent(t, "%s is not on PATH", name)
	}
	return path
}

// Python returns the path of a python3 that can import the modules.
func Python(t testing.TB, modules ...string) string {
	t.Helper()
	python := Program(t, "python3")
	imports := strings.Join(append([]string{"import sys"}, modules...), ", ")
	if said, err := exec.CommandContext(t.Context(), python, "-c", imports).CombinedOutput(); err != nil {
		Absent(t, "python3 lacks a module: %s", said)
	}
	return python
}

// Data returns the path of a public data set under $FOVEA_TEST_DATA.
func Data(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("FOVEA_TEST_DATA")
	path, _ := filepath.Abs(filepath.Join(root, name))
	if _, err := os.Stat(path); root == "" || err != nil {
		Absent(t, "FOVEA_TEST_DATA does not name a folder that holds %s; see docs/development.md", name)
	}
	return path
}

// Root is the folder of go.mod.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Golden decodes testdata/golden/NAME.json.
func Golden[T any](t testing.TB, name string) (golden T) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(Root(), "internal", "testenv", "testdata", "golden", name+".json"))
	if err == nil {
		err = json.Unmarshal(text, &golden)
	}
	if err != nil {
		t.Fatal(err)
	}
	return golden
}

// IsLong reports whether FOVEA_LONG_TESTS is set, for a test that has a quick size and a full one.
func IsLong() bool { return os.Getenv("FOVEA_LONG_TESTS") != "" }

// Long skips a soak, a whole study or another slow test, unless FOVEA_LONG_TESTS is set.
func Long(t testing.TB) {
	t.Helper()
	if !IsLong() {
		t.Skip("it is slow; set FOVEA_LONG_TESTS=1 to run it")
	}
}
