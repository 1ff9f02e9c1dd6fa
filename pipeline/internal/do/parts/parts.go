// Package parts makes a table in parts, and reuses the parts and rows that earlier jobs have made.
//
// A job's family is its key without its rows. A part is named by all else that it is made from, and a command's row by
// its values. So within a family a name has one result, and where that is found makes no difference to the bytes.
package parts

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/fovea-dag/fovea/internal/rows"
	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
	"github.com/fovea-dag/fovea/schemas"
)

// A Job is one with outputs in parts, whose inputs are all known.
type Job struct {
	*graph.Job
	Key   key.Key
	Sight key.Sight
	// Previous is the key that it last had. Its result is looked at first, however old it is.
	Previous content.Digest
}

// inParts lists the outputs that are.
func (j Job) inParts() []graph.Output {
	return xslices.Filter(j.Outputs, func(o graph.Output) bool { return o.InParts })
}

func (j Job) ports() []string {
	return xslices.Map(j.inParts(), func(o graph.Output) string { return o.Port })
}

// A memory is the work that a job can reuse.
type memory struct {
	store   *store.Store
	earlier []*earlier
	byName  map[content.Digest][]*part
}

// mostRecalled bounds the finished results that are read, since a row that is new is looked for in each.
const mostRecalled = 6

// recall reads the job's last result, the family's newest, and all that unfinished jobs have left.
func recall(s *store.Store, job Job, family content.Digest) *memory {
	m := &memory{store: s, byName: map[content.Digest][]*part{}}
	keys, finished := []content.Digest{job.Previous}, 0
	for _, member := range s.Members(family) {
		if !member.Partial {
			finished++
		}
		if member.Key != job.Previous && (member.Partial || finished <= mostRecalled) {
			keys = append(keys, member.Key)
		}
	}
	for _, key := range keys {
		result, _ := s.Result(key) // a damaged one is no help
		if result == nil || result.Rows.Family != family {
			continue
		}
		if e := readEarlier(s, result, job.ports()); e != nil {
			m.earlier = append(m.earlier, e)
			// A command may not answer alike each time, and then its latest answers count. So the other results give only rows.
			if job.Batched() && (e.Result.Rows.Partial || len(m.byName) > 0) {
				continue
			}
			for _, p := range e.parts {
				m.byName[p.Name] = append(m.byName[p.Name], p)
			}
		}
	}
	return m
}

// find returns a part whose files are all in the store, or nil.
func (m *memory) find(name content.Digest) *part {
	for _, p := range m.byName[name] {
		if !slices.ContainsFunc(p.files, func(file content.Item) bool { return m.store.Holds(file) != nil }) {
			return p
		}
	}
	return nil
}

// nameOf is the digest of a text, of some files as a kind sees them, and of a table, which may be nil.
func nameOf(what string, files []kind.File, table *schemas.Table) content.Digest {
	text := content.AppendQuoted(make([]byte, 0, 128*(1+len(files))), what)
	addRows := func(t *schemas.Table) {
		if t == nil {
			return
		}
		text = fmt.Appendf(text, "%d %q\n", t.Len(), rows.Columns(t))
		for _, digest := range rows.Digests(t) {
			text = append(text, digest[:]...)
		}
	}
	for _, file := range files {
		text = append(content.AppendQuoted(text, file.Name), file.Digest[:]...)
		addRows(file.Labels)
	}
	text = append(text, '\n')
	addRows(table)
	return sha256.Sum256(text)
}
