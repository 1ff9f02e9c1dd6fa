package artifact

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/hive"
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
}

// Files lists the artifact's files, with those in its folders. Stored ones up to
// the size verifyUpTo are hashed first, and the others are only seen to be there.
func (a *Artifact) Files(ctx context.Context, verifyUpTo int64) (files []File, err error) {
	for _, part := range a.Parts {
		if part.Job == nil && part.Mode == content.Folder {
			files, err = filesBelow(part.path)
			a.Parts[0].Size = 0 // a folder's is known only now
			for _, file := range files {
				a.Parts[0].Size += file.Size
			}
			return files, err
		} else if part.Job == nil {
			return []File{{Item: part.Item, Path: part.path}}, nil
		}
		add := func(item content.Item, below string) error {
			file := File{Item: item, Path: a.cache.Store.Path(item.Digest), Labels: part.Labels, below: below}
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
		if store.IsDamage(err) {
			return nil, fmt.Errorf("%s: %w (%s); make it again with: fovea run %[1]s", part.Job.Name, err, a.cache.Store.Dir)
		} else if err != nil {
			return nil, err
		}
	}
	return files, nil
}

func filesBelow(folder string) (files []File, err error) {
	entries, err := source.Walk(folder, folder)
	for _, entry := range entries {
		if entry.Mode != content.Folder {
			item := content.Item{Name: entry.Name, Mode: entry.Mode, Size: entry.Size}
			files = append(files, File{Item: item, Path: filepath.Join(folder, entry.Name), below: entry.Name})
		}
	}
	return files, err
}

// IsTable goes by the file's extension.
func (l File) IsTable() bool {
	return l.isColumnar() || schemas.TextFormat(l.Name) != "" && !strings.Contains(strings.ToLower(l.Name), ".txt")
}

func (l File) isColumnar() bool {
	return slices.Contains([]string{".parquet", ".pq", ".arrow", ".arrows", ".feather", ".ipc"}, l.Ext())
}

// Ext is in lower case.
func (l File) Ext() string { return strings.ToLower(path.Ext(l.Name)) }

// Place is the file's path below its stage: its point, then its name.
func (l File) Place() string { return path.Join(point(l.Labels), l.Name) }

// Axes counts the columns that points and the names of folders put in front of a table's own.
func Axes(files []File) (most int) {
	for _, file := range files {
		most = max(most, len(file.Labels)+len(hive.Partitions(file.below)))
	}
	return most
}

// shard is its name, less the folders that become columns.
func (l File) shard() string {
	_, rest := hive.Split(l.Name)
	return rest
}

func point(labels []ref.Label) (text string) {
	for _, label := range labels {
		text = path.Join(text, label.String())
	}
	return text
}

// Output describes a port of some jobs of one stage. Those that have made nothing are left out.
func Output(from *cache.Cache, jobs []*history.Job, port string) *Artifact {
	a := &Artifact{cache: from}
	for _, job := range jobs {
		if output, built := job.Output(port); built {
			a.Name, a.Parts = job.Stage+":"+port, append(a.Parts, Part{output.Item, job, job.Labels, from.Store.Path(output.Digest)})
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
	isOther := func(f File) bool { return f.shard() != data[0].shard() }
	reader, err := OpenTable(files)
	if err != nil && slices.ContainsFunc(data, func(f File) bool { return !f.IsTable() || f.Ext() == ".json" || isOther(f) }) {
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
	sources := make([]schemas.Source, len(files))
	for i, file := range files {
		sources[i] = schemas.Source{Path: file.Path, Name: file.Name, Place: file.below, Labels: ref.Columns(file.Labels)}
	}
	return schemas.Open(sources...)
}
