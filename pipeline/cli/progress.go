package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/engine"
	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
	"github.com/fovea-dag/fovea/pipeline/internal/do/plan"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/remote"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

// progress draws a run's events on stderr. A pipe gets a line for each job. A
// terminal gets one for each outermost stage, above live lines for the jobs that are running.
type progress struct {
	*app
	quiet bool // only failures and notices
	began time.Time
	stop  chan struct{}

	mu            sync.Mutex
	running       []*running
	stages        map[string]*tally
	open, settled int
	nameWidth     int
	drawn         int // live lines on the screen
	failures      int
	closed        bool
	transfer      *remote.Meter
	direction     string    // downloading or uploading
	preamble      string    // what is going on before there are jobs
	silent        time.Time // since when a pipe has heard nothing of a transfer
}

type running struct {
	job         *graph.Job
	since       time.Time
	done, total int
	mentioned   bool
}

// A tally is a stage's part in the run.
type tally struct {
	open, ran     int
	rowsRan, rows int
	last          string
	took          time.Duration
	reasons       []string
}

func (a *app) newProgress(quiet bool) *progress {
	p := &progress{app: a, quiet: quiet, began: time.Now(), stop: make(chan struct{}), preamble: "checking sources and tools"}
	go func() {
		for !quiet {
			select {
			case <-p.stop:
				return
			case <-time.After(100 * time.Millisecond):
				p.tick()
			}
		}
	}()
	return p
}

func (p *progress) close() {
	close(p.stop)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.print("")
}

// print puts lasting text above the live lines.
func (p *progress) print(text string) {
	if p.drawn > 0 {
		text, p.drawn = fmt.Sprintf("\x1b[%dF\x1b[J", p.drawn)+text, 0
		if !p.closed {
			text += p.live()
		}
	}
	if text != "" {
		p.err.Print(text)
	}
}

func (p *progress) tick() {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.closed:
	case p.err.Interactive && p.drawn > 0:
		p.print("")
	case p.err.Interactive:
		p.err.Print(p.live())
	default:
		if line := p.transferLine(); line == "" {
			p.silent = time.Now()
		} else if time.Since(p.silent) > transferPause {
			p.silent = time.Now()
			p.print(line + "\n")
		}
		for _, r := range p.running {
			if !r.mentioned && time.Since(r.since) > 5*time.Second {
				r.mentioned = true
				p.print("running " + r.job.Name + "\n")
			}
		}
	}
}

func (p *progress) event(event engine.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := func(job *graph.Job) int {
		return slices.IndexFunc(p.running, func(r *running) bool { return r.job == job })
	}
	switch e := event.(type) {
	case engine.Planned:
		p.stages, p.open, p.settled = map[string]*tally{}, len(e.Open), 0
		for _, job := range e.Open {
			stage := outermost(job)
			p.stages[stage] = cmp.Or(p.stages[stage], &tally{})
			p.stages[stage].open++
			p.nameWidth = min(32, max(p.nameWidth, len(stage)))
		}
	case engine.Started:
		if at(e.Job) < 0 { // one that found no room starts twice
			p.running = append(p.running, &running{job: e.Job, since: time.Now()})
		}
	case engine.Progress:
		if i := at(e.Job); i >= 0 {
			p.running[i].done, p.running[i].total = e.Done, e.Total
		}
	case engine.Finished:
		p.finished(e)
	case engine.Settled:
		if i := at(e.Job); i >= 0 {
			p.running = slices.Delete(p.running, i, i+1)
		}
		p.settled++
		if t := p.stages[outermost(e.Job)]; t != nil {
			t.open--
			if t.open == 0 && t.ran > 0 && p.err.Interactive && !p.quiet {
				p.print(p.stageLine(outermost(e.Job), t))
			}
		}
	case engine.Downloading:
		p.transfer, p.direction, p.silent = e.Meter, "downloading", time.Now()
	case engine.Notice:
		if e.Warning {
			e.Text = p.err.Paint(terminal.Yellow, "warning: ") + e.Text
		}
		p.print(e.Text + "\n")
	}
}

func (p *progress) finished(e engine.Finished) {
	reasons := xslices.Filter(e.Reasons, func(reason string) bool { return reason != plan.NeverRun })
	rows := rowsText(e.Rows.Ran, e.Rows.Ran+e.Rows.Reused)
	switch t := p.stages[outermost(e.Job)]; {
	case e.State == history.Failed:
		p.print(p.failure(e))
	case e.State != history.Ran || p.quiet:
	case !p.err.Interactive:
		took := strings.TrimSuffix(terminal.Duration(e.Took)+", "+rows, ", ")
		line := fmt.Sprintf("ran %s (%s): %s", e.Job.Name, took, strings.Join(reasons, "; "))
		p.print(strings.TrimSuffix(terminal.Clean(line), ": ") + "\n")
	case t != nil:
		t.ran++
		t.last = e.Job.Name
		t.took += e.Took
		t.rowsRan += e.Rows.Ran
		t.rows += e.Rows.Ran + e.Rows.Reused
		if len(t.reasons) == 0 {
			t.reasons = reasons
		}
	}
}

