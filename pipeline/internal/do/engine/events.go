package engine

import (
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/cache"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// An Event is one of the types below. A run sends them one at a time.
type Event interface{ event() }

// Planned lists the jobs that must or may run. It comes again if the run has to start over.
type Planned struct{ Open []*graph.Job }

// Started is a job that has begun to run.
type Started struct {
	Job     *graph.Job
	Reasons []string
}

// Progress is a kind's account of how far it is.
type Progress struct {
	Job         *graph.Job
	Done, Total int
}

// Settled is a job of [Planned.Open] that needs no more work: it has finished, or turned out to be a hit.
type Settled struct{ Job *graph.Job }

// Finished comes once for each job: when it has run or failed, and otherwise at the end.
type Finished struct {
	Job *graph.Job
	Outcome
}

// A Notice is something that the user should know, and that does not stop the run.
type Notice struct {
	Text    string
	Warning bool
}

// Downloading comes once in a run that has a remote. The meter can be read at any time.
type Downloading struct{ Meter *cache.Meter }

func (Downloading) event() {}
func (Planned) event()     {}
func (Started) event()     {}
func (Progress) event()    {}
func (Settled) event()     {}
func (Finished) event()    {}
func (Notice) event()      {}

// An Outcome is how a job ended.
type Outcome struct {
	State    history.State
	Restored bool
	Reasons  []string
	Started  time.Time
	Took     time.Duration
	Rows     store.Rows // zero unless it ran on parts
	Err      error      // an *execute.Failure, if the job itself is at fault
}

// A Summary is how a run ended.
type Summary struct {
	history.Counts
	Restored, Removed int
	Vouched           int // results that are accepted or resumed
	ID                int // of its record, or 0 if it changed nothing
	Took              time.Duration
	// Idle marks a run that had nothing to do or to say, and that only local files and Tools decided.
	Idle  bool
	Tools []execute.ToolRun
}
