package key

import (
	"slices"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/threshold"
)

// IsLarge reports whether a command's inputs are past the thresholds: each of the user's paths
// by itself, and the stored ones together. largest gives the size of a stored folder's largest file.
func IsLarge(ports []Port, largest func(folder content.Item) int64) bool {
	var stored int64
	var folders []content.Item
	for _, port := range ports {
		for _, f := range port.Files {
			if f.Found == nil {
				stored += f.Size
			}
			switch {
			case f.Size > threshold.LargeTotal || stored >= threshold.LargeTotal:
				return true
			case f.Size < threshold.LargeFile:
			case f.Mode != content.Folder || f.Found != nil && f.Found.Listing.Largest() >= threshold.LargeFile:
				return true
			case f.Found == nil:
				folders = append(folders, f.Item)
			}
		}
	}
	return slices.ContainsFunc(folders, func(folder content.Item) bool { return largest(folder) >= threshold.LargeFile })
}

// IsBulky reports an input that is worth sharing.
func (f Placed) IsBulky() bool { return f.Size >= threshold.Bulky }

// Links reports whether a command is given a file or folder as symbolic links.
func (s Sight) Links(f Placed) bool { return f.Link || s.NoRoom && f.IsBulky() }

// Bulky lists the inputs that are copied if there is room, and linked if there is none.
func (s Sight) Bulky() (files []Placed) {
	for _, port := range s.Ports {
		for _, f := range port.Files {
			if f.IsBulky() && !f.Link && !port.Table {
				files = append(files, f)
			}
		}
	}
	return files
}

// WithoutRoom is what a command sees instead if its inputs do not fit on the disk twice.
func (s Sight) WithoutRoom() Sight {
	s.NoRoom = true
	return s
}
