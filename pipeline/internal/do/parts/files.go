package parts

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
)

// A namedFile is one of an output folder, with the digest of all that it is made from. A fact gives that name's digest and size.
type namedFile struct {
	name content.Digest
	// reused is zero if the kind writes it.
	reused content.Item
}

// Reuse finds a file that an earlier job of the family made from the same things.
func (b *Builder) Reuse(path string, madeFrom []byte) bool {
	file := namedFile{name: nameOf("file "+string(madeFrom), nil, nil)}
	item := content.Item{Mode: content.File}
	if fact, known := b.facts().recall(file.name); known {
		item.Digest, item.Size = content.Digest(fact), int64(binary.BigEndian.Uint64(fact[len(item.Digest):]))
		if b.store.Holds(item) == nil {
			file.reused = item
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.files[path] = file
	return !file.reused.Digest.IsZero()
}

// Complete adds the reused files to the listing of what a kind wrote in a folder, and remembers the new ones.
func (b *Builder) Complete(folder string, listing content.Listing) content.Listing {
	for path, file := range b.files {
		if name, inside := strings.CutPrefix(path, folder+"/"); inside && !file.reused.Digest.IsZero() {
			file.reused.Name = name
			listing = append(listing, file.reused)
		}
	}
	for _, item := range listing {
		if file, named := b.files[folder+"/"+item.Name]; named && file.reused.Digest.IsZero() {
			b.facts().add(file.name, binary.BigEndian.AppendUint64(item.Digest[:], uint64(item.Size)))
		}
	}
	byFolder := strings.NewReplacer("/", "\x00").Replace
	slices.SortFunc(listing, func(a, b content.Item) int { return strings.Compare(byFolder(a.Name), byFolder(b.Name)) })
	return listing
}
