// Package disktest lets a test run on both sides of every threshold, and on file systems that it does not have.
package disktest

import (
	"context"
	"io/fs"
	"slices"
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
	{"small", func() func() { return all() }},
	{"large", Large},
	{"large with reflinks", func() func() { return all(Large(), replace(&disk.Reflink, copyInstead)) }},
	{"large on exFAT", func() func() { return all(Large(), replace(&disk.Fault, lackLinksAndExchange)) }},
}

// Large sets each threshold so low that small tests pass it, on a file system without reflinks.
func Large() (restore func()) {
	return all(
		replace(&threshold.LargeFile, 1), replace(&threshold.LargeTotal, 1), replace(&threshold.Bulky, 1),
		replace(&threshold.Snapshot, 0), replace(&threshold.WaitForTick, 0),
		replace(&threshold.JobsPerCore, 1), replace(&threshold.SyncEach, 0),
		replace(&threshold.Writing, 0), replace(&threshold.AskAhead, 1), replace(&threshold.MissesBeforeListing, 1),
		noReflinks(),
	)
}

func noReflinks() (restore func()) {
	return replace(&disk.Reflink, func(string, string, fs.FileMode) bool { return false })
}

// Free makes every disk have so many bytes free, and no reflinks.
func Free(bytes int64) (restore func()) {
	return all(replace(&disk.Free, func(string) int64 { return bytes }), noReflinks())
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

func all(restores ...func()) func() {
	return func() {
		for _, restore := range slices.Backward(restores) {
			restore()
		}
	}
}
