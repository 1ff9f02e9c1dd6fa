package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/internal/gosource"
	"github.com/fovea-dag/fovea/internal/testenv"
)

// A coveredProject is run by a program that counts how often each block of its source runs.
type coveredProject struct {
	*testing.T
	program, dir string
	flags        []string
}

func (p coveredProject) output(cmd *exec.Cmd) string {
	p.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		p.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return string(output)
}

func (p coveredProject) fovea(counters, verb string, args ...string) string {
	cmd := exec.CommandContext(p.Context(), p.program, slices.Concat([]string{"-C", p.dir, verb}, p.flags, args)...)
	cmd.Env = append(os.Environ(), "FOVEA_STORE=", "GOCOVERDIR="+counters)
	return p.output(cmd)
}

// counts runs a job, and gives the count of each block by FILE:LINE.COLUMN,LINE.COLUMN.
func (p coveredProject) counts(job string) map[string]int {
	counters, profile := p.TempDir(), filepath.Join(p.TempDir(), "profile")
	p.fovea(counters, "run", job)
	p.output(exec.CommandContext(p.Context(), "go", "tool", "covdata", "textfmt", "-i", counters, "-o", profile))
	counts := map[string]int{}
	for line := range strings.Lines(string(readSource(p.T, profile))) {
		var block string
		var statements, count int
		if _, err := fmt.Sscan(line, &block, &statements, &count); err == nil {
			counts[block] = count
		}
	}
	return counts
}

func (p coveredProject) results() []string {
	results, _ := filepath.Glob(filepath.Join(p.dir, ".fovea", "store", "results", "*", "*"))
	return results
}

// TestKeyCoversAllCodeThatRan asks the compiler's coverage what ran for each job, beyond what runs when the job is cached.
func TestKeyCoversAllCodeThatRan(t *testing.T) {
	testenv.Long(t)
	kinds, program := kindStructs(t), filepath.Join(t.TempDir(), "fovea")
	covered := append(builtFrom(listedPackages(t), ownModule+"/stages"), ownModule)
	coveredProject{T: t}.output(exec.CommandContext(t.Context(),
		"go", "build", "-buildvcs=false", "-covermode=atomic", "-coverpkg="+strings.Join(covered, ","), "-o", program, testenv.Root()))
	server := httptest.NewServer(http.FileServer(http.Dir("testdata/kinds")))
	defer server.Close()
	everyKind := coveredProject{t, program, t.TempDir(), []string{"--set", "server=" + server.URL}}
	if err := os.CopyFS(everyKind.dir, os.DirFS("testdata/kinds")); err != nil {
		t.Fatal(err)
	}
	everyFormat := coveredProject{t, program, t.TempDir(), nil}
	writeFormatsProject(t, everyFormat.dir)

	checked := map[string]bool{}
	for _, p := range []coveredProject{everyKind, everyFormat} {
		for line := range strings.Lines(p.fovea(t.TempDir(), "status", "--json")) {
			var status struct{ Job string }
			if err := json.Unmarshal([]byte(line), &status); err != nil {
				t.Fatal(err)
			}
			checked[p.checkJob(status.Job, kinds)] = true
		}
	}
	for name := range kinds {
		if !checked[name] {
			t.Errorf("no job of %s was checked", name)
		}
	}
}

// kindLines matches a key's kind, and the readers and identity of the last of its lines of code.
var kindLines = regexp.MustCompile(`\nkind\t(.+)\n(?:code(?: "(.+)")?\t\S+ (.+)\n)+`)

// checkJob runs a job whose parents have run, and gives its kind. That is "" for a command, or for a job that was cached.
func (p coveredProject) checkJob(job string, kinds map[string]kindStruct) string {
	before := p.results()
	ran, cached := p.counts(job), p.counts(job)
	added := slices.DeleteFunc(p.results(), func(file string) bool { return slices.Contains(before, file) })
	if len(added) != 1 {
		return ""
	}
	lines := kindLines.FindStringSubmatch(string(readSource(p.T, added[0])))
	if lines == nil {
		return ""
	}
	code := kinds[lines[1]].code(strings.Fields(lines[2])...)
	if code.Identity != lines[3] {
		p.Fatalf("the key of %s has the code %s, not %s", job, lines[3], code.Identity)
	}
	blocks := 0
	for block, count := range ran {
		if count <= cached[block] {
			continue
		}
		blocks++
		file, span, _ := strings.Cut(block, ":")
		var line int
		_, err := fmt.Sscanf(span, "%d.", &line)
		holds := func(d *gosource.Decl) bool {
			return d.Package+"/"+d.File == file && d.FirstLine <= line && line <= d.LastLine
		}
		if err != nil || !slices.ContainsFunc(code.Decls, holds) {
			p.Errorf("%s ran %s, which is not in its key", job, block)
		}
	}
	if blocks == 0 {
		p.Errorf("%s seems to have run no code", job)
	}
	return lines[1]
}
