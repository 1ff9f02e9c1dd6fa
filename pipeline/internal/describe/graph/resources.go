package graph

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
)

// Resources are what a job asks of the scheduler. Memory and Time are 0 if not given.
type Resources struct {
	CPUs, GPUs int
	Memory     uint64
	Time       time.Duration
	Slurm      []string
}

// ResourceKeys are the keys of `resources`.
var ResourceKeys = []string{"cpus", "gpus", "memory", "time", "slurm"}

// policy lays the stage's over what is inherited.
func (e *expansion) policy(at point) Policy {
	p := e.Policy
	if e.stage.Retries != nil {
		p.Retries = *e.stage.Retries
	}
	if e.stage.Publish != nil {
		p.Unlisted = !*e.stage.Publish
	}
	given, _ := e.fill(e.stage.Resources, at)
	if given == nil {
		return p
	}
	e.OnlyKeys(given, "resources", ResourceKeys...)
	count := func(key string, least int, into *int) {
		if n := given.Get(key); n != nil {
			value, ok := e.Int(n, key)
			*into = value
			if ok && value < least {
				e.Add(n.Pos, "%s must be at least %d, not %d", key, least, value)
			}
		}
	}
	count("cpus", 1, &p.Resources.CPUs)
	count("gpus", 0, &p.Resources.GPUs)
	if n := given.Get("memory"); n != nil {
		bytes, err := humanize.ParseBytes(n.Text)
		p.Resources.Memory = bytes
		if err != nil || bytes == 0 || n.IsDecimal() || strings.Contains(n.Text, ",") {
			e.Add(n.Pos, "memory must be a size with its unit, such as 500MB or 1.5GiB, not %q", n)
		}
	}
	if n := given.Get("time"); n != nil {
		p.Resources.Time = parseTime(n.Text)
		if p.Resources.Time <= 0 {
			e.Add(n.Pos, "time must be a duration with its unit, such as 90s, 1h30m, 2d or 01:30:00, not %q", n)
		}
	}
	if n := given.Get("slurm"); n != nil {
		p.Resources.Slurm = nil
		for _, flag := range n.AsList() {
			if e.Shaped(flag, node.Scalar, "a flag for Slurm") {
				p.Resources.Slurm = append(p.Resources.Slurm, flag.Text)
			}
		}
	}
	return p
}

var (
	clockTime = regexp.MustCompile(`^(?:(\d+)-)?(\d+):(\d\d):(\d\d)$`)
	days      = regexp.MustCompile(`^([\d.]{1,4})d(.*)$`)
)

// parseTime reads Go's durations, with days, and Slurm's [D-]HH:MM:SS. It returns 0 for anything else.
func parseTime(text string) time.Duration {
	text = clockTime.ReplaceAllString(strings.ReplaceAll(text, " ", ""), "0${1}d${2}h${3}m${4}s")
	wholeDays := "0"
	if parts := days.FindStringSubmatch(text); parts != nil {
		wholeDays, text = parts[1], cmp.Or(parts[2], "0s")
	}
	day, dayErr := time.ParseDuration(wholeDays + "h")
	rest, restErr := time.ParseDuration(text)
	if dayErr != nil || restErr != nil {
		return 0
	}
	return 24*day + rest
}
