package publish

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

func (p *project) expectKept(reason string) {
	p.Helper()
	if len(p.kept) != 1 || !strings.Contains(p.kept[0], reason) {
		p.Errorf("these were kept: %q; want one that says %q", p.kept, reason)
	}
}

func TestAFolderHasOneOwner(t *testing.T) {
	p := newProject(t)
	p.must(os.WriteFile(p.dir+"/pipeline.yaml", nil, 0o666))
	p.must(os.WriteFile(p.dir+"/other.yaml", nil, 0o666))
	p.run("first", p.file("a"))

	p.name = "other.yaml"
	_, err := p.try("second", p.file("b"))
	if err == nil || !strings.Contains(err.Error(), "out holds the outputs of "+p.dir+"/pipeline.yaml") {
		t.Fatalf("another file's run said: %v", err)
	}
	p.expect("", map[string]string{"a": "a", "owner": "../pipeline.yaml\n", ".gitignore": "*\n"})

	// The remedy that the error gives takes the folder over, and leaves the first owner's files.
	p.must(os.Remove(p.dir + "/out/" + ownerFile))
	p.run("second", p.file("b"))
	p.expect("", map[string]string{"a": "a", "b": "b", "owner": "../other.yaml\n", ".gitignore": "*\n"})
}

func TestARenamedPipelineKeepsItsManifest(t *testing.T) {
	p := newProject(t)
	p.run("first", p.file("a"))
	p.name = "renamed.yaml"
	p.must(os.WriteFile(p.dir+"/renamed.yaml", nil, 0o666))
	p.run("second", p.file("b"))
	p.expect("", map[string]string{"b": "b", "owner": "../renamed.yaml\n", ".gitignore": "*\n"})
}

func TestWithoutAManifestNothingIsDestroyed(t *testing.T) {
	p := newProject(t)
	p.run("job", p.folder("d", "a"))
	p.must(os.RemoveAll(p.state()))
	p.run("job", p.folder("d", "b"))
	p.expect("job", map[string]string{"b": "b"})
	p.expect(keptFolder, map[string]string{"a": "a"})
	p.expectKept("out/job/d/a was not written by Fovea")
}

func TestALostManifestIsRebuiltFromOutputsThatMatch(t *testing.T) {
	p := newProject(t)
	p.run("job", p.folder("d", "a"))
	p.must(os.RemoveAll(p.state()))
	if differed := p.run("job", p.folder("d", "a")); differed != "" {
		t.Error(differed)
	}
	p.run("job", p.folder("d", "b"))
	p.expect(keptFolder, nil)
}

// The run that finds the torn line dies too, before it can write the manifest anew.
func TestATornLineCostsTheManifestNoOther(t *testing.T) {
	p := newProject(t)
	p.run("first", p.file("a"))
	f := p.open()
	text, err := os.ReadFile(f.manifest.path)
	p.must(err)
	p.must(os.WriteFile(f.manifest.path, append(text, text[:20]...), 0o666))
	p.must(f.Publish(t.Context(), "second", []store.Output{p.file("b")}))
	defer f.manifest.journal.Close()

	leftovers := p.open().Leftovers(func(string) bool { return false })
	if !slices.Equal(leftovers, []string{"out/first/a", "out/second/b"}) {
		t.Errorf("the manifest lists %q", leftovers)
	}
}

func TestAFileInTheWayOfAFolderIsKept(t *testing.T) {
	p := newProject(t)
	p.must(os.Mkdir(p.dir+"/out", 0o777))
	p.must(os.WriteFile(p.dir+"/out/job", []byte("mine"), 0o666))
	p.run("job/seed=1", p.file("a"))
	p.expect("job", map[string]string{"a": "a"})
	p.expect(keptFolder, map[string]string{"job": "mine"})
	p.expectKept("out/job was not written by Fovea")
}

func TestADamagedObjectReplacesNoOutputOfItsJob(t *testing.T) {
	p := newProject(t)
	p.run("job", p.folder("d", "old"))
	outputs := []store.Output{p.folder("d", "new"), p.file("lost")}
	p.must(os.Remove(p.session.Path(outputs[1].Digest)))
	f := p.open()
	if err := f.Publish(t.Context(), "job", outputs); !store.IsDamage(err) {
		t.Errorf("got %v", err)
	}
	p.must(f.Close())
	p.expect("job", map[string]string{"old": "old"})
}
