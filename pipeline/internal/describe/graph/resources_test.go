package graph

import (
	"testing"
	"time"
)

func TestParseTime(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"90s": 90 * time.Second, "1h 30m": 90 * time.Minute, "2d": 48 * time.Hour, "1.5d2h": 38 * time.Hour,
		"01:30:00": 90 * time.Minute, "2-01:00:05": 49*time.Hour + 5*time.Second,
		"30": 0, "10:00": 0, "2d3": 0, "": 0, "soon": 0, // Slurm reads 30 as minutes, and most programs as seconds
	} {
		if got := parseTime(text); got != want {
			t.Errorf("%q is %v, not %v", text, got, want)
		}
	}
}
