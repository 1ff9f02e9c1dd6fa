package publish

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A project opens its output folder anew for each run, as a new process would.
type project struct {
	*testing.T
	dir     string
	name    string // of its pipeline file
	session *store.Session
	kept    []string
}

func newProject(t *testing.T) *project {
	p := &project{T: t, dir: t.TempDir(), name: "pipeline.yaml"}
	s, err := store.Open(p.dir + "/store")
	p.must(err)
	p.session, err = s.Begin(t.Context())
	p.must(err)
	t.Cleanup(p.session.End)
	return p
}

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// folder stores one with a file for each text, which is its name too.
func (p *project) folder(name string, texts ...string) store.Output {
	batch, listing := p.session.NewBatch(), content.Listing{}
	for _, text := range texts {
		item := content.Item{Name: text, Mode: content.File, Size: int64(len(text)), Digest: content.Of([]byte(text))}
		listing = append(listing, item)
		p.must(batch.Write(item.Digest, func() []byte { return []byte(text) }))
	}
	item := listing.Item(name)
	p.must(errors.Join(batch.Write(item.Digest, listing.Encode), batch.Put(p.Context())))
	return store.Output{Item: item}
}

// file stores one whose text is its name too.
func (p *project) file(name string) store.Output {
	p.folder("", name)
	return store.Output{Item: content.Item{Name: name, Mode: content.File, Size: int64(len(name)), Digest: content.Of([]byte(name))}}
}

func (p *project) state() string { return p.dir + "/state/" + p.name }

func (p *project) open() *Folder {
	f := New(p.dir+"/out", "out", p.state(), p.session.Store, source.NewDigests(p.state()+"/digests", p.dir))
	f.Kept = func(message string) { p.kept = append(p.kept, message) }
	return f
}

// try publishes a job's output and prunes all else. It returns how the output differed.
func (p *project) try(job string, output store.Output) (differed string, _ error) {
	f := p.open()
	if err := f.Claim(p.Context(), p.dir+"/"+p.name); err != nil {
		return "", err
	}
	differed = f.Differs(p.Context(), job, []store.Output{output})
	err := f.Publish(p.Context(), job, []store.Output{output})
	if err == nil {
		_, err = f.Prune(p.Context(), func(name string) bool { return strings.HasPrefix(name+"/", job+"/"+output.Name+"/") })
	}
	return differed, errors.Join(err, f.Close())
}

func (p *project) run(job string, output store.Output) (differed string) {
	p.Helper()
	differed, err := p.try(job, output)
	p.must(err)
	return differed
}

// read gives the texts of the files at any depth in a part of the output folder, by their base names.
func (p *project) read(folder string) map[string]string {
	files, root := map[string]string{}, os.DirFS(filepath.Join(p.dir, "out", folder))
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text, _ := fs.ReadFile(root, name)
			files[filepath.Base(name)] = string(text)
		}
		return err
	})
	if !errors.Is(err, fs.ErrNotExist) {
		p.must(err)
	}
	return files
}

func (p *project) expect(folder string, want map[string]string) {
	p.Helper()
	if got := p.read(folder); !maps.Equal(got, want) {
		p.Errorf("%s holds %q, not %q", folder, got, want)
	}
}

func TestOnlyWhatCanBeRestoredIsDestroyed(t *testing.T) {
	p := newProject(t)
	old := p.folder("d", "edited", "lost", "plain")
	p.run("job", old)
	p.must(os.WriteFile(p.dir+"/out/job/d/edited", []byte("mine"), 0o666))
	p.must(os.WriteFile(p.dir+"/out/job/d/stray", []byte("mine too"), 0o666))
	p.must(os.Remove(p.session.Path(content.Of([]byte("lost")))))
	p.run("job", p.folder("d", "new"))
	p.expect("job", map[string]string{"new": "new"})
	p.expect(keptFolder, map[string]string{"edited": "mine", "lost": "lost", "stray": "mine too"})
}

func TestPruningLeavesTheUsersFilesWhereTheyAre(t *testing.T) {
	p := newProject(t)
	p.run("first", p.folder("d", "a", "b"))
	p.must(os.WriteFile(p.dir+"/out/first/d/stray", []byte("mine"), 0o666))
	p.run("second", p.folder("d", "c"))
	p.run("third", p.folder("d", "d"))
	p.expect("first", map[string]string{"stray": "mine"})
	if _, err := os.Stat(p.dir + "/out/second"); err == nil || len(p.kept) > 0 {
		t.Errorf("the second job's folder gave %v, and these were kept: %q", err, p.kept)
	}
}

// Symbolic links stand in for a disk on which two spellings are one name.
func TestARenameOfLetterCaseAloneKeepsTheOutput(t *testing.T) {
	p := newProject(t)
	p.run("model=vgg", p.folder("d", "a"))
	for from, to := range map[string]string{".FOVEA": ".fovea", ".fovea/OWNER": "owner", "model=VGG": "model=vgg"} {
		if err := os.Symlink(to, p.dir+"/out/"+from); !errors.Is(err, fs.ErrExist) {
			p.must(err)
		}
	}
	p.run("model=VGG", p.folder("d", "a"))
	p.expect("model=VGG", map[string]string{"a": "a"})
	p.run("model=vgg", p.folder("d", "b"))
	p.expect("model=vgg", map[string]string{"b": "b"})
	if len(p.kept) > 0 {
		t.Errorf("these were kept: %q", p.kept)
	}
}

func TestADiskWhereEveryFileIsExecutable(t *testing.T) {
	p := newProject(t)
	output := p.folder("d", "a")
	p.run("job", output)
	p.must(os.Chmod(p.dir+"/out/job/d/a", 0o777))
	if p.run("job", output) == "" {
		t.Error("on an ordinary disk, a change of mode went unnoticed")
	}
	p.must(errors.Join(os.Chmod(p.dir+"/out/job/d/a", 0o777), os.Chmod(p.dir+"/out/"+ownerFile, 0o777)))
	if differed := p.run("job", output); differed != "" {
		t.Error(differed)
	}
}
