package main

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestManual follows each page of the manual from top to bottom, as a reader would, in a
// folder of its own. The folder starts empty, or as a copy of testdata/manual/PAGE/.
//
//   - A fenced block whose first line is a comment that names a file, such as "# code/fit.py", is saved as that file.
//   - A yaml block with the key stages is a whole pipeline, and is saved as pipeline.yaml unless it is named. It must
//     pass `fovea check`, and then `fovea run` unless a console block comes next. One that reads files which the page
//     does not give is checked for everything else, and not run. One that declares inputs is left to the file that uses it.
//   - In a console block, each line that starts with "$ " is run by bash, and a cd lasts. The lines below it must be among
//     those that it prints, in order; spacing, durations, dates and digests may differ, and "..." stands for anything.
//     It must succeed unless such lines are shown.
//   - Other blocks, such as sh, or yml for the files of other tools, are only read by people.
//
// Two comments change this. <!-- not run: REASON --> above a block leaves a pipeline at `fovea check`, and
// passes over a console block. <!-- needs: python3 numpy --> above one skips the rest without that program and those modules.
func TestManual(t *testing.T) {
	for _, page := range manualPages(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			r := &manualReader{t: t, page: page, dir: filepath.Join(t.TempDir(), "project")}
			given := os.DirFS(filepath.Join("testdata", "manual", strings.TrimSuffix(filepath.Base(page), ".md")))
			if err := errors.Join(os.Mkdir(r.dir, 0o777), os.CopyFS(r.dir, given)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				t.Fatal(err)
			}
			blocks := fencedBlocks(t, page)
			for i, b := range blocks {
				r.follow(b, i+1 < len(blocks) && blocks[i+1].language == "console")
			}
		})
	}
}

func manualPages(t *testing.T) []string {
	pages, _ := filepath.Glob(inRoot("docs/*.md"))
	readme, _ := filepath.Glob(inRoot("README.md"))
	if len(pages) == 0 {
		t.Fatal("the manual has no pages")
	}
	return append(readme, pages...)
}

type fencedBlock struct {
	line                  int
	notes, language, text string
}

var (
	fencePattern    = regexp.MustCompile("(?m)^((?: *<!--.*-->\n+)*)( *)```(\\w*)\n((?:.*\n)*?) *```$")
	fileNamePattern = regexp.MustCompile(`\A(?:#|//|--) ([\w./-]+\.\w+)\n`)
	needsPattern    = regexp.MustCompile(`<!-- needs: (.+?) -->`)
	absentPattern   = regexp.MustCompile(`(?m)^.*(does not exist|no file matches).*\n`)
	volatilePattern = regexp.MustCompile(`\b(\d+[hm])?[\d.]+(ms|s|m)\b` + // a duration
		`|\d{4}-\d\d-\d\d([ T][\d:]+Z?)?` + // a date
		`|\b[0-9a-f]*[a-f][0-9a-f]{6,}\b|\b[0-9a-f]{8,}\b`) // a digest
)

func fencedBlocks(t *testing.T, page string) (blocks []fencedBlock) {
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	for _, at := range fencePattern.FindAllSubmatchIndex(text, -1) {
		group := func(n int) string { return string(text[at[2*n]:at[2*n+1]]) }
		unindented := strings.ReplaceAll("\n"+group(4), "\n"+group(2), "\n")[1:]
		blocks = append(blocks, fencedBlock{bytes.Count(text[:at[8]], []byte("\n")), group(1), group(3), unindented})
	}
	return blocks
}

func (b fencedBlock) hasKey(key string) bool {
	return b.language == "yaml" && strings.Contains("\n"+b.text, "\n"+key+":")
}

type manualReader struct {
	t         *testing.T
	page, dir string
}

