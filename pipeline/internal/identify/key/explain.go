package key

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
)

// A Line is one fact of a key.
type Line struct{ Sort, Name, Value string }

// label is what a line is known by in another key.
func (l Line) label() string { return l.Sort + " " + l.Name }

// Parse splits the lines of a key.
func Parse(lines string) (parsed []Line) {
	for text := range strings.Lines(lines) {
		label, value, _ := strings.Cut(strings.TrimSuffix(text, "\n"), "\t")
		sort, name, _ := strings.Cut(label, " ")
		parsed = append(parsed, Line{sort, unquote(name), value})
	}
	return parsed
}

func unquote(text string) string {
	if plain, err := strconv.Unquote(text); err == nil {
		return plain
	}
	return text
}

// Item is what an input line says of its file.
func (l Line) Item() (item content.Item) {
	if fields := strings.SplitN(l.Value, " ", 3); len(fields) == 3 && item.Digest.UnmarshalText([]byte(fields[1])) == nil {
		item.Mode = content.Mode(fields[0])
	}
	return item
}

// A Change is how to get from one key to another.
type Change struct {
	Before, After string // lines
	// Origins names the sources of After's inputs. If Pending, those are not yet known, and are left out.
	Origins []string
	Pending bool
	// Note returns a text that a key has the digest of, or nil.
	Note func(content.Digest) []byte
}

// mostReasons keeps the reasons for a job to a few lines.
const mostReasons = 8

// Explain says what changed, with the values.
func (c Change) Explain() []string {
	c.Before, c.After = unvouched(c.Before), unvouched(c.After)
	before, after := Parse(c.Before), Parse(c.After)
	old := map[string]*Line{}
	for i, l := range before {
		old[l.label()] = &before[i]
	}
	if was, is := uses(before), uses(after); was != is {
		return []string{"uses: " + was + " -> " + is}
	}
	var reasons []string
	origins := c.Origins
	otherReaders := false // which follows from a change of input, and is no reason of its own
	for _, l := range after {
		was := old[l.label()]
		delete(old, l.label())
		origin := ""
		if l.Sort == "input" && len(origins) > 0 {
			origin, origins = origins[0], origins[1:]
		}
		switch {
		case was != nil && was.Value == l.Value || l.Sort == "port" || l.Sort == "large":
		case l.Sort == "input":
			reasons = append(reasons, c.input(was, l, origin)...)
		case l.Sort == "parts-code" && was == nil: // which comes with the line parts
		case l.Sort == "parts-code":
			reasons = append(reasons, "the code that writes parts changed")
		case l.Sort == "code" && was == nil:
			otherReaders = true
		case l.Sort == "code":
			reasons = append(reasons, "the code of "+uses(after)+" changed")
		default:
			reasons = append(reasons, c.setting(was, &l))
		}
	}
	for _, l := range before {
		port, place, _ := strings.Cut(l.Name, " ")
		switch {
		case old[l.label()] == nil || l.Sort == "port" || l.Sort == "large" || l.Sort == "parts-code":
		case l.Sort == "code":
			otherReaders = true
		case c.Pending && (l.Sort == "input" || l.Sort == "no-room"):
		case l.Sort == "input":
			if _, point, gathered := strings.Cut(place, "/"); gathered && unicode.IsDigit(rune(place[0])) {
				place = point
			}
			reasons = append(reasons, fmt.Sprintf("input %s no longer has %s", port, strings.TrimPrefix(place, ".in/"+port+"/")))
		default:
			reasons = append(reasons, c.setting(&l, nil))
		}
	}
	if len(reasons) == 0 && !c.Pending && !otherReaders && c.Before != c.After {
		if valueOf(after, "large") != "" && valueOf(before, "large") == "" {
			return []string{"an earlier version of Fovea may have given it links in place of its large inputs"}
		}
		return []string{"the order or layout of its inputs changed"}
	}
	reasons = slices.Compact(reasons)
	if len(reasons) > mostReasons {
		return append(reasons[:mostReasons-1], fmt.Sprintf("and %d more changes", len(reasons)-mostReasons+1))
	}
	return reasons
}

func valueOf(lines []Line, sort string) string {
	for _, l := range lines {
		if l.Sort == sort {
			return l.Value
		}
	}
	return ""
}

func uses(lines []Line) string { return cmp.Or(valueOf(lines, "kind"), "a command") }

// note returns the text that has a digest, which is in hexadecimal, or nil.
func (c Change) note(hex string) []byte {
	var digest content.Digest
	if digest.UnmarshalText([]byte(hex)) != nil {
		return nil
	}
	return c.Note(digest)
}

