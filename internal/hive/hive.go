// Package hive knows how Spark, pyarrow, DuckDB and Polars lay out one table as a folder of files.
// A place is a file's slash-separated path below that folder.
package hive

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

// Null is the value in the name of a folder whose rows have none.
const Null = "__HIVE_DEFAULT_PARTITION__"

// A Partition is a folder named COLUMN=VALUE, all of whose rows have that value.
type Partition struct{ Column, Value string }

func isPartition(folder string) bool { return strings.Index(folder, "=") > 0 }

func folders(place string) []string {
	elements := strings.Split(place, "/")
	return elements[:len(elements)-1]
}

// Partitions lists those that a file is in, outermost first.
func Partitions(place string) (partitions []Partition) {
	for _, folder := range folders(place) {
		if isPartition(folder) {
			column, value, _ := strings.Cut(folder, "=")
			partitions = append(partitions, Partition{unescape(column), unescape(value)})
		}
	}
	return partitions
}

// unescape leaves a name such as 50% as it is.
func unescape(text string) string {
	plain, err := url.PathUnescape(text)
	if err != nil {
		return text
	}
	return plain
}

// Split divides a place into the folders that are partitions, each with its slash, and the rest.
func Split(place string) (partitions, rest string) {
	for _, folder := range folders(place) {
		if isPartition(folder) {
			partitions += folder + "/"
		} else {
			rest += folder + "/"
		}
	}
	_, name := path.Split(place)
	return partitions, rest + name
}

// Logged names the format of a table whose log says which of its files still count, if place is in such a log.
func Logged(place string) string {
	switch {
	case slices.Contains(folders(place), "_delta_log"):
		return "Delta Lake"
	case slices.Contains(folders(place), ".hoodie"):
		return "Hudi"
	}
	return ""
}

// Data returns the files that hold rows. Writers leave others, whose names start with . or _: markers, checksums,
// summaries and unfinished work.
func Data[F any](files []F, placeOf func(F) string) []F {
	extensions := map[string]bool{}
	for _, file := range files {
		if place := placeOf(file); !isHidden(place) {
			extensions[path.Ext(place)] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(files), func(file F) bool {
		place := placeOf(file)
		return isHidden(place) && !isUsersText(place, extensions)
	})
}

func isHidden(place string) bool {
	_, rest := Split(place)
	return strings.Contains("/"+rest, "/.") || strings.Contains("/"+rest, "/_") || strings.HasSuffix(rest, "_$folder$")
}

// isUsersText reports a text table like the folder's others.
// Cameras call a photo _DSC0001, and a table about it is named after it.
func isUsersText(place string, extensions map[string]bool) bool {
	folder, name := path.Split(place)
	ext := path.Ext(name)
	isText := slices.Contains([]string{".csv", ".tsv", ".tab", ".txt", ".json", ".jsonl", ".ndjson", ".gz"}, strings.ToLower(ext))
	return isText && !isHidden(folder+strings.TrimLeft(name, "_")) && (len(extensions) == 0 || extensions[ext])
}
