package stage

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/schemas"
)

// InFiles is an input port for plain files: one, a folder, a glob or a list.
type InFiles struct {
	// Files come in declared order, and sorted by name within a folder or glob.
	Files []File
}

// A File is one file at an [InFiles] port.
type File struct {
	// Path is where to read it, and says nothing about it.
	Path string
	// Name is its slash-separated path below the folder given, or its base name if it was given alone.
	// It is fit for a table: accents are composed (NFC), and a byte that is not UTF-8 is written as %E9 is.
	Name string
	// Origin is the user's name for it. It is not part of the job's key, so use it only in messages.
	Origin string
	// Place is for [schemas.Source], by a kind that reads its files as one table.
	Place string

	digest [sha256.Size]byte
}

func (in *InFiles) contract() *schemas.Contract { return nil }

func (in *InFiles) bind(name string, call *kind.Call) {
	var escaped []string
	in.Files = make([]File, 0, len(call.Inputs[name]))
	for _, file := range call.Inputs[name] {
		text := file.Name
		if !utf8.ValidString(text) {
			text = escape(text)
			escaped = append(escaped, text)
		}
		in.Files = append(in.Files, File{file.Path, nfc.Of(text), file.Origin, file.Place, file.Digest})
	}
	if len(escaped) > 0 {
		call.Warn(fmt.Sprintf("input %s: names that are not UTF-8 (%d of %d) are written like %s; "+
			"to keep their letters, rename the files, as convmv can", name, len(escaped), len(in.Files), escaped[0]))
	}
}

// escape keeps names apart without a guess at their encoding.
func escape(name string) string {
	var text strings.Builder
	for name != "" {
		r, size := utf8.DecodeRuneInString(name)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&text, "%%%02X", name[0])
		} else {
			text.WriteRune(r)
		}
		name = name[size:]
	}
	return text.String()
}

// OutFile is an output port for one file, such as a figure, or one folder.
type OutFile struct{ dir string }

// Path returns where to create the file or folder, which is published as name.
func (out *OutFile) Path(name string) (string, error) {
	if !filepath.IsLocal(name) || filepath.Base(name) != name || name == "." {
		return "", fmt.Errorf("%q is not a plain file name", name)
	}
	return filepath.Join(out.dir, name), nil
}

func (out *OutFile) contract() *schemas.Contract       { return nil }
func (out *OutFile) bind(name string, call *kind.Call) { out.dir = filepath.Join(call.OutDir, name) }
func (out *OutFile) close() error                      { return nil }
