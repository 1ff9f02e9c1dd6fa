package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/internal/testenv"
)

func TestManualGivesTheComputedVerdicts(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	manual, err := os.ReadFile(inRoot("docs/claims.md"))
	if err != nil {
		t.Fatal(err)
	}
	cells := map[string][]string{}
	for line := range strings.Lines(string(manual)) {
		if row := strings.Split(line, " | "); len(row) > 2 {
			cells[strings.TrimPrefix(row[0], "| ")] = row[2:]
		}
	}
	r := runLDR(t, inRoot("pipeline.yaml"), nil, "claims")
	column := func(name string) []string { return ldrColumn[string](r, "claims", name) }
	studies, claims, controls, verdicts := column("study"), column("claim"), column("control"), column("verdict")
	if want := []string{"fractals", "heads", "faces"}; !slices.Equal(slices.Compact(slices.Clone(studies)), want) {
		t.Fatalf("the claims are of %v", studies)
	}
	for i, claim := range claims {
		row, at := cells[claim], map[string]int{"heads": 1}[studies[i]]
		if len(row) <= at || !strings.HasPrefix(row[at], fmt.Sprintf("**%s**", verdicts[i])) ||
			!strings.Contains(row[at], "`"+controls[i]+"`") {
			t.Errorf("%s, %s: it %s against %s, and the manual says %q", studies[i], claim, verdicts[i], controls[i], row)
		}
	}
}