func (r *manualReader) follow(b fencedBlock, consoleIsNext bool) {
	if named := needsPattern.FindStringSubmatch(b.notes); named != nil {
		needs(r.t, strings.Fields(named[1]))
	}
	run, name := !strings.Contains(b.notes, "<!-- not run: "), ""
	if named := fileNamePattern.FindStringSubmatch(b.text); named != nil {
		name = named[1]
	}
	if b.hasKey("stages") {
		name = cmp.Or(name, "pipeline.yaml")
	}
	if path := filepath.Join(r.dir, name); name != "" {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(b.text), 0o666)); err != nil {
			r.t.Fatal(err)
		}
	}
	switch {
	case b.hasKey("stages") && !b.hasKey("inputs"):
		r.pipeline(b, name, run && !consoleIsNext)
	case b.language == "console" && run:
		r.console(b)
	}
}

func (r *manualReader) pipeline(b fencedBlock, name string, run bool) {
	output, err := r.bash("fovea check -f " + name)
	if err != nil && output != "" && absentPattern.ReplaceAllString(output, "") == "" {
		r.t.Logf("%s:%d: not run, for want of files:\n%s", r.page, b.line, output)
		return
	}
	if err == nil && run {
		output, err = r.bash("fovea run -f " + name)
	}
	if err != nil {
		r.t.Fatalf("%s:%d: %v\n%s", r.page, b.line, err, output)
	}
}

func (r *manualReader) console(b fencedBlock) {
	for _, step := range strings.Split("\n"+strings.ReplaceAll(b.text, "\\\n", ""), "\n$ ")[1:] {
		command, shown, _ := strings.Cut(step, "\n")
		output, err := r.bash(command)
		if err != nil && strings.TrimSpace(shown) == "" {
			r.t.Fatalf("%s:%d: %s: %v\n%s", r.page, b.line, command, err, output)
		}
		if line, found := unprinted(shown, output); found {
			r.t.Fatalf("%s:%d: %s\ndid not print\n%s\nbut\n%s", r.page, b.line, command, line, output)
		}
	}
}

// unprinted finds the first line of shown that is not in its place in output.
func unprinted(shown, output string) (line string, found bool) {
	plain := func(line string) string {
		return strings.Join(strings.Fields(volatilePattern.ReplaceAllString(line, "_")), " ")
	}
	rest := strings.Split(output, "\n")
	for line := range strings.Lines(shown) {
		if want := plain(line); want != "" && want != "..." {
			pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(want), `\.\.\.`, ".*") + "$")
			i := slices.IndexFunc(rest, func(have string) bool { return pattern.MatchString(plain(have)) })
			if i < 0 {
				return line, true
			}
			rest = rest[i+1:]
		}
	}
	return "", false
}

func (r *manualReader) bash(command string) (string, error) {
	endedIn := filepath.Join(r.t.TempDir(), "pwd")
	bash := exec.CommandContext(r.t.Context(), "bash", "-o", "pipefail", "-c", `trap 'printf %s "$PWD" >"$0"' EXIT; `+command, endedIn)
	bash.Dir, bash.Env = r.dir, append(os.Environ(), "FOVEA_STORE=", "COLUMNS=")
	output, err := bash.CombinedOutput()
	dir, readErr := os.ReadFile(endedIn)
	if readErr != nil {
		r.t.Fatal(readErr)
	}
	r.dir = string(dir)
	return string(output), err
}

func TestManualComparesOutput(t *testing.T) {
	const output = "ran  fit  12ms\nran  score  1.5s\nDone: 2 ran, 0 cached in 1m02s\n"
	for shown, differs := range map[string]bool{
		"ran fit 3.1s\n...\nDone: 2 ran, ...\n": false,
		"ran score 1s\nran fit 1s\n":            true,
		"Done: 3 ran, 0 cached in 2s\n":         true,
		"Done: 2 ran\n":                         true,
	} {
		if _, found := unprinted(shown, output); found != differs {
			t.Errorf("%q differs: %v", shown, found)
		}
	}
}
