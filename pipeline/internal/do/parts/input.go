package parts

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/fovea-dag/fovea/internal/rows"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
	"github.com/fovea-dag/fovea/schemas"
)

// A piece is one part of an input: files to open together. They have no names, so that a part's number is no part of its name.
type piece = []kind.File

// open reads a piece, less some columns.
func open(files []kind.File, contract *schemas.Contract, drop ...string) (*schemas.Reader, error) {
	sources, err := kind.Sources(files, contract)
	if err != nil {
		return nil, err
	}
	// Of stacked tables, one may lack a column, which then cannot be dropped from it.
	if len(files) == 1 && files[0].Labels == nil {
		sources[0].Drop = drop
	}
	return schemas.Open(sources...)
}

func read(files []kind.File, drop ...string) (*schemas.Table, error) {
	reader, err := open(files, nil, drop...)
	if err != nil {
		return nil, err
	}
	table, err := reader.ReadAll()
	if err != nil {
		return nil, err
	}
	return table.Without(drop...), nil
}

// stored lists the files of each table at the job's port, which is in parts. Only those that are opened are hashed.
func stored(ctx context.Context, s *store.Store, job Job, damaged func(error)) (tables [][]kind.File, _ error) {
	port := job.Sight.Ports[slices.IndexFunc(job.Sight.Ports, func(p key.Port) bool { return p.Name == job.Parts.Port })]
	for _, folder := range port.Files {
		listing, err := s.Listing(folder.Item)
		if err != nil {
			return nil, err
		}
		files, labels := make([]kind.File, len(listing)), ref.Columns(folder.Labels)
		for i, item := range listing {
			files[i] = kind.File{
				Path: s.Path(item.Digest), Origin: path.Join(folder.Origin, item.Name), Labels: labels, Digest: item.Digest,
			}
			item.Name = path.Join(folder.Name, item.Name)
			files[i].Check = func() error {
				err := s.VerifyIn(ctx, folder.Item, item)
				if store.IsDamage(err) {
					damaged(err)
				}
				return err
			}
		}
		tables = append(tables, files)
	}
	return tables, nil
}

// piecesOf stacks tables. If there are several, each piece starts with a file of no rows that has the columns of them all.
func piecesOf(ctx context.Context, tables [][]kind.File, scratch func() string) (pieces []piece, _ error) {
	var shape piece
	if len(tables) > 1 {
		var firsts []kind.File
		for _, files := range tables {
			firsts = append(firsts, files[0])
		}
		reader, err := open(firsts, nil)
		if err != nil {
			return nil, err
		}
		file := scratch()
		if err := rows.Save(file, reader.Shape()); err != nil {
			return nil, err
		}
		shape, err = ownPiece(ctx, file, "the columns")
		if err != nil {
			return nil, err
		}
	}
	for _, file := range slices.Concat(tables...) {
		pieces = append(pieces, append(slices.Clip(shape), file))
	}
	return pieces, nil
}

func ownPiece(ctx context.Context, path, origin string) (piece, error) {
	digest, _, err := disk.Hash(ctx, path)
	return piece{{Path: path, Origin: origin, Digest: digest}}, err
}

// split cuts an input that is not in parts.
func split(ctx context.Context, size rows.Size, files []kind.File, contract *schemas.Contract, scratch func() string) ([]piece, error) {
	reader, err := open(files, contract)
	if err != nil {
		return nil, err
	}
	saved, err := size.Split(ctx, reader, scratch)
	pieces := make([]piece, len(saved))
	for i := 0; err == nil && i < len(saved); i++ {
		pieces[i], err = ownPiece(ctx, saved[i].Path, files[0].Origin)
	}
	return pieces, err
}

// fileName sorts in the order of the parts, as other programs read them.
func fileName(i, of int) string {
	return fmt.Sprintf("%0*d.parquet", max(6, len(fmt.Sprint(of-1))), i)
}

// folderOf adds the listing of some files to a batch.
func folderOf(batch *store.Batch, port, name string, files []content.Item) (store.Output, error) {
	listing := content.Listing(slices.Clone(files))
	for i := range listing {
		listing[i].Name = fileName(i, len(listing))
	}
	item := listing.Item(name)
	return store.Output{Port: port, Item: item}, batch.Write(item.Digest, listing.Encode)
}
