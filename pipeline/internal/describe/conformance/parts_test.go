package conformance

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/fovea-dag/fovea/internal/rows"
	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/pipeline"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/node"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages"
)

// buildKinds runs the pipeline of all kinds, with parts: 2 on the stages whose kinds are picked, and returns its output folder.
func buildKinds(t *testing.T, pick func(*kind.Kind) bool) string {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(), "internal", "e2e", "testdata", "kinds"))))
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	file := filepath.Join(dir, "pipeline.yaml")
	text, err := os.ReadFile(file)
	must(t, err)
	root := parse(string(text))
	for i, pair := range root.Get("stages").Pairs {
		for _, each := range stages.Kinds() {
			if k := kind.Handle(each).Kind(); k.Name == pair.Value.Get("uses").Text && k.Outputs[0].Contract != nil && pick(k) {
				root.Get("stages").Pairs[i].Value = pair.Value.With(node.Pair{Key: parse("parts"), Value: parse("2")})
			}
		}
	}
	must(t, os.WriteFile(file, []byte(root.JSON()), 0o666))
	p, err := pipeline.Load(file, pipeline.Options{Kinds: stages.Kinds(), Set: []string{"server=" + server.URL}})
	must(t, err)
	_, err = p.Run(t.Context(), pipeline.RunOptions{KeepGoing: true})
	must(t, err)
	return filepath.Join(dir, "data", "out")
}

func TestATableInPartsHasTheRowsOfTheWhole(t *testing.T) {
	whole := buildKinds(t, func(*kind.Kind) bool { return false })
	flows := func(k *kind.Kind) bool {
		return slices.ContainsFunc(k.Inputs, func(p kind.Port) bool { return p.Flow != 0 })
	}
	for name, pick := range map[string]func(*kind.Kind) bool{
		"inherited": func(k *kind.Kind) bool { return !flows(k) },
		"cut anew":  flows,
	} {
		t.Run(name, func(t *testing.T) {
			inParts, folders := buildKinds(t, pick), 0
			tables, _ := filepath.Glob(filepath.Join(whole, "*", "*.parquet"))
			for _, table := range tables {
				below, _ := filepath.Rel(whole, table)
				files, _ := filepath.Glob(filepath.Join(inParts, below, "*"))
				if len(files) > 1 {
					folders++
				} else if files == nil {
					files = []string{filepath.Join(inParts, below)}
				}
				if want, got := digestsOf(t, table), digestsOf(t, files...); !slices.Equal(got, want) {
					t.Errorf("%s has other rows in parts: %d for %d", below, len(got), len(want))
				}
			}
			if folders < len(tables)/3 {
				t.Errorf("only %d of %d tables are in several parts", folders, len(tables))
			}
		})
	}
}

// digestsOf reads each file by itself, so that no part's types are widened to another's.
func digestsOf(t *testing.T, paths ...string) (digests []rows.Digest) {
	for _, path := range paths {
		reader, err := schemas.Open(schemas.Source{Path: path})
		must(t, err)
		table, err := reader.ReadAll()
		must(t, err)
		digests = append(digests, rows.Digests(table)...)
	}
	return digests
}
