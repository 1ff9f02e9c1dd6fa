package main

import (
	"bytes"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fovea-dag/fovea/internal/gosource"
	"github.com/fovea-dag/fovea/stages"
)

// These tests are here because only the test of a main package knows the versions of its modules.

// builtFrom lists this module's packages that a package is built from, less the one that computes identities.
func builtFrom(listed map[string]listedPackage, at string) []string {
	return slices.DeleteFunc(append(slices.Clone(listed[at].Deps), at), func(dep string) bool {
		return listed[dep].Module.Path != ownModule || isBelow(dep, "internal/gosource")
	})
}

// A kindStruct says where a built-in kind is declared.
type kindStruct struct{ pkg, name string }

func (k kindStruct) code(given ...string) gosource.Code {
	return gosource.OfKind(k.pkg, k.name, given...)
}

// kindStructs finds the struct of each built-in kind, by the kind's name.
func kindStructs(t *testing.T) map[string]kindStruct {
	t.Helper()
	define, found := regexp.MustCompile(`stage\.Define\[(\w+)\]\(\s*"([^"]+)"`), map[string]kindStruct{}
	for at, p := range listedPackages(t) {
		for _, file := range p.GoFiles {
			if !isFamily(at) {
				continue
			}
			for _, match := range define.FindAllSubmatch(readSource(t, filepath.Join(p.Dir, file)), -1) {
				found[string(match[2])] = kindStruct{at, string(match[1])}
			}
		}
	}
	if len(found) != len(stages.Kinds()) {
		t.Fatalf("found %d of the %d kinds", len(found), len(stages.Kinds()))
	}
	return found
}

