// Package nfc compares text as Unicode means it: an é is the same as an e with a combining accent, which is how macOS
// spells it in a file's name.
package nfc

import (
	"slices"

	"golang.org/x/text/unicode/norm"
)

// Of returns the one spelling that all equivalent texts share, Unicode's NFC.
func Of(text string) string { return norm.NFC.String(text) }

// Equal reports whether two texts are equivalent.
func Equal(a, b string) bool { return a == b || Of(a) == Of(b) }

// Index finds the first of texts that is equivalent to text, or returns -1.
func Index(texts []string, text string) int {
	text = Of(text)
	return slices.IndexFunc(texts, func(other string) bool { return Of(other) == text })
}

// Contains reports whether any of texts is equivalent to text.
func Contains(texts []string, text string) bool { return len(texts) > 0 && Index(texts, text) >= 0 }
