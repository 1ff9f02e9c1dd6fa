package compare

import (
	"context"
	"fmt"
	"slices"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/schemas"
)

// A Side is one of two artifacts that are compared.
type Side struct {
	*artifact.Artifact
	artifact.Contents
	// own are the files that must be read, since the other side has none like them.
	own []artifact.File
}

// Open lists two artifacts, and opens those that are tables. It hashes only the files that they do not share.
func Open(ctx context.Context, before, after *artifact.Artifact) (sides [2]Side, err error) {
	for i, a := range []*artifact.Artifact{before, after} {
		sides[i].Artifact = a
		sides[i].Contents.Files, err = a.Files(ctx, 0)
		if err != nil {
			return sides, err
		}
	}
	sides[0].own, sides[1].own = Unshared(sides[0].Contents.Files, sides[1].Contents.Files)
	for i := range sides {
		s := &sides[i]
		err = s.Verify(ctx, s.own)
		if err == nil {
			s.Reader, err = artifact.AsTable(s.Contents.Files)
		}
		if err == nil && s.Reader != nil {
			s.Marks, err = s.RowMarks(ctx)
		}
		if err != nil {
			return sides, err
		}
	}
	return sides, nil
}

// Unshared leaves out the parts that both lists have, if they have them in the same order.
// The first of each stretch of those stays, so that a row which has moved past them is seen to have.
func Unshared(before, after []artifact.File) (own, others []artifact.File) {
	first, second := sharedWith(before, after), sharedWith(after, before)
	if !slices.EqualFunc(first, second, func(i, j int) bool { return partOf(before[i]) == partOf(after[j]) }) {
		return before, after
	}
	skipped := [2]map[int]bool{{}, {}}
	for k := 1; k < len(first); k++ {
		if first[k] == first[k-1]+1 && second[k] == second[k-1]+1 {
			skipped[0][first[k]], skipped[1][second[k]] = true, true
		}
	}
	rest := func(files []artifact.File, skipped map[int]bool) []artifact.File {
		return xslices.Pick(files, xslices.Filter(xslices.Indices(len(files)), func(i int) bool { return !skipped[i] }))
	}
	return rest(before, skipped[0]), rest(after, skipped[1])
}

type part struct {
	digest content.Digest
	labels string
}

func partOf(f artifact.File) part { return part{f.Digest, fmt.Sprint(f.Labels)} }

// sharedWith lists the places of the stored parts that another list has too.
func sharedWith(files, others []artifact.File) []int {
	left := map[part]int{}
	for _, f := range others {
		left[partOf(f)]++
	}
	return xslices.Where(files, func(f artifact.File) bool {
		left[partOf(f)]--
		return f.IsPart() && !f.Digest.IsZero() && left[partOf(f)] >= 0
	})
}

// Rows is [Tables] for two sides. It passes over the parts that they share, unless rows can be matched only by position.
func Rows(ctx context.Context, sides [2]Side, key []string, tolerance float64) (*TableDiff, error) {
	before, after := sides[0], sides[1]
	hasKey := len(key) > 0 || after.Reader.Shape().Has("id")
	if hasKey && len(after.own) < len(after.Contents.Files) {
		some, err := xslices.TryMap(sides[:], func(s Side) (*schemas.Reader, error) { return artifact.OpenTable(s.own) })
		if err != nil {
			return nil, err
		}
		d, err := Tables(ctx, some[0], some[1], key, tolerance)
		if err != nil {
			return nil, err
		}
		if len(key) > 0 || slices.Contains(d.Key, "id") {
			d.Same += after.Reader.Len() - some[1].Len()
			return d, nil
		}
	}
	for _, s := range sides {
		if err := s.Verify(ctx, s.Contents.Files); err != nil {
			return nil, err
		}
	}
	return Tables(ctx, before.Reader, after.Reader, key, tolerance)
}
