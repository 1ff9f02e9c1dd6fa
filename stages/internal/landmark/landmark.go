// Package landmark reads files of points on an image, as x0, y0, x1, y1, ... in the file's own coordinates.
package landmark

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A line is one that is not blank, without the spaces and empty cells at its end.
type line struct {
	number  int
	text    string
	swapped bool // whether a comment above puts y first
}

func (l line) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", l.number, fmt.Sprintf(format, args...))
}

func readLines(r io.Reader) ([]line, error) {
	const mostBytes = 1 << 20
	all, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), mostBytes+1))
	if err != nil {
		return nil, err
	}
	if len(all) > mostBytes {
		return nil, errors.New("it is over 1 MB, so it is not a list of points")
	}
	var lines []line
	var swapped bool
	for i, text := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(all)), "\n") {
		text = strings.TrimRight(strings.TrimSpace(strings.ReplaceAll(text, `"`, " ")), ",; \t")
		if isComment(text) {
			swapped = swapped || yFirst().MatchString(text)
		} else if text != "" {
			lines = append(lines, line{i + 1, strings.ReplaceAll(text, "−", "-"), swapped})
		}
	}
	if len(lines) == 0 {
		return nil, errors.New("it is empty")
	}
	return lines, nil
}

// isComment reports a comment or Excel's sep= line. A spreadsheet's #N/A is neither.
func isComment(text string) bool {
	return strings.HasPrefix(text+" ", "# ") || strings.HasPrefix(text, "sep=")
}

var separators = strings.NewReplacer(";", " ", ", ", " ", " ,", " ")

// cells splits at commas only if nothing else parts the numbers; otherwise a comma is a decimal mark.
func (l line) cells() []string {
	cells := strings.Fields(separators.Replace(l.text))
	if len(cells) == 1 {
		return strings.Split(cells[0], ",")
	}
	return cells
}

func (l line) point() ([]float64, bool) {
	var xy []float64
	for _, cell := range l.cells() {
		v, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
		if err != nil || strings.Trim(cell, "0123456789+-.,eE") != "" {
			return nil, false
		}
		xy = append(xy, v)
	}
	return xy, len(xy) == 2
}

// checkMarks refuses commas among decimal points, where they would be separators of thousands.
func checkMarks(points []line) error {
	has := func(mark string) func(line) bool {
		return func(l line) bool { return strings.Contains(strings.Join(l.cells(), " "), mark) }
	}
	if i := slices.IndexFunc(points, has(",")); i >= 0 && slices.ContainsFunc(points, has(".")) {
		return points[i].errorf(
			"a comma in %.40q is unclear, since other numbers have a point; use one decimal mark, and none for thousands", points[i].text)
	}
	return nil
}

// points reads as many points as the line counter declares, and returns the lines after them.
func points(counter line, count string, lines []line) ([]float64, []line, error) {
	n, err := strconv.Atoi(strings.TrimSpace(count))
	if err != nil || n < 1 {
		return nil, nil, counter.errorf("expected the number of points, not %.40q", counter.text)
	}
	var xy []float64
	for i, l := range lines {
		point, ok := l.point()
		switch {
		case i == n && ok:
			return nil, nil, l.errorf("there are more points than the %d that line %d declares", n, counter.number)
		case i == n:
			return xy, lines[i:], checkMarks(lines[:n])
		case !ok:
			return nil, nil, l.errorf("expected x and y of point %d of %d, not %.40q", i+1, n, l.text)
		}
		xy = append(xy, point...)
	}
	if len(lines) < n {
		return nil, nil, fmt.Errorf("it ends after %d of the %d points that line %d declares", len(lines), n, counter.number)
	}
	return xy, nil, checkMarks(lines)
}

// Tem reads a template of Psychomorph or WebMorph: a count, that many points, and then curves, which are ignored.
func Tem(r io.Reader) ([]float64, error) {
	lines, err := readLines(r)
	if err != nil {
		return nil, err
	}
	xy, _, err := points(lines[0], lines[0].text, lines[1:])
	return xy, err
}

// Pts reads the format of 300-W and Menpo: "n_points: N" in a header, and then the points in braces.
func Pts(r io.Reader) ([]float64, error) {
	lines, err := readLines(r)
	if err != nil {
		return nil, err
	}
	open := slices.IndexFunc(lines, func(l line) bool { return l.text == "{" })
	for _, l := range lines[:max(open, 0)] {
		if key, count, _ := strings.Cut(l.text, ":"); strings.EqualFold(strings.TrimSpace(key), "n_points") {
			xy, rest, err := points(l, count, lines[open+1:])
			if err == nil && (len(rest) == 0 || rest[0].text != "}") {
				return nil, errors.New("there is no } after the last point, so the file may be cut short")
			}
			return xy, err
		}
	}
	return nil, errors.New(`a .pts file has a line "n_points: N", and then its points between a line "{" and a line "}"`)
}

// yFirst matches the header that numpy.savetxt writes as a comment, if it puts y before x.
var yFirst = sync.OnceValue(func() *regexp.Regexp {
	const suffix = `(_\w+|\d+)?(\s*[(\[][^)\]]*[)\]])?` // y_px, y0, y (px)
	return regexp.MustCompile(`(?i)^#\s+(y|rows?)` + suffix + `[,;\s]+(x|col(umn)?s?)` + suffix + `$`)
})

// Bare reads a file that holds nothing but one point a line.
func Bare(r io.Reader) ([]float64, error) {
	lines, err := readLines(r)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(lines, func(l line) bool { return strings.ContainsAny(l.text, "xX") }) {
		return nil, ErrHeader
	}
	if lines[0].text == "0,1" {
		return nil, lines[0].errorf("0,1 could be a point or the header that pandas writes; start the file with the header x,y")
	}
	xy, _, err := points(lines[0], strconv.Itoa(len(lines)), lines)
	if lines[0].swapped {
		for point := range slices.Chunk(xy, 2) {
			slices.Reverse(point)
		}
	}
	return xy, err
}

// ErrHeader is from [Bare], for a file that may name a column x, and is to be read as a table.
var ErrHeader = errors.New("it has a header")
