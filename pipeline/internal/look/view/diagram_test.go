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
	const want = "●\n├─●\n├─│─●\n│ │ │ ●\n●─┴─┴─╯\n  ●"
	if got := strings.Join(lines, "\n"); got != want {
		t.Errorf("got\n%s", got)
	}
}
