package lock

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// ErrNewer marks a lock that this program must neither read nor replace.
var ErrNewer = errors.New("from a newer Fovea")

// Read returns nil and no error if there is no such file.
func Read(path string) (*Lock, error) {
	text, err := disk.ReadFile(path)
	if disk.Absent(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return Parse(filepath.Base(path), text)
}

// Parse undoes [Lock.Encode], whatever has become of indentation, line ends and encoding.
func Parse(name string, text []byte) (*Lock, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	p := parser{named: map[string]bool{}}
	begun := false
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), "\n") {
		line = strings.TrimSpace(line)
		format, err := strconv.Atoi(strings.TrimPrefix(line, "fovea lock "))
		switch {
		case line == "" || line[0] == '#':
		case strings.HasPrefix(line, "<<<<<<<") || strings.HasPrefix(line, "=======") || strings.HasPrefix(line, ">>>>>>>"):
			return nil, fmt.Errorf("%s:%d: this is an unresolved merge conflict; "+
				"merge the pipeline and its sources, then write the lock anew with: fovea run && fovea lock", name, i+1)
		case !begun && err == nil && format > version && strings.HasPrefix(line, "fovea"):
			return nil, fmt.Errorf("%s has format %d, %w; this one reads format %d, so upgrade it", name, format, ErrNewer, version)
		case !begun && line == fmt.Sprint("fovea lock ", version):
			begun = true
		case !begun || !p.line(line):
			return nil, fmt.Errorf("%s:%d: this is not a line that Fovea wrote; "+
				"restore the file from git, or write it anew with: fovea lock", name, i+1)
		}
	}
	if !begun {
		return nil, fmt.Errorf("%s is empty; restore it from git, or write it anew with: fovea lock", name)
	}
	for _, job := range p.Jobs {
		slices.Sort(job.Facts)
		if job.Key.IsZero() {
			return nil, fmt.Errorf("%s has no key for %s; restore it from git, or write it anew with: fovea lock", name, quote(job.Name))
		}
	}
	return &p.Lock, nil
}

type parser struct {
	Lock
	stage  string
	shared []string
	job    *Job // nil until a stage's first
	named  map[string]bool
}

// line reports whether a line is well formed, and in its place.
func (p *parser) line(line string) bool {
	word, rest, _ := strings.Cut(line, " ")
	name, after, quoted := cutQuoted(rest)
	switch {
	case word == "set" && quoted && after == "":
		p.Set = append(p.Set, name)
	case word == "source" && quoted:
		mode, digest, _ := strings.Cut(strings.TrimSpace(after), " ")
		item, ok := content.ParseItem(mode + " " + digest + ` 0 "source"`)
		p.Sources = append(p.Sources, Source{Name: name, Mode: item.Mode, Digest: item.Digest})
		return ok
	case word == "has" && len(p.Sources) > 0:
		item, ok := content.ParseItem(rest)
		last := &p.Sources[len(p.Sources)-1]
		last.Files = append(last.Files, item)
		return ok
	case word == "stage" && quoted && after == "":
		p.stage, p.shared, p.job = name, nil, nil
	case word == "job" && quoted && after == "" && p.stage != "" && !p.named[name]:
		p.Jobs = append(p.Jobs, Job{Name: name, Stage: p.stage, Facts: slices.Clone(p.shared)})
		p.job, p.named[name] = &p.Jobs[len(p.Jobs)-1], true
		return content.Item{Name: name, Mode: content.Folder}.Valid() && name[0] != '.'
	case word == "given" && p.job == nil:
		return addFact(&p.shared, rest)
	case p.job == nil:
		return false
	case word == "given":
		return addFact(&p.job.Facts, rest)
	case word == "key" && p.job.Key.IsZero():
		return p.job.Key.UnmarshalText([]byte(rest)) == nil
	case line == "unpublished":
		p.job.Unlisted = true
	case word == "out":
		port, rest, _ := strings.Cut(rest, " ")
		item, ok := content.ParseItem(rest)
		p.job.Outputs = append(p.job.Outputs, store.Output{Port: port, Item: item})
		return ok
	default:
		return false
	}
	return true
}

func cutQuoted(text string) (plain, after string, ok bool) {
	quoted, _ := strconv.QuotedPrefix(text) // empty if there is none
	plain, err := strconv.Unquote(quoted)
	return plain, text[len(quoted):], err == nil
}

// addFact turns `SORT ["NAME"]: VALUE` back into a line of a key.
func addFact(facts *[]string, text string) bool {
	end := strings.IndexAny(text, " :")
	if end > 0 && text[end] == ' ' {
		_, after, _ := cutQuoted(text[end+1:])
		end = len(text) - len(after)
	}
	if end <= 0 || !strings.HasPrefix(text[end:], ":") || strings.Contains(text[:end], "\t") {
		return false
	}
	*facts = append(*facts, text[:end]+"\t"+strings.TrimPrefix(text[end+1:], " "))
	return true
}
