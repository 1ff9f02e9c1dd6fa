package view

import (
	"strings"
	"testing"
)

func TestRails(t *testing.T) {
	var lines []string
	for _, rail := range Rails([][]int{{}, {0}, {0}, {}, {0, 1, 2, 3}, {}}) {
		lines = append(lines, rail.Left+"●"+rail.Right)
	}
	if got, want := strings.Join(lines, "\n"), "●\n├─●\n├─│─●\n│ │ │ ●\n●─┴─┴─╯\n  ●"; got != want {
		t.Errorf("got\n%s", got)
	}
}
