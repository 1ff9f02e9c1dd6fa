// Package content names files and folders by what they hold.
package content

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/fovea-dag/fovea/internal/nfc"
	"github.com/fovea-dag/fovea/internal/suggest"
)

// A Digest is the SHA-256 of some bytes.
type Digest [sha256.Size]byte

// Of hashes bytes.
func Of(data []byte) Digest { return sha256.Sum256(data) }

var buffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

// Copy hashes from while writing it to to, which may be io.Discard.
func Copy(to io.Writer, from io.Reader) (Digest, int64, error) {
	hash := sha256.New()
	size, err := Stream(io.MultiWriter(to, hash), from)
	return Digest(hash.Sum(nil)), size, err
}

// Stream is io.Copy without a new buffer for each file.
func Stream(to io.Writer, from io.Reader) (int64, error) {
	buffer := buffers.Get().(*[128 << 10]byte)
	defer buffers.Put(buffer)
	return io.CopyBuffer(to, struct{ io.Reader }{from}, buffer[:]) // hiding WriteTo, which would not use the buffer
}

func (d Digest) String() string { return string(hex.AppendEncode(make([]byte, 0, 2*len(d)), d[:])) }

// Short is enough of the digest for a person to tell two apart.
func (d Digest) Short() string { return hex.EncodeToString(d[:6]) }

// IsZero reports the absence of a digest.
func (d Digest) IsZero() bool { return d == Digest{} }

// MarshalText writes hexadecimal.
func (d Digest) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, d[:]), nil }

// UnmarshalText reads hexadecimal.
func (d *Digest) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(d)) {
		return fmt.Errorf("%q is not a SHA-256 digest", text)
	}
	_, err := hex.Decode(d[:], text)
	return err
}

// Join puts digests end to end, as raw bytes.
func Join(digests []Digest) []byte {
	text := make([]byte, 0, len(digests)*sha256.Size)
	for _, digest := range digests {
		text = append(text, digest[:]...)
	}
	return text
}

// Mode is all that is kept of a file's type and permissions.
type Mode string

// The modes.
const (
	File       Mode = "file"
	Executable Mode = "exec"
	Folder     Mode = "folder"
)

// An Item is a file or a folder. A folder's digest is that of its encoded
// [Listing], and its size is that of the files below it.
type Item struct {
	Name   string `json:"name"`
	Mode   Mode   `json:"mode"`
	Size   int64  `json:"size"`
	Digest Digest `json:"digest"`
}

// Valid reports whether the item can be written below a folder without leaving it.
func (i Item) Valid() bool {
	return filepath.IsLocal(i.Name) && i.Name != "." && filepath.Clean(i.Name) == i.Name &&
		(i.Mode == File || i.Mode == Executable || i.Mode == Folder)
}

// A Listing is everything below a folder, at any depth, with each folder's
// entries sorted by name. The folders in it have no size or digest.
type Listing []Item

// Encode writes one line an item: mode, digest, size and quoted name.
func (l Listing) Encode() []byte {
	text := make([]byte, 0, 112*len(l))
	for _, item := range l {
		text = append(append(text, item.Mode...), ' ')
		text = append(hex.AppendEncode(text, item.Digest[:]), ' ')
		text = append(strconv.AppendInt(text, item.Size, 10), ' ')
		text = append(AppendQuoted(text, item.Name), '\n')
	}
	return text
}

// AppendQuoted quotes in ASCII, since what else strconv leaves unescaped changes with the version of Unicode.
func AppendQuoted(text []byte, name string) []byte {
	start := len(text)
	text = append(text, '"')
	for _, c := range []byte(name) { // a tenth of strconv's time, for what is nearly always the case
		if c < ' ' || c > '~' {
			return strconv.AppendQuoteToASCII(text[:start], name)
		}
		if c == '"' || c == '\\' {
			text = append(text, '\\')
		}
		text = append(text, c)
	}
	return append(text, '"')
}

// Item describes the folder that l lists.
func (l Listing) Item(name string) Item {
	folder := Item{Name: name, Mode: Folder, Digest: Of(l.Encode())}
	for _, item := range l {
		folder.Size += item.Size
	}
	return folder
}

// Largest is the size of the largest file.
func (l Listing) Largest() (size int64) {
	for _, item := range l {
		size = max(size, item.Size)
	}
	return size
}

// ParseListing undoes Encode.
func ParseListing(text []byte) (Listing, error) {
	listing := make(Listing, 0, bytes.Count(text, []byte("\n")))
	for line := range strings.Lines(string(text)) {
		item, ok := ParseItem(strings.TrimSuffix(line, "\n"))
		if !ok {
			return listing, fmt.Errorf("%q does not describe a file", line)
		}
		listing = append(listing, item)
	}
	return listing, nil
}

// ParseItem reads one line of a listing.
func ParseItem(line string) (item Item, ok bool) {
	mode, line, _ := strings.Cut(line, " ")
	digest, line, _ := strings.Cut(line, " ")
	size, name, _ := strings.Cut(line, " ")
	var sizeErr, nameErr error
	item.Mode = Mode(mode)
	item.Size, sizeErr = strconv.ParseInt(size, 10, 64)
	item.Name, nameErr = strconv.Unquote(name)
	return item, sizeErr == nil && nameErr == nil && item.Digest.UnmarshalText([]byte(digest)) == nil && item.Valid()
}

// File finds one by its path, and gives it its base name. The error is to follow the folder's name.
func (l Listing) File(name string) (Item, error) {
	var names []string
	for _, item := range l {
		if item.Mode == Folder {
			continue
		}
		if nfc.Equal(item.Name, name) {
			item.Name = path.Base(item.Name)
			return item, nil
		}
		names = append(names, item.Name)
	}
	return Item{}, fmt.Errorf("has no file %s%s", name, suggest.HintOrList(name, names))
}
