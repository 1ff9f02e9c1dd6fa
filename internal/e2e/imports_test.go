package main

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
)

const ownModule = "github.com/fovea-dag/fovea"

// A listedPackage is what `go list` says of one.
type listedPackage struct {
	ImportPath, Dir string
	Module          struct{ Path string }
	Imports, Deps   []string

	GoFiles, IgnoredGoFiles, SFiles, HFiles, IgnoredOtherFiles, SysoFiles, EmbedFiles []string
}

var goList = sync.OnceValues(exec.Command("go", "list", "-deps", "-json", ownModule+"/...").Output)

// listedPackages holds this module's packages and all that they import, by import path.
func listedPackages(t testing.TB) map[string]listedPackage {
	t.Helper()
	output, err := goList()
	if err != nil {
		t.Fatal(err)
	}
	packages := map[string]listedPackage{}
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var p listedPackage
		if err := decoder.Decode(&p); err != nil {
			t.Fatal(err)
		}
		packages[p.ImportPath] = p
	}
	return packages
}

func isBelow(importPath string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(importPath+"/", ownModule+"/"+folder+"/") })
}

func isFamily(importPath string) bool {
	return strings.HasPrefix(importPath, ownModule+"/stages/") && !isBelow(importPath, "stages/internal")
}

// layers says what a package may import of this module, beside the helpers in internal. The first folder that holds it decides.
// The five groups are those of pipeline/internal.
var layers = []struct{ folder, may string }{
	{"internal/e2e", "pipeline/cli stages"},
	{"internal/dataset", "schemas"},
	{"internal/expr", "schemas"},
	{"internal/keyed", "schemas"},
	{"internal/pictures", "schemas"},
	{"internal/rows", "schemas"},
	{"internal", ""},
	{"schemas", "schemas"},
	{"stages/internal/samples", "schemas pipeline/stage stages/internal"},
	{"stages/internal", "stages/internal"},
	{"stages", "schemas pipeline/stage stages"},

	// All that a kind is built from.
	{"pipeline/stage", "schemas pipeline/stage describe/kind describe/params describe/node"},
	{"describe/kind", "schemas describe/params describe/node"},
	{"describe/params", "describe/node"},
	{"describe/node", ""},

	{"describe", "schemas pipeline/stage describe identify"},
	{"identify/key", "schemas describe identify"},
	{"identify", "identify"},

	// The store is local, and the remote is transport.
	{"keep/store", "identify"},
	{"keep/remote", "identify keep/store"},
	// The verbs lock, verify, gc, fsck and pull use all the rest.
	{"keep/upkeep", "describe identify keep do/project do/plan do/engine look"},
	{"keep", "describe identify keep/store keep/remote keep/history keep/lock"},

	// Neither the planner nor the scheduler knows of a remote, or of Slurm.
	{"do/project", "describe identify keep/store keep/remote keep/cache keep/history keep/publish"},
	{"do/plan", "describe identify keep/store keep/cache keep/history do/project do/execute do/parts"},
	{"do/engine", "describe identify keep/store keep/cache keep/history keep/kept do/project do/execute do/plan do/parts"},
	{"do/replay", "identify do/project do/execute do/engine"},
	{"do/slurm", "describe identify keep/store do/project do/execute look/terminal"},
	{"do", "schemas describe identify keep/store do/spare do/parts"},

	// Looking asks the planner, and runs nothing.
	{"look/ui", "schemas describe identify keep/store keep/cache keep/history keep/kept do/project do/plan look"},
	{"look", "schemas describe identify keep/store keep/cache keep/history do/project do/plan look"},
	{"pipeline", "schemas pipeline describe identify keep do look"},
}

func TestImportsRunOneWay(t *testing.T) {
	short := func(importPath string) string { return strings.Replace(importPath, "/pipeline/internal/", "/", 1) }
	for at, p := range listedPackages(t) {
		layer := slices.IndexFunc(layers, func(l struct{ folder, may string }) bool { return isBelow(short(at), l.folder) })
		if layer < 0 {
			if strings.Contains(at, ownModule+"/pipeline/") {
				t.Errorf("%s is in no layer", at)
			}
			continue
		}
		may := strings.Fields("internal " + layers[layer].may)
		for _, imported := range p.Imports {
			switch {
			case strings.HasPrefix(imported, ownModule) && !isBelow(short(imported), may...):
				t.Errorf("%s imports %s", at, imported)
			case isFamily(at) && isFamily(imported):
				t.Errorf("the family %s imports %s; move what they share to stages/internal", at, imported)
			case strings.Contains(imported, "apache/arrow") && isBelow(at, "stages/internal"):
				t.Errorf("%s is mathematics, and imports %s", at, imported)
			case (strings.Contains(imported, "/parquet") || strings.HasSuffix(imported, "arrow/ipc")) && !isBelow(at, "schemas"):
				t.Errorf("%s imports %s; tables are read and written through schemas", at, imported)
			}
		}
	}
}
