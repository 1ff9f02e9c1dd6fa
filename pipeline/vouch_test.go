package pipeline_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/engine"
	"github.com/fovea-dag/fovea/pipeline/internal/do/plan"
	proj "github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/remote"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/upkeep"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
)

// checkpointing makes each script go on from its checkpoint, or fill that and fail while CRASH is set.
const checkpointing = `saved=$FOVEA_CHECKPOINT/saved; [[ -z ${CRASH-} ]] || { [[ -e $saved ]] || see >"$saved"; exit 1; }; ` +
	`[[ ! -e $saved ]] || see() { cat "$saved"; }; `

// Over random graphs, with accept and --resume after edits that do matter: outputs that differ from a clean build's are marked,
// fail verify, reach no other project through the store or a remote, and are put right by --force.
func TestVouchedResultsAreMarkedAndNeverLeak(t *testing.T) {
	useRapid(t, "25", "1")
	t.Setenv("CRASH", "")
	root, wrong := t.TempDir(), map[string]int{}
	rapid.Check(t, func(r *rapid.T) {
		p, dir, clean, sharing, pulling := drawProject(r), folder(r, root), folder(r, root), folder(r, root), folder(r, root)
		p.Prelude = checkpointing
		how := rapid.SampledFrom([]string{"accept", "resume"}).Draw(r, "how")
		p.write(r, dir)
		if how == "resume" {
			t.Setenv("CRASH", "1")
		}
		run(r, load(r, dir, ""), engine.RunOptions{KeepGoing: true})
		t.Setenv("CRASH", "")
		p.Param, p.Files["a.txt"], p.Files["dir/b.txt"] = 1, "3", "3"
		p.write(r, dir)
		for i := 0; how == "accept" && i < len(p.Stages); i++ {
			_, err := engine.Accept(r.Context(), load(r, dir, ""), []string{p.Stages[i].Name}, nil, nil)
			if _, refused := errors.AsType[*proj.UsageError](err); !refused {
				must(r, err)
			}
		}
		run(r, load(r, dir, ""), engine.RunOptions{Resume: true})

		url, err := remote.Parse(folder(r, root), root)
		must(r, err)
		jobs, err := upkeep.JobsToPush(artifact.NewFinder(load(r, dir, "").Project, graph.Library{}), nil)
		must(r, err)
		own := load(r, dir, "")
		_, err = remote.New(url).Push(r.Context(), own.Store, jobs, remote.PushOptions{Ensure: own.Cache.Ensure})
		must(r, err)
		for other, store := range map[string]string{clean: "", sharing: own.Store.Dir, pulling: ""} {
			p.write(r, other)
			loaded := load(r, other, store)
			if other == pulling {
				loaded.Remote = url
			}
			run(r, loaded, engine.RunOptions{})
		}
		want := published(r, clean)
		if !maps.Equal(published(r, sharing), want) || !maps.Equal(published(r, pulling), want) {
			r.Fatalf("another project was served a vouched result:\n%s", p.yaml())
		}
		if !maps.Equal(published(r, dir), want) {
			wrong[how]++
			checkMarked(r, dir)
		}
		run(r, load(r, dir, ""), engine.RunOptions{Force: true})
		if !maps.Equal(published(r, dir), want) || isMarked(r, dir) {
			r.Fatalf("--force left a vouched result:\n%s", p.yaml())
		}
	})
	if wrong["accept"] == 0 || wrong["resume"] == 0 {
		t.Errorf("too few results were wrong to test anything: %v", wrong)
	}
}

// checkMarked is for a project whose outputs are wrong. The other project has since put right ones in its store.
func checkMarked(t *rapid.T, dir string) {
	recorded := load(t, dir, "").History.Latest()
	if !slices.ContainsFunc(recorded.Jobs, func(job *history.Job) bool { return job.Vouched != "" }) {
		t.Fatal("the record does not say why the outputs differ")
	}
	verdict, err := upkeep.Verify(t.Context(), load(t, dir, "").Project, graph.Library{}, nil, engine.RunOptions{})
	must(t, err)
	if len(verdict.Differences) == 0 {
		t.Fatal("wrong outputs were verified")
	}
}

func isMarked(t *rapid.T, dir string) bool {
	statuses, _, err := plan.Statuses(t.Context(), load(t, dir, ""), nil, nil)
	must(t, err)
	return slices.ContainsFunc(statuses, func(s plan.Status) bool { return s.Vouched != "" })
}

func load(t *rapid.T, dir, store string) *proj.Pipeline {
	opened, err := proj.Open(filepath.Join(dir, "pipeline.yaml"), store)
	must(t, err)
	loaded, err := opened.Load(graph.Library{}, nil)
	must(t, err)
	return loaded
}

func run(t *rapid.T, loaded *proj.Pipeline, options engine.RunOptions) {
	summary, err := engine.Run(t.Context(), loaded, options)
	must(t, err)
	if summary.Failed > 0 && os.Getenv("CRASH") == "" {
		t.Fatalf("%d jobs failed", summary.Failed)
	}
}
