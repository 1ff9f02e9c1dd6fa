package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/schemas"
)

var importKind = stage.Define[importer]("table.import", "Reads Parquet, Arrow IPC (Feather), CSV, TSV, JSON, JSON Lines or a NumPy array. "+
	"The parameters settle what a text file leaves in doubt; most files need none.")

type importer struct {
	File       stage.InFiles          `port:"file" doc:"A file, or several to stack. Folders named COLUMN=VALUE become columns."`
	Table      stage.Out[schemas.Any] `port:"table" doc:"Their rows, in order."`
	Format     *string                `param:"format" oneof:"csv tsv json jsonl" doc:"The format of a text file, if its extension does not say."`
	Encoding   *string                `param:"encoding" doc:"The encoding of text that is not UTF-8, such as windows-1252, macintosh or utf-16le."`
	Separator  *string                `param:"separator" doc:"The character between cells, or the word tab or space. By default the comma, semicolon, tab or bar that fits, or spaces between numbers."`
	HeaderLine *int                   `param:"header_line" min:"1" doc:"The line that names the columns; those above it are passed over."`
	LastLine   *int                   `param:"last_line" min:"1" doc:"The last line to read; notes or totals below it are passed over."`
	Names      []string               `param:"names" default:"[]" doc:"The columns' names, for a file with no header or, with header_line, instead of its own."`
	Decimal    *string                `param:"decimal" oneof:". ," doc:"The decimal mark, where 1,234 could be read in two ways."`
	DateOrder  *string                `param:"date_order" oneof:"dmy mdy ymd" doc:"The order of day, month and year, where 01/02/2024 could be read in two ways."`
	Missing    []string               `param:"missing" default:"[]" doc:"Cells of a CSV file that stand for a missing value, such as -999."`
	Types      map[string]string      `param:"types" default:"{}" oneof:"string int64 float64 bool date timestamp" doc:"Types that columns of a text file must have, as name: type. A cell that does not fit is an error."`
	Drop       []string               `param:"drop" default:"[]" doc:"Columns to leave out, such as one whose type cannot be read."`
	FileColumn *string                `param:"file_column" doc:"The name of a column to put in front, holding the name of each row's file."`
}

func orZero[V any](pointer *V) (v V) {
	if pointer != nil {
		return *pointer
	}
	return v
}

func (m *importer) options() (schemas.TextOptions, error) {
	options := schemas.TextOptions{
		Encoding: orZero(m.Encoding), HeaderLine: orZero(m.HeaderLine), Decimal: orZero(m.Decimal), DateOrder: orZero(m.DateOrder),
		LastLine: orZero(m.LastLine), Names: m.Names, Missing: m.Missing, Types: m.Types,
	}
	if m.Separator != nil {
		typed := cmp.Or(map[string]string{"tab": "\t", `\t`: "\t", "space": " "}[*m.Separator], *m.Separator)
		if utf8.RuneCountInString(typed) != 1 || strings.ContainsAny(typed, "\"\r\n\x00\ufffd") {
			return options, fmt.Errorf("separator must be one character, or the word tab or space, not %q", typed)
		}
		options.Separator, _ = utf8.DecodeRuneInString(typed)
	}
	return options, checkNames(m.Names)
}

func (m *importer) Check() error {
	_, err := m.options()
	return err
}

func (m *importer) Run(ctx context.Context, job *stage.Job) error {
	if len(m.File.Files) == 0 {
		return errors.New("input file holds no files")
	}
	options, err := m.options()
	if err != nil {
		return err
	}
	sources := make([]schemas.Source, len(m.File.Files))
	for i, file := range m.File.Files {
		options.Format = cmp.Or(orZero(m.Format), schemas.TextFormat(file.Name))
		sources[i] = schemas.Source{Path: file.Path, Name: file.Origin, Place: file.Place, Drop: m.Drop, Text: options}
		if m.FileColumn != nil {
			sources[i].Labels = schemas.NewTable(schemas.NewColumn(*m.FileColumn, []string{file.Name}))
		}
	}
	open := func() (*schemas.Reader, error) { return schemas.Open(sources...) }
	return stream(ctx, job, open, &m.Table, func(batch *schemas.Table, first int) (*schemas.Table, error) {
		if first == 0 {
			for _, c := range batch.Columns() {
				job.Logf("%s: %s", c.Name, c.Type())
			}
		}
		return batch, nil
	})
}
