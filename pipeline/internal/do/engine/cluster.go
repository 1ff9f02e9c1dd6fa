package engine

import (
	"cmp"
	"context"
	"runtime"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/do/slurm"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
)

// useSlurm sends the run's jobs to the cluster. This machine's cores then serve only to restore outputs.
func (r *run) useSlurm(ctx context.Context, local *execute.Local) (leave func()) {
	r.pool = newPool(runtime.GOMAXPROCS(0))
	r.pool.total.places = cmp.Or(r.CPUs, slurm.MostQueued)
	project := slurm.Project{File: r.File, Store: r.Store.Dir, Digests: r.digestsFile()}
	cluster := slurm.Open(ctx, project, local, func(text string, warning bool) { r.send(Notice{text, warning}) })
	r.executor = cluster
	return cluster.Close
}

func (r *run) parentKeys(job *graph.Job) (keys []content.Digest) {
	for parent := range job.Parents {
		keys = append(keys, r.decisions[parent.Index].key.Digest)
	}
	return keys
}
