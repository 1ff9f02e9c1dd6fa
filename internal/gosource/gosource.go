// Package gosource computes the identity of a kind's code from the source that
// the program embeds, so that no one has to bump a version by hand.
//
// It follows names from one declaration to the next. It has no types to go by, so where a name may mean several things it takes them all.
package gosource

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
)

const (
	fovea = "github.com/fovea-dag/fovea"
	// This package describes kinds and has no part in what they write, so it is in no identity.
	self = fovea + "/internal/gosource"
)

var (
	mu       sync.Mutex
	roots    = map[string]fs.FS{}
	packages = map[string]index{}
)

// Register says that files holds the source of the package at importPath, and of any below it.
func Register(importPath string, files fs.FS) {
	mu.Lock()
	defer mu.Unlock()
	roots[importPath] = files
	clear(packages)
}

// load returns nil for a package without source. The caller holds mu.
func load(importPath string) index {
	p, known := packages[importPath]
	if known {
		return p
	}
	for root := importPath; p == nil && root != "." && root != "/"; root = path.Dir(root) {
		if files, ok := roots[root]; ok {
			folder, err := fs.Sub(files, path.Join(".", strings.TrimPrefix(importPath, root)))
			if err == nil {
				p = read(folder, importPath)
			}
		}
	}
	packages[importPath] = p
	return p
}

// Fingerprint is a hash of all that a [Code] is computed from, this package's own source included.
// It is many times cheaper than parsing, so identities can be cached under it.
func Fingerprint() (string, error) {
	mu.Lock()
	defer mu.Unlock()
	hash := sha256.New()
	fmt.Fprintln(hash, build())
	for _, root := range slices.Sorted(maps.Keys(roots)) {
		fmt.Fprintln(hash, root)
		if err := hashFiles(hash, roots[root], ".", func(string) bool { return true }); err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

// hashFiles writes the names and bytes of the chosen files at or below root, less tests.
func hashFiles(hash io.Writer, files fs.FS, root string, chosen func(name string) bool) error {
	buffer := make([]byte, 8<<10)
	return fs.WalkDir(files, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || isTest(name) || !chosen(name) {
			return err
		}
		file, err := files.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		size, err := io.CopyBuffer(hash, file, buffer)
		fmt.Fprintf(hash, "\n%q %d\n", name, size)
		return err
	})
}

func isTest(name string) bool { return strings.HasSuffix(name, "_test.go") }

// Executable is the hash of the running program.
var Executable = sync.OnceValues(func() (string, error) {
	name := "/proc/self/exe" // the running program, even after its file has been rebuilt
	if runtime.GOOS != "linux" {
		name, _ = os.Executable() // which Open then fails on
	}
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), err
})
