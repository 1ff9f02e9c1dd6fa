package parts

import (
	"context"
	"os"
	"path/filepath"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// Count says how many rows a job would run on, and how many it has. Both are 0
// if only a run can tell, or if no row can be reused, since finding the total would then read them all.
func Count(ctx context.Context, s *store.Store, job Job, cores *kind.Call) (unknown, total int) {
	if !job.Parts.RowWise || !job.Parts.Inherited {
		return 0, 0
	}
	m := recall(s, job, key.Family(job.Job, job.Key).Digest)
	if len(m.earlier) == 0 {
		return 0, 0
	}
	temp, err := os.MkdirTemp("", "fovea-")
	if err != nil {
		return 0, 0
	}
	defer os.RemoveAll(temp)
	tables, err := stored(ctx, s, job, func(error) {})
	if err != nil {
		return 0, 0
	}
	pieces, err := piecesOf(ctx, tables, func() string { return filepath.Join(temp, "columns") })
	if err != nil {
		return 0, 0
	}
	if job.Batched() {
		survey, err := surveyRows(ctx, m, job, pieces, cores)
		if err != nil {
			return 0, 0
		}
		return survey.unknown, survey.total
	}
	for _, files := range pieces {
		if p := m.find(nameOf("", files, nil)); p != nil {
			total += p.Rows
			continue
		}
		length, err := lengthOf(files)
		if err != nil {
			return 0, 0
		}
		unknown, total = unknown+length, total+length
	}
	return unknown, total
}