func outermost(job *graph.Job) string {
	stage, _, _ := strings.Cut(job.Name, "/")
	return stage
}

func (p *progress) stageLine(stage string, t *tally) string {
	name, count := stage, terminal.Count(t.ran, "job")
	if t.ran == 1 {
		name, count = t.last, ""
	}
	name = terminal.Pad(name, p.nameWidth+9-len(count)) + " " + count
	about := strings.TrimSpace(rowsText(t.rowsRan, t.rows) + "  " + strings.Join(t.reasons, "; "))
	rest := fmt.Sprintf(" %6s  %s", terminal.Duration(t.took), terminal.Clean(about))
	rest = terminal.Cut(strings.TrimRight(rest, " "), max(8, p.err.Columns()-3-len(name)))
	return p.err.Paint(terminal.Green, "✓ ") + name + p.err.Paint(terminal.Dim, rest) + "\n"
}

// mostLogsShown keeps a sweep in which every job fails from burying the first cause.
const mostLogsShown = 3

func (p *progress) failure(e engine.Finished) string {
	mark := "failed "
	if p.err.Interactive {
		mark = "✗ "
	}
	text := p.err.Paint(terminal.Red, mark+e.Job.Name) + ": " + e.Err.Error() + "\n"
	failure, is := errors.AsType[*execute.Failure](e.Err)
	p.failures++
	if p.failures > mostLogsShown {
		first, _, _ := strings.Cut(text, "\n")
		return first + "\n"
	}
	if !is {
		return text
	}
	for _, line := range failure.Tail {
		text += p.err.Paint(terminal.Dim, "  │ ") + terminal.Cut(terminal.Clean(terminal.Unstyle(line)), 500) + "\n"
	}
	for _, hint := range failure.Hints {
		text += p.err.Paint(terminal.Yellow, "  hint: ") + terminal.Clean(hint) + "\n"
	}
	if len(failure.Tail) > 0 {
		text += "  whole log: " + p.err.Paint(terminal.Cyan, p.command("logs", e.Job.Name)) + "\n"
	}
	if e.Job.Command != nil {
		text += "  its shell: " + p.err.Paint(terminal.Cyan, p.command("debug", e.Job.Name)) + "\n"
	}
	return text
}

// live draws the running jobs and the whole run's bar. No line is as wide as the terminal, so none wraps.
func (p *progress) live() string {
	columns, rows := p.err.Size()
	spinner := string([]rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")[time.Since(p.began).Milliseconds()/100%10]) + " "
	var lines []string
	nameWidth := max(8, min(44, columns-38))
	for _, r := range p.running[:min(len(p.running), max(1, min(8, rows-3)))] {
		line := fmt.Sprintf("%s %6s", terminal.Pad(terminal.Cut(r.job.Name, nameWidth), nameWidth), elapsed(r.since))
		if r.total > 0 {
			line += fmt.Sprintf("  %s %3d%%", bar(r.done, r.total), 100*r.done/r.total)
		}
		lines = append(lines, p.err.Paint(terminal.Cyan, spinner)+terminal.Cut(line, columns-3))
	}
	whole := p.preamble
	if p.stages != nil && p.open == 0 {
		whole = "restoring outputs"
	} else if p.stages != nil {
		whole = fmt.Sprintf("%s %d of %s", bar(p.settled, p.open), p.settled, terminal.Count(p.open, "job"))
	}
	whole += unlessZero(", %d more running", len(p.running)-len(lines))
	if line := p.transferLine(); line != "" {
		lines = append(lines, p.err.Paint(terminal.Cyan, spinner)+terminal.Cut(line, columns-3))
	}
	lines = append(lines, p.err.Paint(terminal.Dim, terminal.Cut("  "+whole+", "+elapsed(p.began), columns-1)))
	p.drawn = len(lines)
	return strings.Join(lines, "\n") + "\n"
}

func elapsed(since time.Time) string {
	took := time.Since(since)
	if took < time.Second {
		return fmt.Sprintf("%.1fs", took.Seconds())
	}
	return terminal.Duration(took)
}

func bar(done, total int) string {
	const width = 20
	full := max(0, min(width, width*done/max(1, total)))
	return strings.Repeat("█", full) + strings.Repeat("░", width-full)
}
