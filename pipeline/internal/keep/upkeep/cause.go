package upkeep

import (
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/lock"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A Blame is a class of cause.
type Blame string

// The classes.
const (
	BySource     Blame = "source"
	ByCode       Blame = "code"
	ByParameter  Blame = "parameter"
	ByTool       Blame = "tool"
	ByRandomness Blame = "randomness"
	ByPipeline   Blame = "pipeline"
	ByVoucher    Blame = "vouched"
	ByFailure    Blame = "failure"
)

// A Cause is one reason why a job differs.
type Cause struct {
	Blame Blame
	Text  string
}

// A side is one build, and the store that may have its bytes.
type side struct {
	store   *store.Store
	jobs    map[string]*lock.Job
	sources map[string][]lock.Source
}

func index(l *lock.Lock, s *store.Store) side {
	indexed := side{s, map[string]*lock.Job{}, map[string][]lock.Source{}}
	for i, job := range l.Jobs {
		indexed.jobs[job.Name] = &l.Jobs[i]
	}
	for _, each := range l.Sources {
		indexed.sources[each.Name] = append(indexed.sources[each.Name], each)
	}
	return indexed
}

type comparison struct{ before, after side }

// causes explains a job whose parents gave the same bytes on both sides.
func (c comparison) causes(was, is *lock.Job, inputs []history.Input) (causes []Cause) {
	if was.Key == is.Key && slices.ContainsFunc(is.Facts, func(fact string) bool { return strings.HasPrefix(fact, "each") }) {
		return []Cause{{ByRandomness, "all that it declares is the same, so a row's result depends on the other rows of its batch, " +
			"or on a seed, a date, a file or a tool that it does not declare"}}
	}
	if was.Key == is.Key {
		return []Cause{{ByRandomness, "all that it declares is the same, so the job itself varies: look for a missing seed, " +
			"a date, the order of threads, or a file or tool that it does not declare"}}
	}
	if how := was.Vouched(); how != "" {
		text := "its result was " + how + ", and a real run gives other bytes; replace it with: fovea run --force " + was.Name
		causes = []Cause{{ByVoucher, text}}
	}
	add := func(blame Blame, texts []string) {
		for _, text := range texts {
			if !slices.Contains(causes, Cause{blame, text}) {
				causes = append(causes, Cause{blame, text})
			}
		}
	}
	for _, in := range inputs {
		if source.IsPath(in.From) {
			add(BySource, c.sourceChanges(in))
		}
	}
	note := func(digest content.Digest) []byte {
		if text := c.before.store.Note(digest); text != nil {
			return text
		}
		return c.after.store.Note(digest)
	}
	for _, blame := range []Blame{ByCode, ByParameter, ByTool} {
		if len(was.Facts) > 0 { // a run's are gone if its result is
			add(blame, key.Change{Before: factsOf(was, blame), After: factsOf(is, blame), Note: note}.Explain())
		}
	}
	if len(causes) == 0 {
		return []Cause{{ByPipeline, "its key changed, as when an input is wired otherwise"}}
	}
	return causes
}

func factsOf(job *lock.Job, blame Blame) string {
	var lines strings.Builder
	for _, fact := range job.Facts {
		class := ByCode
		switch fact[:strings.IndexAny(fact, " \t")] {
		case "param", "env":
			class = ByParameter
		case "tool", "shell", "platform":
			class = ByTool
		}
		if class == blame {
			lines.WriteString(fact + "\n")
		}
	}
	return lines.String()
}

func (c comparison) sourceChanges(in history.Input) []string {
	known := c.before.sources[in.From]
	switch {
	case len(known) == 0:
		return []string{in.From + " is new"}
	case slices.ContainsFunc(known, func(s lock.Source) bool { return s.Digest == in.Digest && s.Mode == in.Mode }):
		return nil
	case in.Mode == content.Folder:
		before := known[0].Files
		if before == nil {
			before, _ = content.ParseListing(c.before.store.Note(known[0].Digest)) // it matched its digest
		}
		if after, _ := content.ParseListing(c.after.store.Note(in.Digest)); len(before) > 0 {
			return few(key.ChangedFiles(folderOf(in.From), before, after))
		}
	}
	return []string{in.From + " changed"}
}

// folderOf takes the pattern off a glob.
func folderOf(name string) string {
	if i := strings.IndexAny(name, "*?[{"); i >= 0 {
		return name[:max(1, strings.LastIndexByte(name[:i], '/'))]
	}
	return name
}