func (c Change) setting(was, is *Line) string {
	l := cmp.Or(is, was)
	what := strings.TrimPrefix(strings.TrimSpace(l.label()), "param ")
	switch {
	case l.Sort == "rules":
		return "this version of Fovea makes keys differently"
	case l.Sort == "no-room" && is == nil:
		return "it was last given links, for want of room to copy its inputs"
	case l.Sort == "no-room":
		return "there is no room to copy its inputs, so it is given links"
	case l.Sort == "tool" && was == nil:
		return what + " was added"
	case l.Sort == "tool" && is == nil:
		return what + " was removed"
	case was == nil:
		return what + ": unset -> " + Shorten(plain(is.Value))
	case is == nil:
		return what + ": " + Shorten(plain(was.Value)) + " -> unset"
	case l.Sort == "script":
		return "the script changed" + changedLine(unquote(was.Value), unquote(is.Value))
	case l.Sort == "tool":
		before, after := c.note(was.Value), c.note(is.Value)
		if before == nil || after == nil {
			return what + " changed"
		}
		return what + " changed" + changedLine(string(before), string(after))
	case plain(was.Value) == plain(is.Value):
		return what + ": " + Arrow(was.Value, is.Value)
	}
	return what + ": " + Arrow(plain(was.Value), plain(is.Value))
}

// plain drops the quotes of a text that reads well without them.
func plain(value string) string {
	if text := unquote(value); text != "" && text == strings.TrimSpace(text) && !strings.ContainsFunc(text, unicode.IsControl) {
		return text
	}
	return value
}

// Arrow shows two values, cut down to where they first differ.
func Arrow(before, after string) string {
	a, b, same := []rune(before), []rune(after), 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return shorten(before, same) + " -> " + shorten(after, same)
}

// Shorten cuts a value down to part of a line.
func Shorten(text string) string { return shorten(text, 0) }

func shorten(text string, around int) string {
	const width = 48
	runes := []rune(text)
	if len(runes) > width && around > width/2 {
		runes = append([]rune("…"), runes[around-width/3:]...)
	}
	if len(runes) > width {
		runes = append(runes[:width-1], '…')
	}
	return string(runes)
}

// changedLine shows the first line that only one of two texts has.
func changedLine(before, after string) string {
	only := func(in, notIn string) string {
		others := map[string]bool{}
		for line := range strings.Lines(notIn) {
			others[strings.TrimSpace(line)] = true
		}
		for line := range strings.Lines(in) {
			line = strings.TrimSpace(line)
			if line != "" && !others[line] {
				return line
			}
		}
		return ""
	}
	was, is := only(before, after), only(after, before)
	switch {
	case was != "" && is != "":
		return ": " + Arrow(was, is)
	case is != "":
		return ": + " + Shorten(is)
	case was != "":
		return ": - " + Shorten(was)
	}
	return ""
}

func (c Change) input(was *Line, is Line, origin string) []string {
	port, _, _ := strings.Cut(is.Name, " ")
	if was == nil {
		return []string{fmt.Sprintf("input %s now has %s", port, origin)}
	}
	a, b := was.Item(), is.Item()
	linked := strings.HasSuffix(is.Value, linkMark)
	switch {
	case a == b && strings.HasSuffix(was.Value, linkMark) != linked:
		return []string{fmt.Sprintf("input %s: link is now %t", port, linked)}
	case a == b:
		return []string{fmt.Sprintf("input %s has another name or type", port)}
	case !source.IsPath(origin):
		return []string{fmt.Sprintf("input %s changed (%s)", port, origin)}
	case a.Mode == content.Folder && b.Mode == content.Folder:
		if was, is := c.Note(a.Digest), c.Note(b.Digest); was != nil && is != nil {
			before, after := unlike(was, is)
			return ChangedFiles(origin, before, after)
		}
	}
	return []string{origin + changed(a, b)}
}

// unlike parses two listings, less the lines that they start or end with alike, which as a rule are nearly all.
func unlike(a, b []byte) (before, after content.Listing) {
	for n := bytes.IndexByte(a, '\n') + 1; n > 0 && bytes.HasPrefix(b, a[:n]); n = bytes.IndexByte(a, '\n') + 1 {
		a, b = a[n:], b[n:]
	}
	lastLine := func(text []byte) []byte { return text[bytes.LastIndexByte(text[:len(text)-1], '\n')+1:] }
	for len(a) > 0 && len(b) > 0 && bytes.Equal(lastLine(a), lastLine(b)) {
		n := len(lastLine(a))
		a, b = a[:len(a)-n], b[:len(b)-n]
	}
	before, _ = content.ParseListing(a) // each matched its digest
	after, _ = content.ParseListing(b)
	return before, after
}

// ChangedFiles says how a folder's files differ.
func ChangedFiles(folder string, before, after content.Listing) (changes []string) {
	old := map[string]content.Item{}
	for _, item := range before {
		old[item.Name] = item
	}
	for _, item := range after {
		if was, known := old[item.Name]; !known {
			changes = append(changes, source.Below(folder, item.Name)+" was added")
		} else if was != item {
			changes = append(changes, source.Below(folder, item.Name)+changed(was, item))
		}
		delete(old, item.Name)
	}
	for _, item := range before {
		if _, gone := old[item.Name]; gone {
			changes = append(changes, source.Below(folder, item.Name)+" was removed")
		}
	}
	return changes
}

func changed(was, is content.Item) string {
	switch {
	case was.Digest != is.Digest:
		return " changed"
	case is.Mode == content.Executable:
		return " became executable"
	}
	return " is no longer executable"
}
