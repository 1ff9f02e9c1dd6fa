package slurm

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

// A controller that cannot take a job for now is asked again, after ever longer pauses, up to a limit.
const (
	leastPause  = 2 * time.Second
	mostPause   = time.Minute
	mostSilence = 10 * time.Minute
)

// submit sends the ready jobs: one array for those of a stage that ask for the same.
func (d *driver) submit(ctx context.Context) {
	unprepared := d.prepare(ctx)
	slices.SortFunc(d.ready, func(a, b *ticket) int { return a.Job.Index - b.Job.Index })
	for len(d.ready) > 0 && ctx.Err() == nil {
		var alike, rest []*ticket
		first, most := d.ready[0], max(1, d.site.arrayLimit)
		for _, t := range d.ready {
			if len(alike) < most && t.Job.Stage == first.Job.Stage && slices.Equal(t.flags, first.flags) {
				alike = append(alike, t)
			} else {
				rest = append(rest, t)
			}
		}
		err := unprepared
		if err == nil {
			err = d.submitBatch(ctx, alike)
		}
		if err != nil && d.waitOut(err) {
			return
		}
		d.ready, d.silentSince = rest, time.Time{}
		for i := 0; err != nil && ctx.Err() == nil && i < len(alike); i++ {
			alike[i].updates <- &verdict{err: err}
		}
	}
}

func (d *driver) waitOut(err error) bool {
	if !passing.MatchString(err.Error()) {
		return false
	}
	if d.silentSince.IsZero() {
		d.silentSince = time.Now()
		d.tell(fmt.Sprintf("%v; trying again for %s", err, terminal.Duration(mostSilence)), true)
	}
	d.submitAt = time.Now().Add(min(mostPause, leastPause+time.Since(d.silentSince)))
	return time.Since(d.silentSince) < mostSilence
}

func (d *driver) prepare(ctx context.Context) (err error) {
	d.local.Digests.Save() // which spares the workers hashing large sources again
	if d.program != "" {
		return nil
	}
	if strings.Contains(d.dir, `\`) {
		return fmt.Errorf("sbatch cannot write to a path with a backslash, as %s has; put the store elsewhere, with FOVEA_STORE",
			d.project.Store)
	}
	cluster := askedClusters()
	if cluster == "all" || strings.Contains(cluster, ",") { // scontrol asks only one
		cluster = ""
	}
	config, err := call(ctx, cluster, "scontrol", "show", "config")
	if err != nil {
		return err
	}
	d.site = parseSite(config)
	if d.session == nil {
		d.session, err = d.local.Session.BeginPersistent(ctx, d.name)
		if err != nil {
			return err
		}
	}
	program, err := copyProgram(ctx, d.local.Session.Scratch(), d.dir)
	if err == nil {
		d.program = program
	}
	return err
}

func (d *driver) submitBatch(ctx context.Context, tickets []*ticket) error {
	first, unique := tickets[0], strings.ToLower(rand.Text()[:10])
	b := &batch{
		Name: first.Job.Stage.Name + "." + unique, Cluster: askedClusters(), User: os.Getuid(), Flags: first.flags,
		dir: filepath.Join(d.dir, unique), told: map[string]bool{},
	}
	err := d.session.Hold(ctx, func() (keys []content.Digest, err error) {
		for _, t := range tickets {
			keys = append(append(keys, t.Key.Digest), t.Parents...)
			if t.first {
				err = errors.Join(err, disk.Remove(t.log))
			}
		}
		return keys, err
	})
	if err == nil {
		err = b.write(d.project, d.site.killWait, tickets)
	}
	if err == nil {
		err = d.sbatch(ctx, b)
	}
	if err != nil {
		d.discard(b) // Slurm may have taken it all the same, and then it does nothing
		return err
	}
	d.batches = append(d.batches, b)
	for i, t := range tickets {
		d.follow(t, member{b, i})
	}
	what := first.Job.Name
	if len(tickets) > 1 {
		what = terminal.Count(len(tickets), "job") + " of " + first.Job.Stage.Name
	}
	d.tell(fmt.Sprintf("submitted %s as Slurm job %s", what, b.id+b.ofCluster()), false)
	return nil
}

func (d *driver) sbatch(ctx context.Context, b *batch) error {
	output := literal(b.file(0, outputFile))
	args := slices.Concat(b.Flags, []string{"--parsable", "--export=ALL", "--job-name=" + b.Name, "--chdir=/"})
	if len(b.Keys) > 1 {
		output, args = literal(b.dir)+"/%a"+outputFile, append(args, fmt.Sprint("--array=0-", len(b.Keys)-1))
	}
	args = append(args, "--output="+output, "--error="+output, filepath.Join(b.dir, scriptFile), d.program, b.dir)
	answer, err := call(ctx, b.Cluster, "sbatch", args...)
	switch {
	case err == nil:
		return d.noteAnswer(b, answer)
	case ctx.Err() != nil:
		d.cancel(context.WithoutCancel(ctx), []*batch{b})
	case strings.Contains(err.Error(), "MaxSubmit"):
		err = fmt.Errorf("%w; keep fewer jobs in the queue, with -j", err)
	}
	return err
}

// noteAnswer keeps where a batch went, which sbatch or a site's wrapper may have chosen.
func (d *driver) noteAnswer(b *batch, answer string) error {
	id, cluster := parseAnswer(answer)
	if id == "" {
		return fmt.Errorf("sbatch printed no job id, but %.80q", answer)
	}
	b.id = id
	// Naming even the default cluster needs Slurm's database, which may be down or absent.
	if cluster == "" || cluster == b.Cluster || b.Cluster == "" && cluster == d.site.name {
		return nil
	}
	b.Cluster = cluster
	return b.saveRecord()
}
