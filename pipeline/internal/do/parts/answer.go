package parts

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/rows"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
	"github.com/fovea-dag/fovea/schemas"
)

// A Question is what the machine that runs a batch must know to check and store its answer.
type Question struct {
	Family   content.Digest
	Rows     []rows.Digest
	Withheld []string
}

// Answer checks the table that a command has written, and adds it to a batch as a partial result.
// Fovea writes it anew, so that a row has the same types whether it is read from here or from a finished table.
func (q *Question) Answer(
	ctx context.Context, batch *store.Batch, output graph.Output, reader *schemas.Reader, scratch func() string,
) (Record, error) {
	if reader.Len() != len(q.Rows) {
		return Record{}, fmt.Errorf("the command was given %d rows and wrote %d; it must write one for each, in their order",
			len(q.Rows), reader.Len())
	}
	if err := checkClash(reader.Shape(), q.Withheld); err != nil {
		return Record{}, err
	}
	saved, err := rows.Size{Rows: math.MaxInt, Bytes: rows.Usual.Bytes}.Split(ctx, reader, scratch)
	if err != nil {
		return Record{}, err
	}
	reader, err = schemas.Open(schemas.Source{Path: saved[0].Path})
	if err != nil {
		return Record{}, err
	}
	same, answered := map[string]string{answer: spellColumns(reader.Shape())}, joinDigests(q.Rows)
	parts := make([]*part, len(saved))
	for i, file := range saved {
		item, err := take(ctx, batch, file.Path)
		if err != nil {
			return Record{}, err
		}
		size := file.Rows * sha256.Size
		parts[i] = &part{entry: entry{Rows: file.Rows, Same: same}, files: []content.Item{item}, answered: answered[:size]}
		answered = answered[size:]
	}
	r, err := record(batch, []graph.Output{output}, parts, index{}, nil)
	r.Rows.Family, r.Rows.Partial, r.Rows.Ran = q.Family, true, len(q.Rows)
	return r, err
}

func checkClash(answers *schemas.Table, withheld []string) error {
	if i := slices.IndexFunc(withheld, answers.Has); i >= 0 {
		return fmt.Errorf("the command wrote a column %q, and so has its input, which Fovea withholds and puts back; "+
			"rename the new one, or list %[1]s in columns", withheld[i])
	}
	return nil
}
