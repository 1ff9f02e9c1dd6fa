package artifact

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fovea-dag/fovea/internal/hive"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/cache"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
	"github.com/fovea-dag/fovea/schemas"
)

// A File is one file of an artifact.
type File struct {
	content.Item // named by its path in the job's output folder
	Path         string
	Labels       []ref.Label
	below        string // its path below the artifact's folder, if that is one
	of           Part
}

// Files lists the artifact's files, with those in its folders. Stored ones up to
// the size verifyUpTo are hashed first, and the others are only checked to exist.
func (a *Artifact) Files(ctx context.Context, verifyUpTo int64) (files []File, err error) {
	for _, part := range a.Parts {
		if part.Job == nil {
			return a.localFiles()
		}
		add := func(item content.Item, below string) error {
			file := File{Item: item, Path: a.cache.Store.Path(item.Digest), Labels: part.Labels, below: below, of: part}
			file.Name = path.Join(part.Name, below)
			files = append(files, file)
			if err := a.cache.Ensure(ctx, item); err != nil {
				return err
			}
			if item.Size > verifyUpTo {
				return a.cache.Store.Holds(item)
			}
			return a.cache.Store.Verify(ctx, item)
		}
		err = a.cache.Ensure(ctx, part.Item)
		if err == nil && part.Mode == content.Folder {
			err = a.cache.Store.Each(part.Item, func(item content.Item) error {
				if item.Mode == content.Folder {
					return nil
				}
				return add(item, item.Name)
			})
		} else if err == nil {
			err = add(part.Item, "")
		}
		if err != nil {
			return nil, a.withRemedy(part, err)
		}
	}
	return files, nil
}

func (a *Artifact) withRemedy(part Part, err error) error {
	if store.IsDamage(err) {
		return fmt.Errorf("%s: %w (%s); make it again with: fovea run %[1]s", part.Job.Name, err, a.cache.Store.Dir)
	}
	return err
}

// Verify hashes those of the artifact's files that are stored.
func (a *Artifact) Verify(ctx context.Context, files []File) error {
	for _, file := range files {
		if file.of.Job == nil {
			continue
		}
		if err := a.cache.Store.VerifyIn(ctx, file.of.Item, file.Item); err != nil {
			return a.withRemedy(file.of, err)
		}
	}
	return nil
}

// IsPart reports a file that is named as those of a table in parts are, such as x.parquet/000012.parquet.
func (f File) IsPart() bool {
	number, is := strings.CutSuffix(f.below, ".parquet")
	return is && len(number) >= 6 && strings.Trim(number, "0123456789") == "" && Ext(f.of.Name) == ".parquet"
}

// localFiles lists a path, and finds the size of a folder.
func (a *Artifact) localFiles() (files []File, err error) {
	part := &a.Parts[0]
	if part.Mode != content.Folder {
		return []File{{Item: part.Item, Path: a.Name}}, nil
	}
	part.Size = 0
	entries, err := source.Walk(a.Name, a.Name)
	for _, entry := range entries {
		if entry.Mode != content.Folder {
			item := content.Item{Name: entry.Name, Mode: entry.Mode, Size: entry.Size}
			files = append(files, File{Item: item, Path: filepath.Join(a.Name, entry.Name), below: entry.Name, of: *part})
			part.Size += entry.Size
		}
	}
	return files, err
}

// IsTable goes by the file's extension.
func (f File) IsTable() bool {
	return f.isColumnar() || schemas.TextFormat(f.Name) != "" && !strings.Contains(strings.ToLower(f.Name), ".txt")
}

func (f File) isColumnar() bool {
	return slices.Contains([]string{".parquet", ".pq", ".arrow", ".arrows", ".feather", ".ipc", ".npy"}, f.Ext())
}

// Ext is in lower case.
func (f File) Ext() string { return Ext(f.Name) }

// Place is the file's path below its stage: its point, then its name.
func (f File) Place() string {
	place := path.Join(append(xslices.Map(f.Labels, ref.Label.String), f.Name)...)
	if len(f.Labels) > 0 && f.Labels[0].Axis == RunAxis {
		return place[1:]
	}
	return place
}

