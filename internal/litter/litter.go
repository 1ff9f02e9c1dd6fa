// Package litter knows the folders that file servers and operating systems add to a user's own.
package litter

import (
	"path"
	"strings"
)

// Folders are patterns of their names. Many hold thumbnails or deleted files, which would pass for data.
var Folders = []string{
	"@eaDir", "#recycle", "#snapshot", // Synology
	"@__thumb", ".@__thumb", "@Recycle", "@Recently-Snapshot", // QNAP
	".wdmc", ".snapshot", "~snapshot", ".AppleDouble", ".AppleDB", ".AppleDesktop", // WD, NetApp and Netatalk
	".stfolder", ".stversions", ".dropbox.cache",
	"__MACOSX", ".Spotlight-V100", ".fseventsd", ".Trashes", ".TemporaryItems", ".DocumentRevisions-V100",
	"$RECYCLE.BIN", "$Recycle.Bin", "System Volume Information",
	".Trash-*", "lost+found",
}

// Holds reports whether a slash-separated path leads through one of [Folders].
// Listing a source skips them, but an unpacked archive or a command's output may still have some.
func Holds(name string) bool {
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		for _, pattern := range Folders {
			prefix, wildcard := strings.CutSuffix(pattern, "*")
			if folder == pattern || wildcard && strings.HasPrefix(folder, prefix) {
				return true
			}
		}
	}
	return false
}
