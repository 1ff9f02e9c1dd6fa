// Package dataset holds dataset.export.
package dataset

import (
	"context"

	release "github.com/fovea-dag/fovea/internal/dataset"
	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

// Kinds lists the family.
func Kinds() []stage.Kind { return []stage.Kind{exportKind} }

var exportKind = stage.Define[export]("dataset.export", "Writes images and their labels as a data set that other tools open. "+
	"Encoded images keep their bytes, and samples become PNG.")

type export struct {
	Images    stage.In[schemas.Image] `port:"images,through" doc:"Any images. If they are in parts, only the shards or files that change are made again."`
	Dataset   stage.OutFile           `port:"dataset" doc:"A folder, by split, with a README that gives counts and columns."`
	Format    string                  `param:"format" default:"huggingface" oneof:"huggingface imagefolder webdataset" doc:"Parquet shards, a folder for each class with a metadata.csv, or tar shards."`
	Split     string                  `param:"split" default:"split" doc:"The column that names each row's split. If the table has no column split, every row is in train."`
	Label     string                  `param:"label" default:"label" doc:"The column of classes. If the table has no column label, or this is empty, there are none."`
	ShardSize int                     `param:"shard_size" default:"128" min:"1" max:"100000" doc:"The most megabytes of input that go into one shard."`
}

func (e *export) Run(ctx context.Context, job *stage.Job) error {
	dir, err := e.Dataset.Path("dataset")
	if err != nil {
		return err
	}
	shape, err := stage.Shape(job, &e.Images)
	if err != nil {
		return err
	}
	source := release.Source{
		Shape: shape,
		Survey: func(describe func(*schemas.Table) ([]string, error)) ([]string, error) {
			return stage.Survey(ctx, job, &e.Images, "rows", func(batch stage.Batch[schemas.Any]) ([]string, error) {
				return describe(batch.Others)
			})
		},
		Visit: func(wanted func(from, to int) bool, use func(first int, batch *schemas.Table) error) error {
			return stage.Visit(ctx, job, &e.Images, wanted, use)
		},
		Parallel: func(n int, work func(int) error) error { return job.Parallel(ctx, n, work) },
		Reuse:    job.Reuse,
		Progress: job.Progress,
		Warnf:    job.Warnf,
	}
	options := release.Options{Format: e.Format, Split: e.Split, Label: e.Label, ShardBytes: e.ShardSize * 1e6}
	what, err := release.Export(dir, source, options)
	if err == nil {
		job.Logf("%s", what)
	}
	return err
}