func readSource(t *testing.T, file string) []byte {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// compiledFiles holds what `go list` says that a package is built from.
func compiledFiles(t *testing.T, p listedPackage) fstest.MapFS {
	t.Helper()
	files := fstest.MapFS{}
	for _, name := range slices.Concat(p.GoFiles, p.IgnoredGoFiles, p.SFiles, p.HFiles, p.IgnoredOtherFiles, p.SysoFiles, p.EmbedFiles) {
		files[name] = &fstest.MapFile{Data: readSource(t, filepath.Join(p.Dir, name))}
	}
	return files
}

// editSource makes this process take one of its files for edited, until the test ends.
func editSource(t *testing.T, file, from, to string) {
	t.Helper()
	at := path.Join(ownModule, path.Dir(file))
	original := compiledFiles(t, listedPackages(t)[at])
	text := readSource(t, inRoot(file))
	if !bytes.Contains(text, []byte(from)) {
		t.Fatalf("%s lacks %q", file, from)
	}
	edited := maps.Clone(original)
	edited[path.Base(file)] = &fstest.MapFile{Data: bytes.ReplaceAll(text, []byte(from), []byte(to))}
	gosource.Register(at, edited)
	t.Cleanup(func() { gosource.Register(at, original) })
}

func identities(kinds map[string]kindStruct, given ...string) map[string]string {
	all := map[string]string{}
	for name, k := range kinds {
		all[name] = k.code(given...).Identity
	}
	return all
}

// This is the first test to register anything, and so the last to see what the program embeds.
func TestIdentityIsFromAllThatAKindIsBuiltFrom(t *testing.T) {
	listed, kinds := listedPackages(t), kindStructs(t)
	every := []string{gosource.CSV, gosource.JSON, gosource.Partitions}
	embedded := identities(kinds, every...)
	for _, at := range builtFrom(listed, ownModule+"/stages") {
		gosource.Register(at, compiledFiles(t, listed[at]))
	}
	for name, identity := range identities(kinds, every...) {
		if embedded[name] == "" || embedded[name] != identity {
			t.Errorf("%s has the identity %q, and %q from the files on disk; check the go:embed patterns", name, embedded[name], identity)
		}
	}
}

func TestIdentityLeavesOutOtherKinds(t *testing.T) {
	kinds := kindStructs(t)
	for name, k := range kinds {
		for _, d := range k.code().Decls {
			file := inRoot(path.Join(strings.TrimPrefix(d.Package, ownModule), d.File))
			if d.Package != k.pkg || d.FirstLine == 0 {
				continue
			}
			first := strings.Split(string(readSource(t, file)), "\n")[d.FirstLine-1]
			if strings.Contains(first, ") Run(") && !strings.Contains(first, "*"+k.name+")") {
				t.Errorf("%s depends on %s:%d: %s", name, d.File, d.FirstLine, first)
			}
		}
	}
}

func TestIdentityAfterAnEdit(t *testing.T) {
	kinds := kindStructs(t)
	before := identities(kinds)
	const withImages = "image.import image.resize image.encode image.dedupe image.crop image.equalize image.log dataset.export " +
		"figure.sheet fractal.quatjul head.render mesh.render warp.frame warp.fit warp.apply warp.outline warp.paint " +
		"head.sample figure.scatter figure.histogram figure.heatmap figure.lines" // whose packages run the decoders' init functions
	for _, c := range []struct{ name, file, from, to, reruns string }{
		{"comments", "schemas/reader.go", "// ", "// Note: ", ""},
		{"layout", "stages/filter/log.go", "{\n", "{\n\n", ""},
		{"a parameter's doc", "stages/filter/log.go", `doc:"`, `doc:"Note: `, ""},
		{"a kind's doc", "stages/filter/log.go", `"Turns each`, `"Makes each`, ""},
		{"the YAML parser", "pipeline/internal/describe/node/parse.go", "depth+1", "depth+2", ""},
		{"the CSV reader", "schemas/internal/textual/csv.go", "return f.rows", "return f.rows + 1", "image.import table.import"},
		{"a kind's arithmetic", "stages/filter/equalize.go", "float32(share)", "float32(1 - share)", "image.equalize"},
		{"what it calls", "stages/internal/filter/log.go", " * ", " / ", "image.log"},
		{"assembly", "stages/internal/julia/kernels_amd64.s", "VADDPD", "VSUBPD", "fractal.quatjul"},
		{"a build constraint", "stages/internal/julia/dispatch_other.go", "!amd64", "arm64", "fractal.quatjul"},
		{"an init function", "internal/raster/netpbm.go", `"P2": "pgm", `, "", withImages},
		{"the decoding of parameters", "pipeline/internal/describe/params/decode.go", "SetFloat(v)", "SetFloat(-v)", "all"},
	} {
		t.Run(c.name, func(t *testing.T) {
			editSource(t, c.file, c.from, c.to)
			for name, identity := range identities(kinds) {
				want := c.reruns == "all" || slices.Contains(strings.Fields(c.reruns), name)
				if identity == "" || (identity != before[name]) != want {
					t.Errorf("%s went from %q to %q", name, before[name], identity)
				}
			}
		})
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
				other := listed[dep].Module.Path
				if other != "" && other != module {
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
			t.Errorf("gosource.Behind needs %q for %q", want[module], module)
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
		{"a dot import of Fovea", `import . "github.com/fovea-dag/fovea/schemas"`, false},
		{"go:linkname", "import _ \"unsafe\"\n//go:linkname now time.now\nfunc now()", false},
	} {
		for _, at := range []string{"example.org/lab", "main"} {
			text := "package lab\n" + c.source + "\ntype clip struct{}"
			gosource.Register(at, fstest.MapFS{"kind.go": {Data: []byte(text)}, "weights/1/w.bin": {}})
			known := gosource.OfKind(at, "clip").Identity != ""
			if known != c.known {
				t.Errorf("%s, in %s: the identity comes from source: %v", c.name, at, known)
			}
		}
	}
	if gosource.OfKind("example.org/unregistered", "clip").Identity != "" {
		t.Error("a package without source has an identity of its own")
	}
}
