package remote

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/fovea-dag/fovea/internal/parallel"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/threshold"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A Job is what a run or a lock says that one made.
type Job struct {
	Name    string
	Key     content.Digest
	Outputs []store.Output
}

// PushOptions say how far a push trusts the remote.
type PushOptions struct {
	// Ensure, if set, gets outputs that are only in another remote.
	Ensure func(context.Context, ...content.Item) error
	// Verify hashes the remote's objects, instead of comparing their sizes.
	Verify bool
	// Force replaces a sound result that has other outputs.
	Force bool
}

// Pushed is what a push did, beside what the meter counts.
type Pushed struct {
	Results, Repaired int
	// Differ names the jobs for which the remote keeps an earlier result with other outputs.
	Differ []string
	// Lacking says of each job that could not be sent what is wrong with it here.
	Lacking map[string]error
}

type pusher struct {
	*Remote
	PushOptions
	ctx   context.Context
	store *store.Store
	// reported are the names in the folder damaged.
	reported map[string]bool

	mu sync.Mutex
	Pushed
}

// A pushJob is a job's share of a push.
type pushJob struct {
	Job
	// record is nil if the remote's is to stay.
	record          *store.Result
	outputs, extras []content.Item // objects; the extras are the log and notes
}

// Push sends what the remote lacks of some jobs, or has damaged. A job that the store lacks does not stop the others.
func (r *Remote) Push(ctx context.Context, s *store.Store, jobs []Job, options PushOptions) (Pushed, error) {
	p := &pusher{
		Remote: r, PushOptions: options, ctx: ctx, store: s, reported: map[string]bool{},
		Pushed: Pushed{Lacking: map[string]error{}},
	}
	if err := r.connect(ctx, true); err != nil {
		return Pushed{}, err
	}
	err := r.call(ctx, r.questions, func(b backend) error {
		return b.list(ctx, damaged, func(name string, _ int64) bool {
			p.reported[name] = true
			return len(p.reported) < threshold.MostListed
		})
	})
	if err == nil && !r.marked {
		err = p.put(formatFile, section([]byte(format)))
	}
	pushJobs := make([]*pushJob, len(jobs))
	for i, job := range jobs {
		pushJobs[i] = &pushJob{Job: job}
	}
	if err == nil {
		err = parallel.Each(mostQuestions, pushJobs, func(each *pushJob) error { return p.blameJob(each, p.pack(each)) })
	}
	if err == nil {
		err = p.send(pushJobs)
	}
	slices.Sort(p.Differ)
	return p.Pushed, err
}

