// Package litter knows the folders that file servers and operating systems add to a user's own.
package litter

import (
	"path"
	"slices"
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
// Only sources are cleared of them, so an unpacked archive or a command's output may still have some.
func Holds(name string) bool {
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if slices.ContainsFunc(Folders, func(pattern string) bool { return matches(pattern, folder) }) {
			return true
		}
	}
	return false
}

func matches(pattern, name string) bool {
	prefix, open := strings.CutSuffix(pattern, "*")
	return name == pattern || open && strings.HasPrefix(name, prefix)
}
