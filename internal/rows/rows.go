// Package rows names a table's rows by what they hold, and cuts the table into parts.
// It holds all the code of the engine's that decides a part's bytes, and so has an identity, as a kind does.
package rows

import (
	"errors"
	"os"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/schemas"
)

// ImportPath is that of this package.
const ImportPath = "github.com/fovea-dag/fovea/internal/rows"

// The search for the package's identity starts at one of these.
var (
	Code            = []any{Size.Ends, Size.Split, Digests, Save}
	CodeWithReaders = []any{Code, Gather, schemas.Open}
)

// Save writes one Parquet file, whose bytes depend on the rows and not on how they came to be together.
func Save(path string, pieces ...*schemas.Table) error {
	table, err := schemas.Concat(pieces...)
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	writer := schemas.NewWriter(file)
	err = writer.Write(table)
	if err == nil {
		err = writer.Close()
	}
	return errors.Join(err, file.Close())
}

// A Place is a row of one of several tables.
type Place struct{ Table, Row int }

// Gather copies rows, of which there is at least one, out of tables with the same columns. It loads each table once.
func Gather(places []Place, load func(table int) (*schemas.Table, error)) (*schemas.Table, error) {
	var pieces []*schemas.Table
	order, taken := make([]int, len(places)), 0
	for _, group := range xslices.Groups(xslices.Map(places, func(p Place) int { return p.Table })) {
		table, err := load(places[group[0]].Table)
		if err != nil {
			return nil, err
		}
		piece, err := table.Take(xslices.Map(group, func(i int) int { return places[i].Row }))
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, piece)
		for _, i := range group {
			order[i] = taken
			taken++
		}
	}
	all, err := schemas.Concat(pieces...)
	if err != nil {
		return nil, err
	}
	return all.Take(order)
}
