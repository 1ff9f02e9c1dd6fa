package key_test

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
)

// filesAt maps each file at a port, by its place in lower case, to its digest. It fails if two things are in one place.
func filesAt(t *testing.T, port key.Port) map[string]content.Digest {
	t.Helper()
	files := map[string]content.Digest{}
	for _, f := range port.Files {
		items := content.Listing{{Digest: f.Digest}}
		if f.Mode == content.Folder {
			items = f.Found.Listing
		}
		for _, item := range items {
			place := strings.ToLower(path.Join(f.Place, item.Name))
			if other, taken := files[place]; taken && other != item.Digest || !filepath.IsLocal(place) {
				t.Errorf("%s is taken twice, or is outside the job's folder", place)
			}
			if item.Mode != content.Folder {
				files[place] = item.Digest
			}
		}
	}
	for place := range files {
		if _, taken := files[path.Dir(place)]; taken {
			t.Errorf("%s is both a file and a folder", path.Dir(place))
		}
	}
	return files
}

// Every pair of sources that might meet in a list is laid out apart, and two lists share a key only if they look alike.
func TestLayoutsNeverCollide(t *testing.T) {
	sources := []string{
		"./x", "./a/x", "./b/x", "./a", "./a/*", "./n=1/x", "./1/x", "../out/x", "../out", "../out/*", "../out/a/x",
		"lower", "upper", "folder", "swept/n=1", "{gather: swept}",
	}
	const stages = `stages:
  lower: {run: "true", out: {o: x}}
  upper: {run: "true", matrix: {k: [1]}, out: {o: X}}
  folder: {run: "true", out: {o: a}}
  swept: {run: "true", matrix: {n: [1, 2]}, out: {o: x}}
  job: {run: "true", in: {list: [%s, %s]}}
`
	p := project{}
	for _, name := range []string{"x", "a/x", "b/x", "n=1/x", "1/x", "../out/x", "../out/a/x"} {
		p[name] = name
	}
	layouts := map[content.Digest]string{}
	for _, first := range sources {
		for _, second := range sources {
			p["pipeline.yaml"] = fmt.Sprintf(stages, first, second)
			job, sight := p.see(t)
			layout, digest := fmt.Sprint(filesAt(t, sight.Ports[0])), key.Of(job, sight).Digest
			if other, taken := layouts[digest]; taken && other != layout {
				t.Errorf("two layouts share a key:\n%s\n%s", other, layout)
			}
			layouts[digest] = layout
			if t.Failed() {
				t.Fatalf("the list is [%s, %s]", first, second)
			}
		}
	}
}

func TestWhatAPortsVariableHolds(t *testing.T) {
	for source, want := range map[string]string{
		"./a/x": "a/x", "./a": "a", "[./a]": "a", "./-x": "./-x", "../out/x": ".in/port/x",
		"[./a/x]": ".in/port", "./a/*": ".in/port", "[]": ".in/port",
	} {
		p := project{"a/x": "", "-x": "", "../out/x": "", "pipeline.yaml": `stages: {job: {run: "true", in: {port: ` + source + "}}}"}
		_, sight := p.see(t)
		if got := sight.Ports[0].Path; got != want {
			t.Errorf("%s is at %s, not %s", source, got, want)
		}
	}
}
