package key

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/fovea-dag/fovea/internal/gosource"
	"github.com/fovea-dag/fovea/internal/hive"
	"github.com/fovea-dag/fovea/internal/rows"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/schemas"
)

// Code identifies the code that a kind's job can run.
type Code struct {
	Own string
	// Readers names those that the job's tables need beside Parquet's and Arrow's. WithReaders covers them as well.
	// They are apart from Own, so that a change of format, or an input that is not yet known, is not taken for a change of code.
	Readers, WithReaders string
	// Parts is the identity of the code that cuts and joins a table in parts.
	Parts string
}

// Identities computes and remembers the identities of kinds.
type Identities struct {
	// Path, if set, is an index that spares later runs the parsing.
	Path string

	mu    sync.Mutex
	index disk.Index
	known map[string]string
	text  []byte
}

// Of identifies the code of Fovea's that a job can run on these inputs.
func (c *Identities) Of(job *graph.Job, ports []Port) (code Code, err error) {
	switch {
	case job.Batched(): // whose input and answers Fovea reads as a kind's table port does
		code.Parts, err = c.identity(rows.ImportPath, "CodeWithReaders", "")
	case job.Parts != nil:
		code.Parts, err = c.identity(rows.ImportPath, "Code", "")
	}
	if job.Kind == nil || err != nil {
		return code, err
	}
	pkg, name := job.Kind.Struct.PkgPath(), job.Kind.Struct.Name()
	code.Readers = readersOf(ports)
	code.Own, err = c.identity(pkg, name, "")
	if err == nil && code.Readers != "" {
		code.WithReaders, err = c.identity(pkg, name, code.Readers)
	}
	return code, err
}

func (c *Identities) identity(pkg, name, readers string) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known == nil {
		fingerprint, err := gosource.Fingerprint()
		if err != nil {
			return "", err
		}
		c.index = disk.Index{Path: c.Path, Subject: fingerprint}
		c.known, c.text = map[string]string{}, c.index.Read()
		for line := range bytes.Lines(c.text) {
			query, identity, _ := strings.Cut(string(line[:len(line)-1]), "\t")
			c.known[query] = identity
		}
	}
	query := pkg + " " + name + " " + readers
	identity, ok := c.known[query]
	if !ok {
		identity = gosource.OfKind(pkg, name, strings.Fields(readers)...).Identity
		c.known[query] = identity
		c.text = fmt.Appendf(c.text, "%s\t%s\n", query, identity)
		if c.Path != "" {
			c.index.Write(c.text)
		}
	}
	var err error
	if identity == "" {
		identity, err = gosource.Executable()
	}
	return name + " " + identity, err
}

// readersOf goes by the names of files, as [schemas.Open] does.
func readersOf(ports []Port) string {
	needed := map[string]bool{}
	for _, port := range ports {
		if !port.Table {
			continue
		}
		for _, f := range port.Files {
			partitions := f.Partitions()
			switch {
			case f.InParts:
			case f.Mode != content.Folder:
				addReaders(needed, partitions+f.Name)
			case f.Found != nil:
				for _, item := range f.Found.Listing {
					addReaders(needed, partitions+item.Name)
				}
			default:
				// A stored folder's listing may be only in a remote, and a key must not depend on what has been fetched.
				needed[gosource.CSV], needed[gosource.JSON], needed[gosource.Partitions] = true, true, true
			}
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(needed)), " ")
}

func addReaders(needed map[string]bool, place string) {
	switch schemas.TextFormat(place) {
	case "":
	case "json", "jsonl":
		needed[gosource.JSON] = true
	default:
		needed[gosource.CSV] = true
	}
	if hive.Partitions(place) != nil {
		needed[gosource.Partitions] = true
	}
}
