package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/schemas"
)

func (a *attempt) checkContract(ctx context.Context, output graph.Output, listing content.Listing) error {
	var files []schemas.Source
	if !output.Folder {
		listing = content.Listing{{}}
	}
	for _, item := range listing {
		if item.Mode != content.Folder {
			name := path.Join(output.Path, item.Name)
			file := schemas.Source{Path: filepath.Join(a.dir, name), Name: name, Place: item.Name, Contract: output.Contract}
			files = append(files, file)
		}
	}
	reader, err := schemas.Open(files...)
	if err != nil {
		if !output.Folder {
			err = errors.Unwrap(err) // the file is named once
		}
		return fmt.Errorf("%s breaks the contract %s: %w", output.Path, output.Contract.Name, err)
	}
	first := 0
	for batch, err := range reader.Batches() {
		if err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		if err := output.Contract.Check(batch); err != nil {
			if inRow, is := errors.AsType[*schemas.RowError](err); is {
				inRow.Row += first
			}
			return fmt.Errorf("%s breaks the contract %s: %w", output.Path, output.Contract.Name, err)
		}
		first += batch.Len()
	}
	return nil
}
