package parts

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/fovea-dag/fovea/internal/rows"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
	"github.com/fovea-dag/fovea/schemas"
)

// A Question is what the machine that runs a batch must know to check and store its answer.
type Question struct {
	Family   content.Digest
	Rows     []rows.Digest
	Withheld []string
	// Sent are the columns that the command gets, and IDs name the rows: by their column id, or else by their numbers.
	Sent, IDs []string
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
	if err := q.checkOrder(reader); err != nil {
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

// checkOrder finds two slips that would put a wrong value in a row: ids that come back in another order, and pandas's row numbers.
func (q *Question) checkOrder(reader *schemas.Reader) error {
	texts := map[string][]string{}
	for _, name := range []string{"id", "index", "__index_level_0__"} {
		if len(q.Rows) > 1 && reader.Shape().Has(name) && slices.Contains(q.Sent, name) == (name == "id") {
			texts[name] = nil
		}
	}
	if len(texts) == 0 {
		return nil
	}
	for batch, err := range reader.Batches() {
		if err != nil {
			return err
		}
		for name := range texts {
			column, _ := batch.Column(name)
			texts[name] = append(texts[name], xslices.Generate(batch.Len(), column.Text)...)
		}
	}
	sorted := func(texts []string) []string { return slices.Sorted(slices.Values(texts)) }
	if ids := texts["id"]; !slices.Equal(ids, q.IDs) && slices.Equal(sorted(ids), sorted(q.IDs)) {
		return errors.New("the command wrote the ids in another order than it was given them; it must keep the order of the rows")
	}
	delete(texts, "id")
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if slices.Equal(texts[name], xslices.Generate(len(q.Rows), strconv.Itoa)) {
			return fmt.Errorf("the column %q counts the rows of the batch, so it would depend on how they are batched; "+
				"leave it out, in pandas with index=False", name)
		}
	}
	return nil
}

func checkClash(answers *schemas.Table, withheld []string) error {
	if i := slices.IndexFunc(withheld, answers.Has); i >= 0 {
		return fmt.Errorf("the command wrote a column %q, and so has its input, which Fovea withholds and puts back; "+
			"rename the new one, or list %[1]s in columns", withheld[i])
	}
	return nil
}
