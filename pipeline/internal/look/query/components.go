package query

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/schemas"
)

// Components are the endings by which an expression names the first two principal components of a column of vectors.
var Components = []string{".pc1", ".pc2"}

// ComponentsIn lists the columns of vectors whose components are among some names, unless the table has such a name itself.
func ComponentsIn(shape *schemas.Table, names []string) (columns []string) {
	for _, name := range names {
		ending := path.Ext(name)
		column, err := shape.Column(strings.TrimSuffix(name, ending))
		if err == nil && isVector(column) && slices.Contains(Components, ending) && !shape.Has(name) {
			columns = append(columns, column.Name)
		}
	}
	return xslices.Unique(columns)
}

// Project gives each row's place along those two. They are found from an even sample, which is enough to look at.
func Project(ctx context.Context, reader *schemas.Reader, column string) (*schemas.Table, error) {
	const sampled = 1000
	reader, err := reader.Select(column)
	if err != nil {
		return nil, err
	}
	count := min(reader.Len(), sampled)
	some, _ := reader.Take(xslices.Generate(count, func(i int) int { return i * reader.Len() / count })) // they are its own
	sample, err := some.ReadAll()
	if err != nil {
		return nil, err
	}
	mean, axes := principalAxes(CellsOf(sample, sample.Columns()[0]).Vectors)
	var places [2][]float64
	for batch, err := range Until(ctx, reader.Batches()) {
		if err != nil {
			return nil, err
		}
		for _, vector := range CellsOf(batch, batch.Columns()[0]).Vectors {
			for k, axis := range axes {
				place := math.NaN()
				if len(vector) == len(mean) {
					place = floats.Dot(vector, axis) - floats.Dot(mean, axis)
				}
				places[k] = append(places[k], place)
			}
		}
	}
	return schemas.NewTable(schemas.NewColumn(column+Components[0], places[0]), schemas.NewColumn(column+Components[1], places[1])), nil
}

// principalAxes is power iteration, with each axis taken out of the vectors before the next. It passes over vectors that are
// not finite, or not as long as the first.
func principalAxes(vectors [][]float64) (mean []float64, axes [2][]float64) {
	const iterations = 100
	vectors = xslices.Filter(vectors, func(v []float64) bool { return len(v) > 0 && Finite(floats.Sum(v)) })
	if len(vectors) == 0 {
		return nil, axes
	}
	mean = make([]float64, len(vectors[0]))
	vectors = xslices.Filter(vectors, func(v []float64) bool { return len(v) == len(mean) })
	for _, v := range vectors {
		floats.AddScaled(mean, 1/float64(len(vectors)), v)
	}
	centred := xslices.Map(vectors, func(v []float64) []float64 { return floats.SubTo(make([]float64, len(v)), v, mean) })
	for k := range axes {
		axis := slices.Clone(slices.MaxFunc(centred, func(a, b []float64) int { return cmp.Compare(floats.Dot(a, a), floats.Dot(b, b)) }))
		for i := 0; i < iterations && floats.Norm(axis, 2) > 0; i++ {
			next := make([]float64, len(axis))
			for _, v := range centred {
				floats.AddScaled(next, floats.Dot(v, axis), v)
			}
			axis = floats.ScaleTo(next, 1/floats.Norm(next, 2), next)
		}
		for _, v := range centred {
			floats.AddScaled(v, -floats.Dot(v, axis), axis)
		}
		axes[k] = axis
	}
	return mean, axes
}
