package engine

import (
	"errors"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
)

// resume hands a command what its last try left under another key, if the user asks for that. It reports whether the job has a new key.
func (s *scheduler) resume(job *graph.Job) (rekeyed bool, err error) {
	d := s.decision(job)
	last, has := s.tries.ToResume(job.Name, d.Work(job))
	if !has || d.Err != nil || d.Forced || d.Sight.Voucher != "" && s.pipeline.HasUnfinished(d.Work(job)) || s.resumed[job.Name] {
		return false, nil
	}
	s.resumed[job.Name] = true
	rows := ""
	if job.Batched() { // whose batches are of use with any other rows
		rows = job.Parts.Port
	}
	switch origin := d.ChangedUpstream(last.Lines(), rows); {
	case origin != "" && s.options.Resume:
		s.warn("%s: it is not resumed, since %s has changed", job.Name, origin)
		return false, nil
	case origin != "":
		return false, nil
	case !s.options.Resume:
		s.send(Notice{Text: job.Name + ": it has changed since a try that left a checkpoint; to go on from that, stop it and add --resume"})
		return false, nil
	}
	changes := strings.Join(s.planner.ChangesSince(job, last.Lines()), "; ")

	// The voucher comes first, so that no crash leaves the work under a key that nothing leads to.
	s.planner.Vouch(job, key.Resumed)
	if err := s.planner.SaveVouchers(); err != nil {
		return false, err
	}
	s.tries.Begin(job.Name, d.Work(job), d.Key.Lines)
	if job.Batched() {
		err = s.carryRows(job, last.Work, d.Key)
	} else {
		err = disk.Rename(s.pipeline.Checkpoint(last.Work), s.pipeline.Checkpoint(d.Key.Digest))
	}
	if err == nil {
		s.send(Notice{Text: job.Name + ": it goes on from its last try, and will be marked as resumed (" + changes + ")"})
	}
	return err == nil, err
}

// carryRows gives a key's family the batches of another, and that one's newest table, all as unfinished work.
func (s *scheduler) carryRows(job *graph.Job, from content.Digest, to key.Key) (err error) {
	family, tables := key.Family(job, to), 0
	for _, member := range s.pipeline.Store.Members(from) {
		result, _ := s.pipeline.Store.Result(member.Key) // a damaged one is no help
		if !member.Partial {
			tables++
		}
		if result == nil || !member.Partial && tables > 1 {
			continue
		}
		copied := *result
		copied.Lines = family.Lines + "partial\t" + result.Rows.Index.String() + "\n"
		copied.Key, copied.Rows.Family, copied.Rows.Partial = content.Of([]byte(copied.Lines)), family.Digest, true
		_, failure := s.session.NewBatch().Commit(s.ctx, &copied, true)
		err = errors.Join(err, failure)
	}
	return err
}