// blameJob turns damage in the store into a fault of one job.
func (p *pusher) blameJob(each *pushJob, err error) error {
	if !store.IsDamage(err) {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.Lacking[each.Name], *each = err, pushJob{}
	return nil
}

func (p *pusher) pack(each *pushJob) error {
	theirs, err := p.Result(p.ctx, each.Key)
	if err != nil && !store.IsDamage(err) {
		return err
	}
	same := theirs != nil && slices.Equal(theirs.Outputs, each.Outputs)
	if same && !p.store.HoldsAll(each.Outputs) { // it is the remote's, and was never downloaded
		if whole, err := p.whole(theirs); whole || err != nil {
			return err
		}
	}
	if p.Ensure != nil {
		if err := p.Ensure(p.ctx, store.Items(each.Outputs)...); err != nil {
			return err
		}
	}
	each.outputs, err = objectsOf(each.Outputs, p.store.Listing)
	if err != nil {
		return err
	}
	// A lock may name outputs that the store's record, if it has one, no longer does.
	ours, _ := p.store.Result(each.Key)
	if ours == nil || !slices.Equal(ours.Outputs, each.Outputs) {
		return nil
	}
	if !same && theirs != nil && !p.Force {
		if whole, err := p.whole(theirs); whole || err != nil {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.Differ = append(p.Differ, each.Name)
			return err
		}
	}
	if !same {
		each.record = ours
	}
	if !ours.Log.Digest.IsZero() && (!same || theirs.Log == ours.Log) {
		each.extras = append(each.extras, ours.Log)
	}
	for _, note := range ours.Notes {
		if info, err := disk.Stat(p.store.Path(note)); err == nil {
			each.extras = append(each.extras, content.Item{Name: "a note", Mode: content.File, Size: info.Size, Digest: note})
		}
	}
	return nil
}

// objectsOf lists the files of outputs, and each folder's listing as one more.
func objectsOf(outputs []store.Output, list func(content.Item) (content.Listing, error)) (all []content.Item, _ error) {
	for _, output := range outputs {
		item := output.Item
		if item.Mode == content.Folder {
			listing, err := list(item)
			if err != nil {
				return nil, err
			}
			for _, file := range filesOf(listing) {
				file.Name = item.Name + "/" + file.Name
				all = append(all, file)
			}
			item.Mode, item.Size = content.File, int64(len(listing.Encode()))
		}
		all = append(all, item)
	}
	return all, nil
}

// whole reports whether the remote has all the outputs of one of its results.
func (p *pusher) whole(result *store.Result) (bool, error) {
	items, err := objectsOf(result.Outputs, func(folder content.Item) (content.Listing, error) { return p.listing(p.ctx, folder) })
	if store.IsDamage(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	absent, unsound, err := p.survey(items)
	return len(absent)+len(unsound) == 0, err
}

// namesPerRequest is how many names of a listing cost as much as asking for one, with many asked for at once.
const namesPerRequest = 32

// survey finds the objects that the remote lacks, and those that it has damaged.
func (p *pusher) survey(items []content.Item) (absent, unsound []content.Item, err error) {
	sizes, complete := map[string]int64{}, false
	if len(items) > 2*mostQuestions {
		err = p.call(p.ctx, p.questions, func(b backend) error {
			return b.list(p.ctx, objects, func(name string, size int64) bool {
				sizes[name] = size
				return len(sizes) < namesPerRequest*len(items)
			})
		})
		complete = len(sizes) < namesPerRequest*len(items)
		if err != nil {
			return nil, nil, err
		}
	}
	var mu sync.Mutex
	err = parallel.Each(mostQuestions, items, func(item content.Item) (err error) {
		name := nameOf(objects, item.Digest)
		size, listed := sizes[name]
		if !listed && complete {
			err = errAbsent
		} else if !listed {
			err = p.call(p.ctx, p.questions, func(b backend) (err error) {
				size, err = b.size(p.ctx, name)
				return err
			})
		}
		sound := err == nil && size == item.Size && !p.reported[nameOf(damaged, item.Digest)]
		if sound && p.Verify {
			err = p.call(p.ctx, p.transfers, func(b backend) error {
				from := &stream{ctx: p.ctx, backend: b, name: name}
				defer from.close()
				found, _, err := content.Copy(io.Discard, io.LimitReader(from, size+1))
				sound = found == item.Digest
				return err
			})
		}
		mu.Lock()
		defer mu.Unlock()
		if errors.Is(err, errAbsent) {
			absent, err = append(absent, item), nil
		} else if err == nil && !sound {
			unsound = append(unsound, item)
		}
		return err
	})
	return absent, unsound, err
}

// send writes each record as soon as its own objects are up, so that an interrupted push leaves usable results.
func (p *pusher) send(pushJobs []*pushJob) error {
	all := map[content.Digest]content.Item{}
	for _, each := range pushJobs {
		for _, item := range slices.Concat(each.outputs, each.extras) {
			all[item.Digest] = item
		}
	}
	absent, unsound, err := p.survey(slices.Collect(maps.Values(all)))
	if err != nil {
		return err
	}
	uploads := map[content.Digest]func() error{}
	for i, item := range slices.Concat(unsound, absent) {
		p.Meter.expect(1, item.Size)
		uploads[item.Digest] = sync.OnceValue(func() error { return p.upload(item, i < len(unsound)) })
	}
	return parallel.Each(mostQuestions, pushJobs, func(each *pushJob) error {
		err := parallel.Each(mostQuestions, slices.Concat(each.outputs, each.extras), func(item content.Item) error {
			if uploads[item.Digest] == nil {
				return nil
			}
			err := uploads[item.Digest]()
			if store.IsDamage(err) && slices.Contains(each.extras, item) {
				return nil
			}
			return err
		})
		if err != nil || each.record == nil {
			return p.blameJob(each, err)
		}
		err = p.put(nameOf(results, each.Key), section(each.record.Encode()))
		if err == nil {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.Results++
		}
		return err
	})
}

func (p *pusher) put(name string, from *io.SectionReader) error {
	return p.call(p.ctx, p.questions, func(b backend) error { return b.put(p.ctx, name, from) })
}

// upload hashes an object first, so that damage never spreads from one store to all.
func (p *pusher) upload(item content.Item, repair bool) error {
	var own error
	err := p.call(p.ctx, p.transfers, func(b backend) error {
		own = p.store.Verify(p.ctx, item)
		if own != nil {
			return nil
		}
		file, err := disk.Open(p.store.Path(item.Digest))
		own = err
		if own != nil {
			return nil
		}
		defer file.Close()
		from := &counting{ReaderAt: file, total: &p.Meter.Bytes}
		err = b.put(p.ctx, nameOf(objects, item.Digest), io.NewSectionReader(from, 0, item.Size))
		p.Meter.Bytes.Add(item.Size - from.own.Load()) // a part that was tried again was counted twice
		if damageReport := nameOf(damaged, item.Digest); err == nil && p.reported[damageReport] {
			_ = b.remove(p.ctx, damageReport) // one that stays costs only another upload
		}
		return err
	})
	err = errors.Join(err, own)
	if err != nil {
		return err
	}
	p.Meter.Objects.Add(1)
	if repair {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.Repaired++
	}
	return nil
}

type counting struct {
	io.ReaderAt
	own   atomic.Int64
	total *atomic.Int64
}

func (c *counting) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.ReaderAt.ReadAt(p, offset)
	c.own.Add(int64(n))
	c.total.Add(int64(n))
	return n, err
}
