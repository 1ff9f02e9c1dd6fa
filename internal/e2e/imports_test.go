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

func TestImportsRunOneWay(t *testing.T) {
	// What a package may import of this module, beside the helpers in internal. The first folder that holds it decides.
	layers := []struct{ folder, may string }{
		{"internal", ""},
		{"schemas", "schemas"},
		{"pipeline/stage", "schemas pipeline/stage pipeline/internal/describe/kind pipeline/internal/describe/params pipeline/internal/describe/node"},
		{"pipeline/internal/describe/kind", "schemas pipeline/internal/describe/params pipeline/internal/describe/node"},
		{"pipeline/internal/describe/params", "pipeline/internal/describe/node"},
		{"pipeline/internal/describe/node", ""},
		{"pipeline/internal", "schemas pipeline/stage pipeline/internal"},
		{"pipeline", "schemas pipeline"},
		{"stages/internal/samples", "schemas pipeline/stage stages/internal"},
		{"stages/internal", "stages/internal"},
		{"stages", "schemas pipeline/stage stages"},
	}
	for at, p := range listedPackages(t) {
		layer := slices.IndexFunc(layers, func(l struct{ folder, may string }) bool { return isBelow(at, l.folder) })
		if layer < 0 {
			continue
		}
		for _, imported := range p.Imports {
			switch {
			case strings.HasPrefix(imported, ownModule) && !isBelow(imported, append(strings.Fields(layers[layer].may), "internal")...):
				t.Errorf("%s imports %s", at, imported)
			case isFamily(at) && isFamily(imported):
				t.Errorf("the family %s imports %s, so an edit of that would rerun both; move what they share to stages/internal", at, imported)
			case strings.Contains(imported, "apache/arrow") && isBelow(at, "stages/internal"):
				t.Errorf("%s is mathematics, and imports %s", at, imported)
			case (strings.Contains(imported, "/parquet") || strings.HasSuffix(imported, "arrow/ipc")) && !isBelow(at, "schemas"):
				t.Errorf("%s imports %s; tables are read and written through schemas", at, imported)
			}
		}
	}
}
