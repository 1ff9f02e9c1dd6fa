package plan

import (
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A State is what a run would do about a job.
type State string

// The states.
const (
	Fresh   State = "fresh"   // nothing
	Restore State = "restore" // copy its outputs from the cache
	MustRun State = "run"
	Maybe   State = "maybe" // decide once the jobs above it have run
)

// A Decision is a job's state, and the evidence for it.
type Decision struct {
	State State
	Sight key.Sight
	Key   key.Key
	// Result is known for a hit, and set when the job has run.
	Result *store.Result
	// After lists the jobs that a Maybe waits for: its parents or, if Twin, the one that will run with its key.
	After  []*graph.Job
	Twin   bool
	Forced bool
	// Note is why outputs are restored, or what is wrong with a cached result.
	Note string
	// Err makes a job fail without running.
	Err error
}

// Reads lists the cached files and folders that acting on the decision reads.
func (d *Decision) Reads() (items []content.Item) {
	switch {
	case d.State == Restore:
		return store.Items(d.Result.Outputs)
	case d.State == MustRun && d.Err == nil:
		for _, port := range d.Sight.Ports {
			for _, f := range port.Files {
				if f.Found == nil {
					items = append(items, f.Item)
				}
			}
		}
	}
	return items
}

// Made describes a job's result for the history.
func (d *Decision) Made() history.Made {
	m := history.Made{Key: d.Key.Digest, Outputs: d.Result.Outputs, Vouched: d.Sight.Voucher.How()}
	for _, port := range d.Sight.Ports {
		for _, f := range port.Files {
			in := history.Input{Port: port.Name, From: f.Origin, Mode: f.Mode, Digest: f.Digest}
			if f.Found != nil {
				in.From = source.Below(f.Origin, f.Found.Glob)
			}
			if !f.Within.IsZero() {
				in.Mode, in.Digest = content.Folder, f.Within
			}
			m.Inputs = append(m.Inputs, in)
		}
	}
	return m
}
