package cache

import (
	"testing"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

func TestARemoteResultMustFitItsJob(t *testing.T) {
	command := &graph.Job{Command: &graph.Command{}, Outputs: []graph.Output{
		{Port: "a", Path: "x/a.txt"},
		{Port: "b", Path: "b", Folder: true},
	}}
	kind := &graph.Job{Outputs: []graph.Output{{Port: "a"}, {Port: "b"}}}
	made := func(port, name string, mode content.Mode) store.Output {
		return store.Output{Port: port, Item: content.Item{Name: name, Mode: mode}}
	}
	a, b := made("a", "x/a.txt", content.Executable), made("b", "b", content.Folder)
	for _, c := range []struct {
		job     *graph.Job
		outputs []store.Output
		want    bool
	}{
		{command, []store.Output{a, b}, true},
		{command, []store.Output{a}, false},
		{command, []store.Output{b, a}, false},
		{command, []store.Output{a, b, made("c", "c", content.File)}, false},
		{command, []store.Output{a, made("b", "c", content.Folder)}, false},
		{command, []store.Output{a, made("b", "b", content.File)}, false},
		{kind, []store.Output{made("a", "a.parquet", content.File), b}, true},
		{kind, []store.Output{a, b}, false},
		{kind, []store.Output{made("a", "b", content.File), b}, false},
	} {
		if Fits(c.job, &store.Result{Outputs: c.outputs}) != c.want {
			t.Errorf("%+v should fit: %v", c.outputs, c.want)
		}
	}
}
