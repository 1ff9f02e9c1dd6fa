package textual

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// labelWords are last words of a column's name that suggest identifiers, and not measurements.
var labelWords = []string{"id", "name", "key", "code", "label", "version", "section", "item", "question", "sample", "subject", "well"}

// mostSpellings bounds the memory that a column of ids takes.
const mostSpellings = 100_000

// labelSigns gathers the evidence that a column of numbers is one of labels.
type labelSigns struct {
	some, notWells, notOutline bool
	minors                     uint16             // bit k: some cell ends in .k, for k up to 10
	spellings                  map[float64]string // nil unless the column is named as labels are
	collides                   bool
}

func newLabelSigns(name string) *labelSigns {
	start := 0 // of the last word, as in sample_id, SampleID and "Sample Id"
	for i, previous := 0, ' '; i < len(name); i, previous = i+1, rune(name[i]) {
		if c := rune(name[i]); unicode.IsLetter(c) && (!unicode.IsLetter(previous) || unicode.IsLower(previous) && unicode.IsUpper(c)) {
			start = i
		}
	}
	if slices.Contains(labelWords, strings.ToLower(name[start:])) {
		return &labelSigns{spellings: map[float64]string{}}
	}
	return &labelSigns{}
}

func (l *labelSigns) see(cell string, x float64) {
	l.some = true
	if !l.notWells {
		// A program gives its exponent a sign or its mantissa a point, and the widest plate has 48 columns.
		plate, column, _ := strings.Cut(cell, "E")
		l.notWells = count(plate) < 1 || count(column) < 1 || count(column) > 48
	}
	if !l.notOutline {
		major, minor, _ := strings.Cut(cell, ".")
		k := count(minor)
		l.notOutline = count(major) < 0 || k < 1 || minor[0] == '0'
		if !l.notOutline && k <= 10 {
			l.minors |= 1 << k
		}
	}
	if l.spellings != nil && math.Abs(x) < 1<<53 {
		cell = strings.TrimSuffix(cell, ".0") // as pandas writes whole numbers beside a null
		if first, seen := l.spellings[x]; seen {
			l.collides = l.collides || first != cell
		} else if len(l.spellings) < mostSpellings {
			l.spellings[x] = strings.Clone(cell)
		}
	}
}

// areLabels reports wells of a plate, an outline that counts from .1 to .10, or ids that would become equal.
func (l *labelSigns) areLabels() bool {
	const oneToTen = 1<<11 - 2
	return l.some && !l.notWells || !l.notOutline && l.minors == oneToTen || l.collides
}

// count reads bare digits, and gives -1 for anything else.
func count(digits string) int {
	n, err := strconv.ParseUint(digits, 10, 31)
	if err != nil {
		return -1
	}
	return int(n)
}
