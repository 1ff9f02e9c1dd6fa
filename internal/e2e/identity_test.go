package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fovea-dag/fovea/internal/gosource"
)

// These tests are here because only the test of a main package knows the versions of its modules.

// builtFrom lists this module's packages that a package is built from, less the one that computes identities.
func builtFrom(listed map[string]listedPackage, at string) []string {
	return slices.DeleteFunc(append(slices.Clone(listed[at].Deps), at), func(dep string) bool {
		return listed[dep].Module.Path != ownModule || isBelow(dep, "internal/gosource")
	})
}

func familyIdentities(t *testing.T, listed map[string]listedPackage) map[string]string {
	t.Helper()
	identities := map[string]string{}
	for at := range listed {
		if isFamily(at) {
			identities[at] = sourceIdentity(t, at)
		}
	}
	return identities
}

// sourceIdentity is empty where the identity is only that of the executable.
func sourceIdentity(t *testing.T, at string) string {
	t.Helper()
	identity, err := gosource.Identity(at)
	if err != nil {
		t.Fatal(err)
	}
	if executable, _ := gosource.Executable(); identity == executable {
		return ""
	}
	return identity
}

func TestIdentityCoversWhatAKindIsBuiltFrom(t *testing.T) {
	listed := listedPackages(t)
	for family, identity := range familyIdentities(t, listed) {
		if identity == "" {
			t.Errorf("%s has the identity of the executable", family)
		}
		closure, want := gosource.Closure(family), builtFrom(listed, family)
		if have := slices.Sorted(maps.Keys(closure)); !slices.Equal(have, slices.Sorted(slices.Values(want))) {
			t.Fatalf("the identity of %s covers\n%v, and it is built from\n%v", family, have, want)
		}
		for at, source := range closure {
			if isBelow(at, "pipeline") && !isBelow(at, "pipeline/stage", "pipeline/internal/describe/kind", "pipeline/internal/describe/node") {
				t.Errorf("an edit of %s would rerun %s", at, family)
			}
			p := listed[at]
			data := slices.DeleteFunc(slices.Clone(p.EmbedFiles), func(file string) bool { return strings.HasSuffix(file, ".go") })
			files := slices.Concat(p.GoFiles, p.IgnoredGoFiles, p.SFiles, p.HFiles, p.IgnoredOtherFiles, p.SysoFiles, data)
			files = slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "_test.go") })
			if slices.Sort(files); !slices.Equal(files, slices.Sorted(slices.Values(source.Files))) {
				t.Errorf("%s is built from\n%v, and the go:embed patterns above it hold\n%v", at, files, source.Files)
			}
		}
	}
}

func TestIdentityKnowsTheModulesBehindEach(t *testing.T) {
	listed, want := listedPackages(t), map[string][]string{}
	for _, at := range builtFrom(listed, ownModule+"/stages") {
		for _, imported := range listed[at].Imports {
			module := listed[imported].Module.Path
			if module == "" || module == ownModule {
				continue
			}
			behind := want[module]
			for _, dep := range listed[imported].Deps {
				if other := listed[dep].Module.Path; other != "" && other != module {
					behind = append(behind, other)
				}
			}
			want[module] = slices.Compact(slices.Sorted(slices.Values(behind)))
		}
	}
	// Behind may hold more, which other systems import.
	for _, module := range slices.Sorted(maps.Keys(want)) {
		have, ok := gosource.Behind[module]
		if !ok || slices.ContainsFunc(want[module], func(m string) bool { return !slices.Contains(have, m) }) {
			t.Errorf("gosource.Behind needs\n%q: %s,", module, strings.TrimPrefix(fmt.Sprintf("%#v", append([]string{}, want[module]...)), "[]string"))
		}
	}
}

func TestIdentityChangesWithAFamilysOwnSource(t *testing.T) {
	const root = ownModule + "/stages"
	listed, files := listedPackages(t), fstest.MapFS{}
	before := familyIdentities(t, listed)
	for _, at := range builtFrom(listed, root) {
		if !isBelow(at, "stages") || at == root {
			continue
		}
		for _, name := range gosource.Closure(at)[at].Files {
			name = path.Join(strings.TrimPrefix(at, root+"/"), name)
			text, err := fs.ReadFile(os.DirFS(inRoot("stages")), name)
			if err != nil {
				t.Fatal(err)
			}
			files[name] = &fstest.MapFile{Data: text}
		}
	}
	if gosource.Register(root, files); !maps.Equal(familyIdentities(t, listed), before) {
		t.Fatal("a copy of the source has other identities")
	}
	defer gosource.Register(root, files)

	edits := map[string]string{
		"studies/ldr.yaml": "", "stages.go": "", "pca/pca_test.go": "",
		"internal/julia/kernels_amd64.s": root + "/internal/julia", "internal/num/num.go": root + "/internal/num", "figure/fonts/new.ttf": root + "/figure",
	}
	for family := range before {
		edits[path.Base(family)+"/"+listed[family].GoFiles[0]] = family
	}
	for name, owner := range edits {
		edited := maps.Clone(files)
		text, _ := files.ReadFile(name)
		edited[name] = &fstest.MapFile{Data: append(text, "// an edit\n"...)}
		gosource.Register(root, edited)
		for family, identity := range familyIdentities(t, listed) {
			if changed := identity != before[family]; identity == "" || changed != slices.Contains(builtFrom(listed, family), owner) {
				t.Errorf("after an edit of %s, %s has changed: %v, to %q", name, family, changed, identity)
			}
		}
	}
}

func TestIdentityOfOtherProgramsKinds(t *testing.T) {
	for _, c := range []struct {
		name, source string
		known        bool
	}{
		{"standard library", `import "math"`, true},
		{"Fovea and gonum", `import ("github.com/fovea-dag/fovea/pipeline/stage"; "gonum.org/v1/gonum/mat")`, true},
		{"data that is handed over", "import \"embed\"\n//go:embed all:weights\nvar w embed.FS", true},
		{"data that is not", "import \"embed\"\n//go:embed weights table.csv\nvar w embed.FS", false},
		{"a package without source", `import "github.com/fovea-dag/fovea/pipeline/cli"`, false},
		{"cgo", `import "C"`, false},
	} {
		gosource.Register("example.org/lab", fstest.MapFS{"kind.go": {Data: []byte("package lab\n" + c.source)}, "weights/1/w.bin": {}})
		if known := sourceIdentity(t, "example.org/lab") != ""; known != c.known {
			t.Errorf("%s: the identity comes from source: %v", c.name, known)
		}
	}
	if sourceIdentity(t, "example.org/unregistered") != "" {
		t.Error("a package without source has an identity of its own")
	}
}

// BenchmarkIdentities is what a run pays that uses every family.
func BenchmarkIdentities(b *testing.B) {
	families := slices.DeleteFunc(slices.Collect(maps.Keys(listedPackages(b))), func(at string) bool { return !isFamily(at) })
	for b.Loop() {
		gosource.Register("example.org/lab", fstest.MapFS{}) // forgets what was computed
		for _, family := range families {
			if _, err := gosource.Identity(family); err != nil {
				b.Fatal(err)
			}
		}
	}
}
