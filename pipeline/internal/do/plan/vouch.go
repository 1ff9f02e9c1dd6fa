package plan

import (
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// subjects are what a voucher for a job may be filed under: its key without one and, if it is in parts, that key's family
// with its own name. Other jobs of the family were not vouched for.
func subjects(job *graph.Job, sight key.Sight) []content.Digest {
	sight.Voucher = ""
	own := key.Of(job, sight)
	if job.Parts == nil {
		return []content.Digest{own.Digest}
	}
	return []content.Digest{own.Digest, content.Of([]byte(job.Name + "\n" + key.Family(job, own).Lines))}
}

// Work names what a job leaves if it does not finish: the checkpoint of its key, or the batches of its family.
func (d *Decision) Work(job *graph.Job) content.Digest {
	if job.Batched() {
		return key.Family(job, d.Key).Digest
	}
	return d.Key.Digest
}

// considerVouchers gives a job that has no result of its own the key with the project's voucher, if anything is filed under that:
// a result, or rows or a checkpoint that a run would go on from. Otherwise the job simply runs.
func (p *Planner) considerVouchers(job *graph.Job) (result *store.Result) {
	d := &p.Decisions[job.Index]
	if len(p.vouchers()) == 0 {
		return nil
	}
	for _, subject := range subjects(job, d.Sight) {
		sight := d.Sight
		sight.Voucher = p.vouchers()[subject]
		if sight.Voucher == "" {
			continue
		}
		vouched := key.Of(job, sight)
		result, _ = p.pipeline.Cache.Stored(vouched.Digest) // a damaged one is a miss
		hasRows := job.Parts != nil && len(p.pipeline.Store.Members(key.Family(job, vouched).Digest)) > 0
		if result != nil || hasRows || p.pipeline.HasUnfinished(vouched.Digest) {
			d.Sight, d.Key, d.Note = sight, vouched, ""
			return result
		}
	}
	return nil
}

// Vouch gives a job that must run a new voucher, and so another key. The caller files something under that, and decides the job again.
func (p *Planner) Vouch(job *graph.Job, how string) {
	d := &p.Decisions[job.Index]
	delete(p.claims, d.Key.Digest)
	d.Sight.Voucher = key.NewVoucher(how)
	d.Key = key.Of(job, d.Sight)
	for _, subject := range subjects(job, d.Sight) {
		p.vouchers()[subject] = d.Sight.Voucher
	}
}

// SaveVouchers keeps them for later runs.
func (p *Planner) SaveVouchers() error { return p.pipeline.SaveVouchers(p.vouchers()) }

// Revoke drops the vouchers of a job that has run without one, or next week's rows would be joined to the old ones.
func (p *Planner) Revoke(job *graph.Job) error {
	d, before := &p.Decisions[job.Index], len(p.vouchers())
	if before == 0 || d.Sight.Voucher != "" {
		return nil
	}
	for _, subject := range subjects(job, d.Sight) {
		delete(p.vouchers(), subject)
	}
	if len(p.vouchers()) == before {
		return nil
	}
	return p.SaveVouchers()
}

// Named reports a job that a selector names, and not only one above such a job.
func (p *Planner) Named(job *graph.Job) bool { return p.named[job.Index] }

// ChangedUpstream names an output of another stage that a job reads now and did not when its key had these lines, or returns "".
// It passes over one port, which may be "".
func (d *Decision) ChangedUpstream(lines, except string) string {
	inputs := func(lines, port string) []key.Line {
		return xslices.Filter(key.Parse(lines), func(l key.Line) bool { return l.Sort == "input" && strings.HasPrefix(l.Name, port+" ") })
	}
	for _, port := range d.Sight.Ports {
		then, now := inputs(lines, port.Name), inputs(d.Key.Lines, port.Name)
		for i, f := range port.Files {
			if f.Found != nil || port.Name == except {
				continue
			}
			if len(then) != len(now) {
				return "its input " + port.Name
			}
			if then[i].Name != now[i].Name || then[i].Item() != now[i].Item() {
				return f.Origin
			}
		}
	}
	return ""
}
