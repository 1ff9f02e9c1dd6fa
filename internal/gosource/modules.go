package gosource

import (
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

// Behind lists, for each module that the built-in kinds import, the other modules that those
// imports bring in. A program records its modules but not who imports whom, and counting all
// of them would keep a program with one more from sharing results. A test compares it with `go list`.
var Behind = map[string][]string{
	"codeberg.org/go-fonts/liberation": {},
	"github.com/agnivade/levenshtein":  {},
	"github.com/apache/arrow/go/v15": {
		"github.com/JohnCGriffin/overflow", "github.com/andybalholm/brotli", "github.com/apache/thrift", "github.com/goccy/go-json",
		"github.com/golang/protobuf", "github.com/golang/snappy", "github.com/google/flatbuffers", "github.com/klauspost/compress",
		"github.com/klauspost/cpuid/v2", "github.com/pierrec/lz4/v4", "github.com/zeebo/xxh3", "golang.org/x/exp", "golang.org/x/net",
		"golang.org/x/sync", "golang.org/x/sys", "golang.org/x/text", "golang.org/x/xerrors",
		"google.golang.org/genproto/googleapis/rpc", "google.golang.org/grpc", "google.golang.org/protobuf",
	},
	"github.com/bmatcuk/doublestar/v4":     {},
	"github.com/dustin/go-humanize":        {},
	"github.com/google/flatbuffers":        {},
	"github.com/hajimehoshi/bitmapfont/v3": {"github.com/pierrec/lz4/v4", "golang.org/x/image", "golang.org/x/text"},
	"github.com/parquet-go/parquet-go": {
		"github.com/andybalholm/brotli", "github.com/google/uuid", "github.com/klauspost/compress", "github.com/parquet-go/bitpack",
		"github.com/parquet-go/jsonlite", "github.com/pierrec/lz4/v4", "github.com/twpayne/go-geom", "golang.org/x/sys",
		"google.golang.org/protobuf",
	},
	"github.com/pbnjay/memory": {},
	"go.yaml.in/yaml/v4":       {},
	"golang.org/x/image":       {"golang.org/x/sys", "golang.org/x/text"},
	"golang.org/x/sync":        {},
	"golang.org/x/sys":         {},
	"golang.org/x/text":        {},
	"gonum.org/v1/gonum":       {"golang.org/x/tools"},
	"gonum.org/v1/plot": {
		"codeberg.org/go-latex/latex", "git.sr.ht/~sbinet/gg", "github.com/ajstarks/svgo", "github.com/golang/freetype",
		"golang.org/x/image", "golang.org/x/sys", "golang.org/x/text",
	},
}

// modulesBehind gives the versions of the modules whose code runs when that of a package without
// source does. For a package that is not imported by one of Fovea's own, it takes them all.
// It returns "" if one has no version.
func modulesBehind(importPath string, importedByFovea bool) string {
	direct := moduleOf(importPath)
	if direct == nil || direct == &build().Main {
		return ""
	}
	var versions []string
	behind, listed := Behind[direct.Path]
	for _, m := range build().Deps {
		used := m.Path != fovea // whose part in a kind is counted by its source
		if importedByFovea && listed {
			used = slices.Contains(behind, m.Path)
		}
		if !used && m != direct {
			continue
		}
		if m.Replace != nil {
			m = m.Replace
		}
		if m.Version == "" || m.Version == "(devel)" {
			return "" // a folder, which can change without a new version
		}
		versions = append(versions, m.Path, m.Version)
	}
	return strings.Join(versions, " ")
}

// toolchain leaves out how and where the program was built, such as the state of the checkout.
var toolchain = sync.OnceValue(func() string {
	lines := []string{runtime.Version()}
	for _, setting := range build().Settings {
		if slices.Contains([]string{"GOAMD64", "GOARM64", "GOEXPERIMENT", "-tags", "-gcflags"}, setting.Key) {
			lines = append(lines, "build "+setting.Key+" "+setting.Value)
		}
	}
	return strings.Join(lines, "\n")
})

var build = sync.OnceValue(func() *debug.BuildInfo {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info
	}
	return &debug.BuildInfo{}
})

// standard tells the standard library by the lack of a dot, which a module of one's own may lack too.
// Through "C", cgo reaches libraries of no known version.
func standard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return importPath != "C" && !strings.Contains(first, ".") && moduleOf(importPath) == nil
}

// moduleOf finds the module that provides a package.
func moduleOf(importPath string) (found *debug.Module) {
	if within(importPath, build().Main.Path) {
		found = &build().Main
	}
	for _, m := range build().Deps {
		if within(importPath, m.Path) && (found == nil || len(m.Path) > len(found.Path)) {
			found = m
		}
	}
	return found
}

func within(importPath, module string) bool {
	rest, ok := strings.CutPrefix(importPath, module)
	return ok && (rest == "" || rest[0] == '/')
}
