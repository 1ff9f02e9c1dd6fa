package history

import (
	"os"
	"reflect"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
)

func TestLookupFindsEveryJobOfTheLastWholeRecord(t *testing.T) {
	h := History{t.TempDir()}
	if job := h.LookUpLatest().Job("fit"); job != nil {
		t.Errorf("an empty history has %+v", job)
	}
	run := &Run{Stages: []*graph.Stage{{Name: "a-stage"}}}
	for _, name := range []string{"fit", "fit/a=<é&>", `fit/a=","stage":"`, `fit/a=\`, "fit/a=\n"} {
		run.Jobs = append(run.Jobs, &Job{Name: name, Stage: "fit", State: Ran, Made: Made{Key: content.Of([]byte(name))}})
	}
	for _, each := range []*Run{{Jobs: []*Job{{Name: "older"}}}, run, {Jobs: []*Job{{Name: "torn"}}}} {
		if err := h.Append(each); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Truncate(h.Path(3), 40); err != nil {
		t.Fatal(err)
	}
	lookup := h.LookUpLatest()
	for _, want := range run.Jobs {
		if got := lookup.Job(want.Name); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, want %+v", want.Name, got, want)
		}
	}
	for _, name := range []string{"older", "torn", "a-stage"} {
		if job := lookup.Job(name); job != nil {
			t.Errorf("%s: got %+v, want none", name, job)
		}
	}
}
