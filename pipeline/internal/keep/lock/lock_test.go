package lock

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

func sample() *Lock {
	file := content.Item{Name: `é "x".txt`, Mode: content.Executable, Size: 3, Digest: content.Of([]byte("abc"))}
	job := func(name, seed string) Job {
		return Job{
			Name: name, Stage: "fit", Key: content.Of([]byte(name)), Outputs: []store.Output{{Port: "model", Item: file}},
			Facts: []string{"param \"a: b\"\t", "param \"seed\"\t" + seed, "script\t\"echo a: b\\n\""},
		}
	}
	return &Lock{
		Set:     []string{"title=a \"b\"\n"},
		Sources: []Source{{"../code", content.Folder, file.Digest, content.Listing{file}}, {"./a b", content.File, file.Digest, nil}},
		Jobs:    []Job{job("fit/seed=1", "1"), job("fit/seed=2", "2"), {Name: "z", Stage: "z", Key: file.Digest, Unlisted: true}},
	}
}

func TestALockSurvivesGitAndEditors(t *testing.T) {
	text := string(sample().Encode())
	if n := strings.Count(text, "given script"); n != 1 {
		t.Errorf("a sweep's script is written %d times:\n%s", n, text)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for name, variant := range map[string]string{
		"as written": text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "CR": strings.ReplaceAll(text, "\n", "\r"),
		"BOM": "\ufeff" + text, "UTF-16": wide,
		"tabs":               strings.ReplaceAll(text, "\n  ", "\n\t"),
		"no last line break": strings.TrimSpace(text), "spaces": strings.ReplaceAll(text, "\n", " \n\n"),
	} {
		if got, err := Parse("fovea.lock", []byte(variant)); err != nil || !reflect.DeepEqual(got, sample()) {
			t.Errorf("%s: %v\n%+v", name, err, got)
		}
	}
}

func TestABadLockIsNamed(t *testing.T) {
	text := string(sample().Encode())
	for _, c := range []struct{ old, new, want string }{
		{"fovea lock 1", "fovea lock 2", "has format 2, from a newer Fovea"},
		{"fovea lock 1", "<<<<<<< HEAD", "fovea.lock:2: this is an unresolved merge conflict"},
		{`  job "z"`, "<<<<<<< HEAD\n=======", "merge conflict"},
		{"fovea lock 1", "schema: '2.0'", "fovea.lock:2: this is not a line"},
		{`job "z"`, `job "../z"`, "not a line"},
		{`job "z"`, `job ".kept"`, "not a line"},
		{`job "z"`, `job "fit/seed=1"`, "not a line"},
		{`3 "\u00e9 \"x\".txt"` + "\n  job", `3 "../x"` + "\n  job", "not a line"},
		{"key ba78", "# ba78", `no key for "z"`},
		{text, "", "is empty"},
	} {
		_, err := Parse("fovea.lock", []byte(strings.Replace(text, c.old, c.new, 1)))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q: got %v, want %q", c.new, err, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample().Encode())
	f.Fuzz(func(t *testing.T, text []byte) {
		if first, err := Parse("fovea.lock", text); err == nil {
			if second, err := Parse("fovea.lock", first.Encode()); err != nil || !reflect.DeepEqual(first.Roots(), second.Roots()) {
				t.Fatalf("%v\n%s", err, first.Encode())
			}
		}
	})
}
