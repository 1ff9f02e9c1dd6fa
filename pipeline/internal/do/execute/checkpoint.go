package execute

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/do/spare"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// A job that shares a spare may save what another job wrote to it. So while it runs, a locked mark lists its
// spares. If it is killed before it can check them, the mark stays, and they are checked before its checkpoint is used.

func marksDir(checkpoints string) string { return checkpoints + "-unchecked" }

func markOf(checkpoint string) string {
	return filepath.Join(marksDir(filepath.Dir(checkpoint)), filepath.Base(checkpoint))
}

func (a *attempt) markCheckpoint(ctx context.Context) (err error) {
	if len(a.leases) == 0 {
		return nil
	}
	spares := make([]string, len(a.leases))
	for i, l := range a.leases {
		spares[i] = string(l.Spare)
	}
	a.mark, err = disk.Lock(ctx, markOf(a.Checkpoint), false, nil)
	if err == nil {
		_, err = a.mark.Write([]byte(strings.Join(spares, "\x00")))
	}
	return err
}

// unmarkCheckpoint leaves the mark if the job's spares may have been spoiled.
func (a *attempt) unmarkCheckpoint(sound bool) {
	if a.mark == nil {
		return
	}
	if sound {
		_ = disk.Remove(markOf(a.Checkpoint)) // one that stays can only cost the checkpoint
	}
	_ = a.mark.Close()
}

// CheckCheckpoints discards those in a folder whose killed jobs may have read a spoiled spare.
// It must come before a session begins, since that removes the spares of dead ones.
func CheckCheckpoints(ctx context.Context, dir string) error {
	marks, _ := disk.ReadDir(marksDir(dir)) // none, as a rule
	intact := map[string]bool{}
	var err error
	for _, mark := range marks {
		err = errors.Join(err, checkCheckpoint(ctx, filepath.Join(dir, mark.Name()), intact))
	}
	return err
}

// checkCheckpoint adds what it learns of spares to intact.
func checkCheckpoint(ctx context.Context, checkpoint string, intact map[string]bool) error {
	mark := markOf(checkpoint)
	spares, err := disk.ReadFile(mark)
	if disk.Absent(err) || disk.Locked(mark) {
		return nil
	}
	saved, _ := disk.ReadDir(checkpoint)
	sound := err == nil && len(saved) > 0
	for name := range strings.SplitSeq(string(spares), "\x00") {
		if _, known := intact[name]; sound && !known {
			intact[name] = spare.Spare(name).IsIntact(ctx)
		}
		sound = sound && intact[name]
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if !sound {
		if err := disk.RemoveAll(checkpoint); err != nil {
			return err
		}
	}
	return disk.Remove(mark)
}
