package graph

import (
	"maps"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
)

// A million jobs take a gigabyte. So once a pipeline is seen to be large, a second builder
// first counts it, in which all the points of a stage share one job.
const largeFrom = 20_000

// fits reports whether the pipeline may have so many more points and inputs, which are not yet counted. If not, it is refused.
func (e *expansion) fits(pos node.Pos, points, inputs float64) bool {
	stage := e.prefix + e.name.Text
	switch {
	case e.overflow != nil:
	case float64(e.points)+points > MostJobs:
		e.refuse(func(p *node.Problems) {
			p.Add(pos, "the stage %s takes the pipeline past %d jobs, which is the most it can have; let each job cover several points",
				stage, MostJobs)
		})
	case float64(e.builder.inputs)+inputs > MostInputs:
		e.refuse(func(p *node.Problems) {
			p.Add(pos, "the stage %s takes the pipeline past %d inputs of jobs, which is the most it can have; "+
				"gather once, in a stage of its own", stage, MostInputs)
		})
	case float64(e.points)+points > largeFrom && e.countAhead != nil:
		count := e.countAhead
		e.countAhead = nil
		count()
	}
	e.broken = e.broken || e.overflow != nil
	return e.overflow == nil
}

// fitsAll looks ahead, before a port that is the same at every point is wired. Each draft gets at least what one of the sweeps brings.
func (e *expansion) fitsAll(sweeps []*sweep, pos node.Pos) bool {
	for _, with := range sweeps {
		points, inputs := 0.0, 0.0
		for _, d := range e.drafts {
			rows := with.matching(d.point)
			points += float64(len(rows))
			if len(rows) == 1 {
				inputs += float64(len(rows[0].sources))
			}
		}
		if !e.fits(pos, points, inputs) {
			return false
		}
	}
	return true
}

func (b *builder) refuse(problem func(*node.Problems)) {
	b.overflow = problem
	problem(b.Problems)
}

// sharesOneJob is false for a stage that an axis may take its points from, since each of its jobs gives other ones.
func (e *expansion) sharesOneJob() bool {
	isFeed := func(product string) bool { return strings.HasPrefix(product, e.built.Name+"/") }
	return e.counting && !slices.ContainsFunc(slices.Collect(maps.Keys(e.products)), isFeed)
}

func countInputs(drafts ...draft) (n int) {
	for _, d := range drafts {
		for _, in := range d.inputs {
			n += len(in.Sources)
		}
	}
	return n
}
