package key_test

import (
	"slices"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
)

// Format 1 gave a link for a file of 16 MiB or more, for some files of a path that held over 256 MiB,
// and for every stored file, even an empty one, once it had copied 256 MiB from the store.
func TestIsLargeWhereFormat1GaveLinks(t *testing.T) {
	const file, total = 16 << 20, 256 << 20
	largest := map[content.Digest]int64{}
	stored := func(sizes ...int64) key.Placed {
		if len(sizes) == 1 {
			return key.Placed{Item: content.Item{Mode: content.File, Size: sizes[0]}}
		}
		folder := listingOf(sizes).Item("folder")
		largest[folder.Digest] = slices.Max(sizes)
		return key.Placed{Item: folder}
	}
	users := func(sizes ...int64) key.Placed {
		placed := stored(sizes...)
		placed.Found = &source.Found{Listing: listingOf(sizes)}
		return placed
	}
	// smallFiles are the sizes of files, each below the threshold, that come to a sum.
	smallFiles := func(sum int64) []int64 { return append(slices.Repeat([]int64{sum / 32}, 32), sum%32) }

	for name, c := range map[string]struct {
		inputs []key.Placed
		want   bool
	}{
		"no inputs":                      {nil, false},
		"user's file just below":         {[]key.Placed{users(file - 1)}, false},
		"user's file":                    {[]key.Placed{users(file)}, true},
		"stored file just below":         {[]key.Placed{stored(file - 1)}, false},
		"stored file":                    {[]key.Placed{stored(file)}, true},
		"in a user's folder, just below": {[]key.Placed{users(file-1, file-1)}, false},
		"in a user's folder":             {[]key.Placed{users(1, file)}, true},
		"in a stored folder, just below": {[]key.Placed{stored(file-1, file-1)}, false},
		"in a stored folder":             {[]key.Placed{stored(1, file)}, true},
		"user's folder of the total":     {[]key.Placed{users(smallFiles(total)...)}, false},
		"user's folder just above":       {[]key.Placed{users(smallFiles(total + 1)...)}, true},
		"user's folders do not add up":   {[]key.Placed{users(smallFiles(total)...), users(smallFiles(total)...), stored(1)}, false},
		"stored inputs just below":       {[]key.Placed{stored(smallFiles(total - 2)...), stored(1), users(1)}, false},
		"stored inputs add up":           {[]key.Placed{stored(smallFiles(total - 1)...), stored(1), stored(0)}, true},
		"stored folder of the total":     {[]key.Placed{stored(smallFiles(total)...)}, true},
	} {
		var ports []key.Port
		for _, input := range c.inputs {
			ports = append(ports, key.Port{Files: []key.Placed{input}})
		}
		got := key.IsLarge(ports, func(folder content.Item) int64 { return largest[folder.Digest] })
		if got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func listingOf(sizes []int64) (listing content.Listing) {
	for _, size := range sizes {
		listing = append(listing, content.Item{Mode: content.File, Size: size})
	}
	return listing
}
