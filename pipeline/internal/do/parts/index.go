package parts

import (
	"crypto/sha256"
	"encoding/json"
	"slices"

	"github.com/fovea-dag/fovea/internal/rows"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// An index is the note of a result that describes its parts, in the order of their files.
type index struct {
	Version int     `json:"version"`
	Parts   []entry `json:"parts"`
	// Rows, for a command, is the note with the digest of the row that each of its rows answers.
	Rows content.Digest `json:"rows,omitzero"`
	// Withheld are the columns that are no part of an answer.
	Withheld []string `json:"withheld,omitempty"`
	// Facts is the note with what a kind has remembered.
	Facts content.Digest `json:"facts,omitzero"`
}

// indexVersion changes with the meaning of an index. One of another version is passed over, which costs only time.
const indexVersion = 1

type entry struct {
	// Name is the digest of all that the part was made from, beside its family. That of a batch's answer is zero.
	Name content.Digest `json:"name,omitzero"`
	// Rows counts those that it was made from.
	Rows int `json:"rows"`
	// Same is what all the parts of a table must agree on.
	Same map[string]string `json:"same,omitempty"`
	// Note is the kind's own, such as which files it could not read.
	Note string `json:"note,omitempty"`
}

// A part is made, and is in the store or on its way there.
type part struct {
	entry
	files []content.Item // one for each output that is in parts
	// answered has the digests of a command's rows, end to end.
	answered []byte
	from     *earlier // nil if it is new
}

func (p *part) row(i int) rows.Digest { return rows.Digest(p.answered[i*sha256.Size:]) }

func joinDigests(digests []rows.Digest) []byte {
	text := make([]byte, 0, len(digests)*sha256.Size)
	for _, digest := range digests {
		text = append(text, digest[:]...)
	}
	return text
}

// An earlier is a result of the job's family.
type earlier struct {
	*store.Result
	index
	parts []*part
}

// Notes lists those of a result that describe its parts.
func Notes(s *store.Store, r *store.Result) []content.Digest {
	var x index
	_ = json.Unmarshal(s.Note(r.Rows.Index), &x) // without an index, it has none
	return slices.DeleteFunc([]content.Digest{r.Rows.Index, x.Rows, x.Facts}, content.Digest.IsZero)
}

// readEarlier returns nil for a result that is of no use.
func readEarlier(s *store.Store, r *store.Result, ports []string) *earlier {
	e := &earlier{Result: r}
	if json.Unmarshal(s.Note(r.Rows.Index), &e.index) != nil || e.Version != indexVersion {
		return nil
	}
	for _, entry := range e.Parts {
		e.parts = append(e.parts, &part{entry: entry, from: e})
	}
	for _, port := range ports {
		at := slices.IndexFunc(r.Outputs, func(o store.Output) bool { return o.Port == port })
		if at < 0 {
			return nil
		}
		listing, err := content.ParseListing(s.Note(r.Outputs[at].Digest))
		if err != nil || len(listing) != len(e.parts) {
			return nil
		}
		for i, file := range listing {
			e.parts[i].files = append(e.parts[i].files, file)
		}
	}
	if e.index.Rows.IsZero() {
		return e
	}
	rest := s.Note(e.index.Rows)
	for _, p := range e.parts {
		size := p.Rows * sha256.Size
		if size < 0 || size > len(rest) {
			return nil
		}
		p.answered, rest = rest[:size], rest[size:]
	}
	return e
}
