package query

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/fovea-dag/fovea/internal/expr"
	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/schemas"
)

// Narrow gives the table that the rest of a query is put to, and the query with its marks: the rows of an artifact's reader
// that pass Where, with the values of their runs in front and the pictures of Images behind.
// The files of those are hashed up to a size.
func (q Query) Narrow(
	ctx context.Context, a *artifact.Artifact, reader *schemas.Reader, verifyUpTo int64,
) (_ *schemas.Reader, _ Query, err error) {
	q.Marks, err = a.RowMarks(ctx)
	if err == nil && a.Runs != nil {
		reader, q.RunColumns, err = withRuns(reader, a.Runs)
	}
	if err == nil && q.Where != "" {
		var rows []int
		rows, err = Passing(ctx, reader, q.Where)
		if err == nil {
			reader, err = reader.Take(rows)
			q.Marks = q.Marks.Take(rows)
		}
	}
	if err == nil && q.Images != nil {
		reader, err = withImages(ctx, reader, q, verifyUpTo)
	}
	return reader, q, err
}

// withRuns puts _ after a name that the table has for itself.
func withRuns(reader *schemas.Reader, runs *schemas.Table) (_ *schemas.Reader, names []string, _ error) {
	numbers, err := Collect(reader, Query{Columns: []string{artifact.RunAxis}, Limit: -1})
	if err != nil {
		return nil, nil, err
	}
	ids, _ := schemas.Values[int](runs, artifact.RunAxis) // both were made so
	ofRows, _ := schemas.Values[int](numbers, artifact.RunAxis)
	front, err := runs.Take(xslices.Map(ofRows, func(id int) int { return sort.SearchInts(ids, id) }))
	if err != nil {
		return nil, nil, err
	}
	own, columns := reader.Shape().Without(artifact.RunAxis), front.Columns()
	for i := range columns {
		columns[i].Name = strings.TrimPrefix(columns[i].Name, "@")
		for own.Has(columns[i].Name) || slices.Contains(names, columns[i].Name) {
			columns[i].Name += "_"
		}
		names = append(names, columns[i].Name)
	}
	reader, err = reader.Beside(schemas.NewTable(columns...)).Select(slices.Concat(names, own.Names())...)
	return reader, names, err
}

// Passing lists the rows for which a condition holds, and reads only the columns in it.
// In a table of metrics, a metric's name stands for its value among the rows of the same labels.
func Passing(ctx context.Context, reader *schemas.Reader, where string) (rows []int, _ error) {
	condition, err := expr.Parse(where)
	if err != nil {
		return nil, project.Usage(err)
	}
	for _, column := range ComponentsIn(reader.Shape(), condition.Columns()) {
		places, err := Project(ctx, reader, column)
		if err != nil {
			return nil, err
		}
		reader = reader.Beside(places)
	}
	if unknown := xslices.Filter(condition.Columns(), func(name string) bool { return !reader.Shape().Has(name) }); unknown != nil {
		if metrics, _ := ReadMetrics(reader, nil); metrics != nil { // of an unreadable table, the columns are all that is known
			reader = reader.Beside(metrics.spread(unknown))
		}
	}
	if _, err := condition.Holds(reader.Shape(), 0); err != nil {
		return nil, project.Usage(err)
	}
	reader, _ = reader.Select(condition.Columns()...) // which were just found
	first := 0
	for batch, err := range Until(ctx, reader.Batches()) {
		if err != nil {
			return nil, err
		}
		passed, err := condition.Holds(batch, first)
		if err != nil {
			return nil, err
		}
		rows = append(rows, xslices.Map(passed, func(row int) int { return first + row })...)
		first += batch.Len()
	}
	return rows, nil
}

// spread has a column for each of some names that is a metric's.
func (m *Metrics) spread(names []string) *schemas.Table {
	values := map[string]*float64{}
	for _, r := range m.Rows {
		values[r.ID()] = r.Value
	}
	table := schemas.NewTable(schemas.NewColumn("metric", xslices.Map(m.Rows, func(r Measure) string { return r.Metric })))
	for _, name := range names {
		if slices.Contains(m.Names(), name) {
			table = table.With(schemas.NewColumn(name, xslices.Map(m.Rows, func(r Measure) *float64 {
				r.Metric = name
				return values[r.ID()]
			})))
		}
	}
	return table.Without("metric")
}

// withImages keeps a table's labels, and any vector that the query names.
func withImages(ctx context.Context, reader *schemas.Reader, q Query, verifyUpTo int64) (*schemas.Reader, error) {
	other, err := q.Images.Open(ctx, verifyUpTo, artifact.OpenTable)
	if err != nil {
		return nil, err
	}
	shape := other.Reader.Shape()
	switch {
	case !pictures.Has(shape):
		return nil, project.Usagef("--images needs a table of images, and %s has none", q.Images.Name)
	case !shape.Has("id") || !reader.Shape().Has("id"):
		return nil, project.Usagef("--images matches rows by the column id, which both tables must have")
	}
	pictorial := xslices.Filter(slices.Concat([]string{"image", "landmarks"}, ImageShape), shape.Has)
	light := xslices.Filter(reader.Shape().Without(pictorial...).Columns(), func(c schemas.Column) bool {
		return !IsBulky(c) || slices.Contains(q.Columns, c.Name)
	})
	labels, err := Collect(reader, Query{Columns: schemas.NewTable(light...).Names(), Limit: -1})
	if err != nil {
		return nil, err
	}
	places, err := placesOfIDs(other.Reader)
	if err != nil {
		return nil, err
	}
	ids, _ := labels.Column("id")
	rows := make([]int, labels.Len())
	for i := range rows {
		place, found := places[ids.Canonical(i)]
		if !found {
			return nil, fmt.Errorf("%s has no image with the id %q; name the table that these rows come from", q.Images.Name, ids.Text(i))
		}
		rows[i] = place
	}
	images, _ := other.Reader.Select(pictorial...) // which it has
	images, err = images.Take(rows)
	if err != nil {
		return nil, err
	}
	return images.Beside(labels), nil
}

// placesOfIDs gives the first row that has each id.
func placesOfIDs(reader *schemas.Reader) (map[string]int, error) {
	table, err := Collect(reader, Query{Columns: []string{"id"}, Limit: -1})
	if err != nil {
		return nil, err
	}
	ids, places := table.Columns()[0], make(map[string]int, table.Len())
	for row := table.Len() - 1; row >= 0; row-- {
		places[ids.Canonical(row)] = row
	}
	return places, nil
}
