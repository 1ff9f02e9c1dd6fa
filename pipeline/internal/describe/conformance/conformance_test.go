package conformance

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/params"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/spec"
	"github.com/fovea-dag/fovea/stages"
)

func TestKinds(t *testing.T) {
	jobs := recordJobs(t)
	for _, each := range stages.Kinds() {
		k := kind.Handle(each).Kind()
		t.Run(k.Name, func(t *testing.T) {
			t.Run("documented", func(t *testing.T) { documented(t, k) })
			if len(jobs[k.Name]) == 0 {
				t.Fatal("no stage of internal/e2e/testdata/kinds/pipeline.yaml uses this kind; add one")
			}
			for _, rule := range []struct {
				name  string
				check func(*testing.T, job)
			}{
				{"same bytes", sameBytes}, {"cancelled", cancelled},
				{"spoilt inputs", spoiltInputs}, {"extreme parameters", extremeParameters},
			} {
				t.Run(rule.name, func(t *testing.T) {
					for _, j := range jobs[k.Name] {
						rule.check(t, j)
					}
				})
			}
		})
	}
}

func documented(t *testing.T, k *kind.Kind) {
	if !regexp.MustCompile(`^[a-z]+(\.[a-z_]+)?$`).MatchString(k.Name) || !strings.HasSuffix(k.Doc, ".") {
		t.Errorf("its name is not family.verb, or its doc is no sentence: %q", k.Doc)
	}
	field := func(name, doc string) {
		if !spec.IsName(name) || !strings.HasSuffix(doc, ".") {
			t.Errorf("%q is no name, or its doc is no sentence: %q", name, doc)
		}
	}
	var check func([]params.Param)
	check = func(list []params.Param) {
		for _, p := range list {
			field(p.Name, p.Doc)
			for inner := p.Type; inner != nil; inner = inner.Elem {
				check(inner.Fields)
			}
		}
	}
	check(k.Params)
	for _, port := range slices.Concat(k.Inputs, k.Outputs) {
		field(port.Name, port.Doc)
		if port.Like != "" && !slices.ContainsFunc(k.Inputs, func(in kind.Port) bool { return in.Name == port.Like }) {
			t.Errorf("%s is like %s, which is no input", port.Name, port.Like)
		}
	}
	defaults := slices.DeleteFunc(slices.Clone(k.Outputs), func(p kind.Port) bool { return !p.Default })
	if len(k.Outputs) != 1 && len(defaults) != 1 {
		t.Errorf("it has %d outputs, of which %d are the default", len(k.Outputs), len(defaults))
	}
}

func sameBytes(t *testing.T, j job) {
	alone, err := j.run(t.Context(), t, "on one core", 0)
	must(t, err)
	shared, err := j.run(t.Context(), t, "on four", 3)
	must(t, err)
	if alone != shared {
		t.Errorf("with %s, it wrote other bytes the second time", j.with)
	}
}

// cancelled is at the start. Kinds that can be made to run long are also cancelled on the way, by extremeParameters.
func cancelled(t *testing.T, j job) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := j.run(ctx, t, "cancelled", 0); !errors.Is(err, context.Canceled) {
		t.Errorf("it did not notice that it was cancelled: %v", err)
	}
}
