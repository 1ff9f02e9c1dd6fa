// Package textual reads CSV and JSON as Arrow records. A file is read twice:
// once to find each column's type from all of its cells, and once for the values.
package textual

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/suggest"
)

// Options are schemas.TextOptions, where they are described.
type Options struct {
	Format     string
	Encoding   string
	Separator  rune
	HeaderLine int
	LastLine   int
	Names      []string
	Decimal    string
	DateOrder  string
	Missing    []string
	Types      map[string]string
}

// An Input is a file and how to read it.
type Input struct {
	Options
	Path    string
	Gzipped bool
	AsText  bool
	Needs   map[string]string // the types that a contract gives to those of its columns that a CSV file has
}

const (
	maxColumns = 100_000
	// batchBytes bounds a batch by its text, counting at least 8 bytes a cell.
	batchBytes = 8 << 20
)

// read hands use the file's text as UTF-8.
func (in Input) read(use func(*bufio.Reader) error) error {
	file, err := os.Open(in.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	var bytes io.Reader = file
	if in.Gzipped {
		bytes, err = gzip.NewReader(file)
		if err != nil {
			return err
		}
	}
	var decoder transform.Transformer = transform.Nop
	if in.Encoding != "" {
		encoding, err := htmlindex.Get(in.Encoding)
		if err != nil {
			return fmt.Errorf("there is no encoding %q; common ones are windows-1252, macintosh, utf-16le and shift_jis", in.Encoding)
		}
		if encoding != unicode.UTF8 { // whose decoder would hide bad bytes
			decoder = encoding.NewDecoder()
		}
	}
	return use(bufio.NewReader(transform.NewReader(bytes, unicode.BOMOverride(decoder))))
}

func checkEncoding(text string, line int) error {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return fmt.Errorf("line %d is not UTF-8 text; save the file as UTF-8, or read it with table.import and set encoding, "+
			"such as windows-1252 or utf-16le", line)
	}
	return nil
}

// typeOf is the type that a column must have, or "".
func (in Input) typeOf(column string) string {
	if forced, ok := in.Types[column]; ok {
		return forced
	}
	names := slices.Sorted(maps.Keys(in.Types))
	if i := nfc.Index(names, column); i >= 0 {
		return in.Types[names[i]]
	}
	return ""
}

func (in Input) checkTypes(columns []string) error {
	for _, name := range slices.Sorted(maps.Keys(in.Types)) {
		if !nfc.Contains(columns, name) {
			return fmt.Errorf("types names %q, and there is no such column%s", name, suggest.HintOrList(name, columns))
		}
	}
	return nil
}

// brief quotes a cell for a message.
func brief(cell string) string {
	if utf8.RuneCountInString(cell) > 40 {
		return fmt.Sprintf("%.40q...", cell)
	}
	return fmt.Sprintf("%q", cell)
}
