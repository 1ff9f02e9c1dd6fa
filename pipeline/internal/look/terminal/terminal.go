// Package terminal draws text for a person: colours, columns that fit, and lines that update in place.
package terminal

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/clipperhouse/displaywidth"
	"golang.org/x/term"
)

// A Stream is stdout or stderr.
type Stream struct {
	io.Writer
	// Interactive is set for a terminal that can move its cursor.
	Interactive bool
	colour      bool
	fd          int
}

// New describes a file. NO_COLOR and TERM=dumb are honoured.
func New(file *os.File) Stream {
	s := Stream{Writer: file, fd: int(file.Fd())}
	s.Interactive = term.IsTerminal(s.fd) && os.Getenv("TERM") != "dumb"
	s.colour = s.Interactive && os.Getenv("NO_COLOR") == ""
	return s
}

// Size is that of the terminal now. A pipe has no limit, unless COLUMNS sets one.
func (s Stream) Size() (columns, rows int) {
	columns, rows, err := term.GetSize(s.fd)
	if err == nil && columns > 0 {
		return columns, rows
	}
	columns, err = strconv.Atoi(os.Getenv("COLUMNS"))
	if err == nil && columns > 0 {
		return columns, 24
	}
	return 1 << 20, 24
}

// Columns is the width of [Stream.Size].
func (s Stream) Columns() int {
	columns, _ := s.Size()
	return columns
}

// Printf ignores a failure to write, which has nowhere to be reported.
func (s Stream) Printf(format string, args ...any) { _, _ = fmt.Fprintf(s, format, args...) }

// Print writes texts as they are, in one write.
func (s Stream) Print(texts ...string) { s.Printf("%s", strings.Join(texts, "")) }

// A Style is an ANSI attribute.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Paint styles text, where there is colour.
func (s Stream) Paint(style Style, text string) string {
	if !s.colour || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Clean escapes the control characters in a user's text, so that it is one line and holds no terminal command.
func Clean(text string) string {
	if !strings.ContainsFunc(text, isControl) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if isControl(r) {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}

// Width counts the cells that text takes.
func Width(text string) int { return displaywidth.String(text) }

// Cut shortens text to a width, with an ellipsis.
func Cut(text string, most int) string { return displaywidth.TruncateString(text, most, "…") }

// Pad fills text out to a width.
func Pad(text string, to int) string { return text + strings.Repeat(" ", max(0, to-Width(text))) }

// Wrap breaks text into lines of a width.
func Wrap(text string, most int) (lines []string) {
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && Width(lines[last])+1+Width(word) <= most {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// Duration keeps two or three digits.
func Duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", int(d.Minutes()), int(d.Seconds())%60)
	}
	return fmt.Sprintf("%dh%02dm", int(d.Hours()), int(d.Minutes())%60)
}

// Count writes a number with a noun that takes an s.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

var styling = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`) })

// Unstyle takes the colours and tabs out of a line of another program's.
func Unstyle(line string) string {
	return strings.ReplaceAll(styling().ReplaceAllString(line, ""), "\t", "    ")
}
