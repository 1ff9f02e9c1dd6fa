package schemas

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/apache/arrow/go/v15/arrow"

	"github.com/fovea-dag/fovea/schemas/internal/columnar"
	"github.com/fovea-dag/fovea/schemas/internal/textual"
)

// A Source is one file of a table. Parquet, Arrow IPC and NumPy arrays are known by their
// content; CSV, TSV, JSON and JSON Lines, which may be gzipped, by their extension.
type Source struct {
	Path string
	// Name is what messages call the file, and its extension tells CSV from
	// JSON. It defaults to Path.
	Name string
	// Place is the file's slash-separated path below a folder of tables, if it was found in one. Folders named
	// COLUMN=VALUE become columns, and what writers leave beside the rows, such as _SUCCESS, is passed over.
	Place string
	// Labels, if set, is one row, which is put in front of each of the file's rows.
	Labels *Table
	// Drop names columns to leave out, which may be of types that cannot be read.
	Drop []string
	// AsText reads every cell of a CSV or JSON file as the text that was typed, and an empty one as "".
	// Only the decimal commas of a file with semicolons become points.
	AsText bool
	// Contract, if set, gives its columns their types in a CSV file, which has none of its own.
	Contract *Contract
	// Text resolves what is ambiguous in a CSV or JSON file.
	Text TextOptions
}

// TextOptions say how to read a text file. What is left zero is worked out from the file.
type TextOptions struct {
	Format     string            // as [TextFormat] names it, whatever the extension
	Encoding   string            // a WHATWG label, such as windows-1252; by default UTF-8
	Separator  rune              // between the cells of CSV
	HeaderLine int               // of CSV, counted from 1
	LastLine   int               // of CSV; notes or totals below it are passed over
	Names      []string          // of CSV's columns; unless HeaderLine is set, there is then no header
	Decimal    string            // "." or ","
	DateOrder  string            // dmy, mdy or ymd
	Missing    []string          // cells of CSV that are null, beside the usual ones
	Types      map[string]string // string, int64, float64, bool, date or timestamp, by column
}

func (o TextOptions) given() bool {
	return o.Encoding+o.Decimal+o.DateOrder != "" || o.Separator != 0 ||
		o.HeaderLine+o.LastLine+len(o.Names)+len(o.Missing)+len(o.Types) > 0
}

// TextFormat gives csv, tsv, json or jsonl for a file's name, or "" if its extension is none of them.
func TextFormat(name string) string {
	return map[string]string{
		".csv": "csv", ".txt": "csv", ".tsv": "tsv", ".tab": "tsv", ".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl",
	}[path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))]
}

// ParseColumn types cells as a CSV file's column is typed, or as one of the
// types in [TextOptions] if as is not "". An empty cell is null.
func ParseColumn(name string, cells []string, as string) (Column, error) {
	values, err := textual.Column(name, cells, as)
	return Column{name, values}, err
}

// A tableFile is a file of some format. It keeps nothing open between calls.
type tableFile interface {
	Schema() *arrow.Schema
	Rows() int
	Read(use func(arrow.Record) error) error
}

func (s Source) name() string { return cmp.Or(s.Name, s.Path) }

func (s Source) open() (tableFile, error) {
	magic, err := s.firstBytes()
	if err != nil {
		return nil, err
	}
	starts := func(prefix string) bool { return strings.HasPrefix(magic, prefix) }
	isParquet := starts("PAR1\x15") || starts("PARE") && s.textFormat() == ""
	isStream := starts("\xff\xff\xff\xff")
	switch {
	case (isParquet || isStream || starts("ARROW1\x00") || starts(columnar.NPYMagic)) && s.Text.given():
		return nil, errors.New(
			"the file is Parquet, Arrow or NumPy, which says itself how it is to be read; leave out the parameters that are for text")
	case isParquet, starts("PAR1") && s.textFormat() == "":
		return columnar.OpenParquet(s.Path, s.Drop)
	case isStream, starts("ARROW1\x00"):
		return columnar.OpenIPC(s.Path, isStream, s.Drop)
	case starts(columnar.NPYMagic):
		return columnar.OpenNPY(s.Path)
	case starts("PK\x03\x04") && strings.HasSuffix(s.name(), ".npz"):
		return nil, errors.New("the file holds several NumPy arrays; save each by itself, with numpy.save")
	case starts("FEA1\x00"):
		return nil, errors.New("version 1 of Feather is not supported; save the file again with a current pyarrow or R")
	case starts("PK\x03\x04"), starts("\xd0\xcf\x11\xe0"):
		return nil, errors.New("the file is a workbook or a zip archive; save the sheet as CSV")
	}
	in := textual.Input{Options: textual.Options(s.Text), Path: s.Path, Gzipped: starts("\x1f\x8b"), AsText: s.AsText}
	in.Format = s.textFormat()
	switch {
	case in.Format == "csv" || in.Format == "tsv":
		in.Needs = s.Contract.types()
		return textual.OpenCSV(in)
	case in.Format == "json" || in.Format == "jsonl":
		return textual.OpenJSON(in)
	case magic == "":
		return nil, errors.New("the file is empty")
	}
	return nil, errors.New("the file is not Parquet, Arrow or NumPy, and its name does not end in .csv, .tsv, .json or .jsonl; " +
		"rename it, or read it with table.import and set format")
}

func (s Source) textFormat() string {
	return cmp.Or(s.Text.Format, TextFormat(s.Name), TextFormat(s.Path))
}

func (s Source) firstBytes() (string, error) {
	file, err := os.Open(s.Path)
	var magic []byte
	if err == nil {
		defer file.Close()
		magic, err = io.ReadAll(io.LimitReader(file, 8))
	}
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot be read: %w", inPath.Err) // the caller names the file
	}
	return string(magic), err
}
