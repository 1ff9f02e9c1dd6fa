// Package disktest lets a test run on both sides of every threshold, and on file systems that it does not have.
package disktest

import (
	"context"
	"io/fs"
	"syscall"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/threshold"
)

// A Setting is in force from Apply until restore. Tests that apply one cannot run in parallel.
type Setting struct {
	Name  string
	Apply func() (restore func())
}

// Settings must all give the same results.
var Settings = []Setting{
	{"small", func() func() { return func() {} }},
	{"large", func() func() { return both(threshold.Lower(), NoReflinks()) }},
	{"large with reflinks", func() func() { return both(threshold.Lower(), replace(&disk.Reflink, copyInstead)) }},
	{"large on exFAT", func() func() {
		return both(both(threshold.Lower(), NoReflinks()), replace(&disk.Fault, lackLinksAndExchange))
	}},
}

// NoReflinks makes every file system lack them.
func NoReflinks() (restore func()) {
	return replace(&disk.Reflink, func(string, string, fs.FileMode) bool { return false })
}

// Free makes every disk have so many bytes free, and no reflinks.
func Free(bytes int64) (restore func()) {
	return both(replace(&disk.Free, func(string) int64 { return bytes }), NoReflinks())
}

func copyInstead(from, to string, perm fs.FileMode) bool {
	if _, _, err := disk.Copy(context.Background(), from, to, perm); err != nil {
		_ = disk.Remove(to) // as after a reflink that fails
		return false
	}
	return true
}

func lackLinksAndExchange(op, _ string) error {
	switch op {
	case "link":
		return syscall.EPERM
	case "exchange":
		return syscall.ENOTSUP
	}
	return nil
}

func replace[T any](variable *T, value T) (restore func()) {
	before := *variable
	*variable = value
	return func() { *variable = before }
}

func both(first, second func()) func() {
	return func() {
		second()
		first()
	}
}
