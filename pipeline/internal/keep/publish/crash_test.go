package publish

import (
	"maps"
	"os"
	"path"
	"slices"
	"syscall"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A crashScene is a run that finds a published folder, in which the user has edited a file.
type crashScene struct {
	name, job string
	output    func(*project) store.Output
	want      map[string]string
}

var crashScenes = []crashScene{
	{"replaced", "job", func(p *project) store.Output { return p.folder("d", "b", "new") }, map[string]string{"b": "b", "new": "new"}},
	{"replaced by a file", "job", func(p *project) store.Output { return p.file("d") }, map[string]string{"d": "d"}},
	{"pruned", "other", func(p *project) store.Output { return p.file("e") }, map[string]string{"e": "e"}},
}

func TestTheNextRunFinishesWhatACrashLeft(t *testing.T) {
	for _, scene := range crashScenes {
		for name, exchange := range map[string]error{"": nil, ", without exchange": syscall.ENOTSUP} {
			t.Run(scene.name+name, func(t *testing.T) {
				p, leftRetired := newProject(t), false
				old, output := p.folder("d", "a", "b", "edited"), scene.output(p)
				for steps, crashed := 0, true; crashed && !t.Failed(); steps++ {
					p.dir = t.TempDir() // the store stays
					p.run("job", old)
					crashed = scene.crash(p, output, steps, exchange)
					leftRetired = leftRetired || p.read(retiredFolder)["edited"] == "mine"
					scene.recover(p, output)
				}
				if !leftRetired {
					t.Errorf("no crash left the user's file in %s", retiredFolder)
				}
			})
		}
	}
}

// crash lets the run make so many changes and no more, and reports whether that stopped it.
func (s crashScene) crash(p *project, output store.Output, steps int, exchange error) bool {
	p.must(os.WriteFile(p.dir+"/out/job/d/edited", []byte("mine"), 0o666))
	before, left := p.read("job"), steps
	disk.Fault = func(op, _ string) error {
		left--
		if left < 0 {
			return syscall.EIO
		}
		return map[string]error{"exchange": exchange}[op]
	}
	_, _ = p.try(s.job, output) // what matters is what it leaves
	disk.Fault = nil

	got := p.read("job")
	mayBeAbsent := exchange != nil || s.job != "job"
	if !maps.Equal(got, before) && !maps.Equal(got, s.want) && (len(got) > 0 || !mayBeAbsent) {
		p.Errorf("after %d steps the output is neither the old one nor the new: %q", steps, got)
	}
	return left < 0
}

func (s crashScene) recover(p *project, output store.Output) {
	p.run(s.job, output)
	p.expect(s.job, s.want)
	p.expect(keptFolder, map[string]string{"edited": "mine"})
	p.expect(".fovea", map[string]string{"owner": "../pipeline.yaml\n"})
	if disk.Exists(p.dir+"/out/"+retiredFolder) || s.job != "job" && disk.Exists(p.dir+"/out/job/d") {
		p.Error("an old folder is left")
	}
	for name := range s.want {
		if !slices.ContainsFunc(Files(p.state()), func(item content.Item) bool { return path.Base(item.Name) == name }) {
			p.Errorf("the manifest lacks %s", name)
		}
	}
}
