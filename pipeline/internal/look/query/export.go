package query

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
	"github.com/fovea-dag/fovea/schemas"
)

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return strings.HasSuffix(name, "/") || err == nil && info.IsDir()
}

// Export writes an artifact in the format that the name's extension says, and returns what it wrote, in words.
// Images can become a folder of PNG files, and what is no table is copied.
func Export(ctx context.Context, a *artifact.Artifact, q Query, to string) (what string, err error) {
	files, err := a.Files(ctx, artifact.VerifyAll)
	if err != nil {
		return "", err
	}
	open := artifact.OpenTable
	if !q.Reshapes() && q.Limit < 0 {
		if wantsCopies(a, files, to) {
			return copyFiles(ctx, files, to)
		}
		open = artifact.AsTable
	}
	reader, err := open(files)
	if err != nil {
		return "", err
	}
	if reader == nil {
		return copyFiles(ctx, files, to)
	}
	reader, q, err = q.Narrow(ctx, a, reader, artifact.VerifyAll)
	if err != nil {
		return "", err
	}
	q, err = q.Resolve(reader)
	if err != nil {
		return "", project.Usage(err)
	}
	return exportTable(ctx, reader, q, to)
}

func exportTable(ctx context.Context, reader *schemas.Reader, q Query, to string) (what string, err error) {
	ext := artifact.Ext(to)
	write := map[string]func(io.Writer, Batches) error{
		".parquet": writeParquet, ".arrow": schemas.WriteArrow, ".feather": schemas.WriteArrow,
		".csv": schemas.WriteCSV, ".jsonl": schemas.WriteJSONL,
	}[ext]
	switch {
	case (isFolder(to) || ext == "") && pictures.Has(reader.Shape()):
		return exportImages(ctx, reader, q, to)
	case isFolder(to):
		return "", project.Usagef("only a table of images becomes a folder; name a file, such as %s", filepath.Join(to, "table.csv"))
	case ext == ".npy":
		return exportArray(ctx, reader, q, to)
	case write == nil:
		return "", project.Usagef(
			"%s must end in .parquet, .arrow, .csv, .jsonl or .npy, or in / for a folder of PNGs; for one picture, use show --png", to)
	}
	err = Save(to, func(w io.Writer) error { return write(w, Until(ctx, Rows(reader, q))) })
	return terminal.Count(q.Len(reader.Len()), "row"), err
}

func writeParquet(w io.Writer, rows Batches) error {
	out := schemas.NewWriter(w)
	for batch, err := range rows {
		if err == nil {
			err = out.Write(batch)
		}
		if err != nil {
			return err
		}
	}
	return out.Close()
}

// copyFiles exports what is no table: one file as it is, or several into a folder.
func copyFiles(ctx context.Context, files []artifact.File, to string) (what string, err error) {
	if len(files) == 1 && !isFolder(to) {
		if artifact.Ext(to) != files[0].Ext() {
			return "", project.Usagef("%s is no table, so it can only be copied; keep its extension, or name a folder that ends in /",
				files[0].Name)
		}
		return "a copy of " + files[0].Name, Save(to, func(w io.Writer) error {
			from, err := os.Open(files[0].Path)
			if err != nil {
				return err
			}
			defer from.Close()
			_, err = io.Copy(w, from)
			return err
		})
	}
	if !isFolder(to) && filepath.Ext(to) != "" {
		return "", project.Usagef("there are %d files, and they are not one table; name a folder that ends in /", len(files))
	}
	return terminal.Count(len(files), "file"), SaveFolder(to, func(draft string) error {
		for _, file := range files {
			if _, _, err := disk.Copy(ctx, file.Path, filepath.Join(draft, file.Place()), disk.Perm(file.Mode)); err != nil {
				return err
			}
		}
		return nil
	})
}

// wantsCopies reports a name that asks for the files as they are, even if they are a table: a folder for a folder, or JSON for JSON.
func wantsCopies(a *artifact.Artifact, files []artifact.File, to string) bool {
	ext := artifact.Ext(to)
	if len(files) > 0 && files[0].IsPart() {
		if reader, _ := artifact.AsTable(files); reader != nil && pictures.Has(reader.Shape()) { // which become pictures, as in one file
			return false
		}
	}
	arrays := len(files) > 0 && files[0].Ext() == ".npy"
	keptAsItIs := len(files) == 1 && files[0].Ext() == ext && slices.Contains([]string{".json", ".tsv", ".npy"}, ext)
	return (a.HasFolder() || arrays) && isFolder(to) || keptAsItIs
}
