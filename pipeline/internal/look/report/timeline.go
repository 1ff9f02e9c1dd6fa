package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
)

// A timeline has a track for each stage or study that ran. Places are percentages of the run.
type timeline struct {
	Ticks   []tick
	Tracks  []*track
	Slowest []*stage
}

type tick struct {
	At    float64
	Label string
}

type track struct {
	Name    string
	Seconds float64
	Bars    []bar
	// ends has the time at which each lane is free.
	ends []float64
}

type bar struct {
	*history.Job
	Left, Width float64
	Lane        int
}

// Lanes is how many of its jobs ran at once.
func (t *track) Lanes() int { return len(t.ends) }

func (b *builder) addTimeline() {
	const mostLanes, mostSlowest = 16, 8
	tried := xslices.Filter(b.Run.Jobs, func(j *history.Job) bool { return j.State == history.Ran || j.State == history.Failed })
	if len(tried) == 0 {
		return
	}
	// Of too many bars, the shortest are left out.
	slices.SortStableFunc(tried, func(a, b *history.Job) int { return cmp.Compare(b.Seconds, a.Seconds) })
	shortest := tried[min(len(tried), mostJobs)-1].Seconds
	slices.SortStableFunc(tried, func(a, b *history.Job) int { return cmp.Compare(a.Start, b.Start) })
	length, tracks := max(b.Run.Seconds, 1e-3), map[string]*track{}
	percent := func(seconds float64) float64 { return math.Round(1e4*seconds/length) / 100 }
	t := &timeline{}
	for _, j := range tried {
		name, _, _ := strings.Cut(j.Stage, "/")
		if tracks[name] == nil {
			tracks[name] = &track{Name: name}
			t.Tracks = append(t.Tracks, tracks[name])
		}
		on := tracks[name]
		on.Seconds += j.Seconds
		if j.Seconds < shortest {
			continue
		}
		lane := slices.IndexFunc(on.ends, func(end float64) bool { return end <= j.Start })
		if lane < 0 && len(on.ends) < mostLanes {
			lane, on.ends = len(on.ends), append(on.ends, 0)
		} else if lane < 0 {
			lane = slices.Index(on.ends, slices.Min(on.ends))
		}
		on.ends[lane] = j.Start + j.Seconds
		on.Bars = append(on.Bars, bar{j, percent(j.Start), percent(j.Seconds), lane})
	}
	unit, name := 1.0, "s"
	if length > 3*3600 {
		unit, name = 3600, "h"
	} else if length > 180 {
		unit, name = 60, "min"
	}
	step := math.Pow10(int(math.Floor(math.Log10(length / unit / 5))))
	for _, factor := range []float64{2, 2.5, 2} {
		if length/unit/step > 5 {
			step *= factor
		}
	}
	for at := 0.0; at*unit < 0.95*length; at += step {
		t.Ticks = append(t.Ticks, tick{percent(at * unit), query.Number(at) + " " + name})
	}
	t.Slowest = slices.SortedStableFunc(slices.Values(b.Stages), func(a, b *stage) int { return cmp.Compare(b.Seconds, a.Seconds) })
	t.Slowest = t.Slowest[:min(len(t.Slowest), mostSlowest)]
	b.Timeline = t
}
