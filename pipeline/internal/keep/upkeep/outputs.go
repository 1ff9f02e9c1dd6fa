package upkeep

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/key"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/compare"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
)

// outputs says how a job's outputs differ, in as much detail as the stores allow.
func (c comparison) outputs(ctx context.Context, before, after []store.Output) (lines []string) {
	for _, is := range after {
		was, known := history.Made{Outputs: before}.Output(is.Port)
		switch {
		case !known:
			lines = append(lines, is.Name+" is new")
		case was.Name != is.Name:
			lines = append(lines, was.Name+" is now "+is.Name)
		case was != is:
			lines = append(lines, few(c.output(ctx, was.Item, is.Item))...)
		}
	}
	for _, was := range before {
		if _, kept := (history.Made{Outputs: after}).Output(was.Port); !kept {
			lines = append(lines, was.Name+" is no longer made")
		}
	}
	return lines
}

func (c comparison) output(ctx context.Context, was, is content.Item) []string {
	if was.Mode == content.Folder && is.Mode == content.Folder {
		if text := c.before.store.Note(was.Digest); text != nil {
			before, _ := content.ParseListing(text) // each matched its digest
			after, _ := content.ParseListing(c.after.store.Note(is.Digest))
			return append(c.firstTable(ctx, is.Name, before, after), key.ChangedFiles(is.Name, before, after)...)
		}
	} else if was.Digest == is.Digest {
		return []string{fmt.Sprintf("%s: mode %s -> %s", is.Name, was.Mode, is.Mode)}
	}
	if lines := c.table(ctx, was, is); lines != nil {
		return lines
	}
	return []string{fmt.Sprintf("%s: %s (%d bytes) -> %s (%d bytes)", is.Name, was.Digest.Short(), was.Size, is.Digest.Short(), is.Size)}
}

// firstTable compares the first table that differs between two folders.
func (c comparison) firstTable(ctx context.Context, folder string, before, after content.Listing) []string {
	for i := range min(len(before), len(after)) {
		if was, is := before[i], after[i]; was.Name == is.Name && was.Digest != is.Digest && (artifact.File{Item: is}).IsTable() {
			is.Name = folder + "/" + is.Name
			return few(c.table(ctx, was, is))
		}
	}
	return nil
}

// table returns nil unless both files are in their stores, and are tables.
func (c comparison) table(ctx context.Context, was, is content.Item) (lines []string) {
	old := artifact.File{Item: was, Path: c.before.store.Path(was.Digest)}
	if !old.IsTable() || was.Mode == content.Folder {
		return nil
	}
	found, _, err := disk.Hash(ctx, old.Path)
	if err != nil || found != was.Digest {
		return nil
	}
	before, beforeErr := artifact.OpenTable([]artifact.File{old})
	after, afterErr := artifact.OpenTable([]artifact.File{{Item: is, Path: c.after.store.Path(is.Digest)}})
	if beforeErr != nil || afterErr != nil {
		return nil
	}
	diff, err := compare.Tables(ctx, before, after, nil, 0)
	if err != nil {
		return nil
	}
	lines = append(diff.Schema, diff.Changes()...)
	if diff.Added+diff.Removed > 0 {
		by := cmp.Or(strings.Join(diff.Key, ", "), "position")
		lines = append(lines, fmt.Sprintf("%s added and %d removed, by %s", terminal.Count(diff.Added, "row"), diff.Removed, by))
	}
	if diff.Reordered {
		lines = append(lines, "the rows are in another order")
	} else if len(lines) == 0 {
		lines = []string{"the same values, in other bytes"}
	}
	for i := range lines {
		lines[i] = is.Name + ": " + lines[i]
	}
	return lines
}

func few(lines []string) []string {
	const most = 6
	if len(lines) > most {
		return append(slices.Clip(lines[:most-1]), fmt.Sprintf("and %d more", len(lines)-most+1))
	}
	return lines
}
