package dataset

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
)

// plain makes a user's text fit to be a name on any disk and in any glob: letters, digits, and the other characters that are allowed.
func plain(text, allowed string) string {
	const mostLetters = 48 // of up to four bytes each
	name := []rune(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(allowed, r) {
			return r
		}
		return '_'
	}, text))
	// Readers pass over names that start with . or __, and a shell takes one with - for a flag.
	return cmp.Or(strings.TrimLeft(string(name[max(0, len(name)-mostLetters):]), "_-"), "x")
}

// names counts how often each has been asked for, in any letter case.
type names map[string]int

// unique numbers a name that has been taken.
func (n names) unique(wanted string) string {
	name := wanted
	for n[strings.ToLower(name)] > 0 {
		n[strings.ToLower(wanted)]++
		name = fmt.Sprint(wanted, "_", n[strings.ToLower(wanted)])
	}
	n[strings.ToLower(name)]++
	return name
}
