package mesh

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
	"github.com/fovea-dag/fovea/stages/internal/head"
)

var poseColumns = [...]string{"yaw", "pitch", "roll"}

type person struct {
	traits   head.Traits
	markings int
	pose     [len(poseColumns)]float64
}

// eachPerson streams a table of traits through build, piece rows at a time.
func eachPerson[R any](ctx context.Context, job *stage.Job, in *stage.In[schemas.Any],
	out *stage.Out[R], piece int, build func(*person) R) error {
	reader, err := in.Open()
	if err != nil {
		return err
	}
	for batch, err := range in.Batches(ctx) {
		if err != nil {
			return err
		}
		people, labels, err := readPeople(batch)
		if err != nil {
			return err
		}
		for from := 0; from == 0 || from < len(people); from += piece {
			rows := make([]R, min(piece, len(people)-from))
			err := job.Parallel(ctx, len(rows), func(i int) error {
				rows[i] = build(&people[from+i])
				return nil
			})
			if err == nil {
				err = out.Write(rows, labels.Slice(from, from+len(rows)))
			}
			if err != nil {
				return err
			}
			job.Progress(batch.First+from+len(rows), reader.Len())
		}
	}
	return nil
}

// readPeople also returns the columns that are not traits.
func readPeople(batch stage.Batch[schemas.Any]) ([]person, *schemas.Table, error) {
	people, labels := make([]person, len(batch.Rows)), batch.Others
	read := func(name string, limit float64, into func(*person) *float64) error {
		if !batch.Others.Has(name) {
			return nil
		}
		cells, err := schemas.Values[*float64](batch.Others, name)
		if err != nil {
			return err
		}
		for i, cell := range cells {
			if cell == nil || !(math.Abs(*cell) <= limit) {
				return fmt.Errorf("%s: %s must be a number from -%g to %g", batch.Describe(i), name, limit, limit)
			}
			*into(&people[i]) = *cell
		}
		return nil
	}
	for k, trait := range head.AllTraits {
		if err := read(trait.Name, head.Limit, func(p *person) *float64 { return &p.traits[k] }); err != nil {
			return nil, nil, err
		}
		labels = labels.Without(trait.Name)
	}
	for k, name := range poseColumns {
		if err := read(name, 360, func(p *person) *float64 { return &p.pose[k] }); err != nil {
			return nil, nil, err
		}
	}
	if labels.Has("markings") {
		seeds, err := schemas.Values[int](labels, "markings")
		if err != nil {
			return nil, nil, err
		}
		for i, seed := range seeds {
			people[i].markings = seed
		}
		labels = labels.Without("markings")
	}
	if len(labels.Names()) == len(batch.Others.Names()) && !slices.ContainsFunc(poseColumns[:], labels.Has) {
		return nil, nil, errors.New(
			"input traits has none of the columns that head.sample gives, such as nose_width or yaw, so every head would be the same")
	}
	return people, labels, nil
}