// ID is what image.import calls the file: its path below its folder, without the extension. In a sweep, its point comes first.
func (f File) ID() string {
	name := cmp.Or(f.below, f.Name)
	return path.Join(append(xslices.Map(f.Labels, ref.Label.String), strings.TrimSuffix(name, path.Ext(name)))...)
}

// Axes counts the columns that points and the names of folders put in front of a table's own.
func Axes(files []File) (most int) {
	for _, file := range files {
		most = max(most, len(file.Labels)+len(hive.Partitions(file.below)))
	}
	return most
}

// shard is its name, less the folders that become columns.
func (f File) shard() string {
	_, rest := hive.Split(f.Name)
	return rest
}

// Output describes a port of some jobs of one stage. Those that have made nothing are left out.
func Output(from *cache.Cache, port string, jobs ...*history.Job) *Artifact {
	a := &Artifact{cache: from}
	for _, job := range jobs {
		if output, built := job.Output(port); built {
			a.Name = job.Stage + ":" + port
			a.Parts = append(a.Parts, Part{output.Item, job, job.Labels})
		}
	}
	return a
}

// AsTable opens files as one table if they are meant as one, and otherwise returns nil.
// JSON that is no table is a document; a file with no known extension is tried for Parquet and Arrow.
func AsTable(files []File) (*schemas.Reader, error) {
	data := hive.Data(files, func(f File) string { return f.below })
	if len(data) == 0 || slices.ContainsFunc(data, func(f File) bool { return !f.IsTable() && schemas.TextFormat(f.Name) != "" }) {
		return nil, nil
	}
	if data[0].Ext() == ".npy" && data[0].below != "" { // a folder of arrays is seldom the shards of one
		return nil, nil
	}
	isOther := func(f File) bool { return f.shard() != data[0].shard() }
	reader, err := OpenTable(files)
	mayBeNone := func(f File) bool { return !f.IsTable() || f.Ext() == ".json" || f.Ext() == ".npy" || isOther(f) }
	if err != nil && slices.ContainsFunc(data, mayBeNone) {
		return nil, nil
	}
	other := slices.IndexFunc(data, isOther)
	if err == nil && other > 0 {
		one, err := OpenTable(data[other : other+1])
		if err != nil || len(one.Shape().Names()) < len(reader.Shape().Names()) {
			return nil, nil // a folder of different tables, not the shards of one
		}
	}
	return reader, err
}

// OpenTable opens files as one table, with their labels in front.
func OpenTable(files []File) (*schemas.Reader, error) {
	return schemas.Open(xslices.Map(files, func(file File) schemas.Source {
		return schemas.Source{Path: file.Path, Name: file.Name, Place: file.below, Labels: ref.Columns(file.Labels)}
	})...)
}

// Ext is a name's extension, in lower case.
func Ext(name string) string { return strings.ToLower(path.Ext(name)) }

// VerifyAll has [Artifact.Files] hash files of any size.
const VerifyAll = math.MaxInt64

// Contents are an artifact's files and, if they are a table, its reader and the marks of its rows.
type Contents struct {
	Files  []File
	Reader *schemas.Reader
	Marks  Marks
}

// Open lists the files, and hands them to open, which is [AsTable] or [OpenTable].
func (a *Artifact) Open(ctx context.Context, verifyUpTo int64, open func([]File) (*schemas.Reader, error)) (c Contents, err error) {
	c.Files, err = a.Files(ctx, verifyUpTo)
	if err == nil {
		c.Reader, err = open(c.Files)
	}
	if err == nil && c.Reader != nil {
		c.Marks, err = a.RowMarks(ctx)
	}
	return c, err
}

// Text returns the start of a file that is text for a person, or nil.
func (f File) Text() ([]byte, error) {
	in, err := os.Open(f.Path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	text, err := io.ReadAll(io.LimitReader(in, Small))
	if len(text) == Small {
		text = text[:bytes.LastIndexByte(text, '\n')+1]
	}
	if len(text) == 0 || !utf8.Valid(text) || bytes.ContainsRune(text, 0) || f.Ext() == ".svg" {
		return nil, err
	}
	return text, err
}
