package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/fovea-dag/fovea/internal/xslices"
)

// absent says what became of a run, and which there are. ids are oldest first.
func absent(id int, ids []int) error {
	var spans []string
	for from, to := 0, 1; from < len(ids); to++ {
		if to < len(ids) && ids[to] == ids[to-1]+1 {
			continue
		}
		span := fmt.Sprint("@", ids[from])
		if to-from > 1 {
			span += fmt.Sprint(" to @", ids[to-1])
		}
		spans, from = append(spans, span), to
	}
	there := strings.Join(xslices.Few(spans, 8), ", ")
	if id > 0 && id < ids[len(ids)-1] {
		return fmt.Errorf("there is no run @%d, since gc has removed it; fovea history lists those that are left: %s", id, there)
	}
	return fmt.Errorf("there is no run @%d; fovea history lists them: %s", id, there)
}

// Select reads all, or a list such as 3,7,best or 3..9, whose ranges hold the runs that are left. They come oldest first.
// A damaged record in a range is passed to damaged.
func (h History) Select(list string, damaged func(error)) (runs []*Run, _ error) {
	ids, err := h.IDs()
	if err != nil || len(ids) == 0 {
		return nil, cmp.Or(err, ErrEmpty)
	}
	bound := func(name string, open int) (int, error) {
		if name == "" {
			return open, nil
		}
		if id, err := strconv.Atoi(name); err == nil {
			return id, nil
		}
		run, err := h.Find(name)
		if err != nil {
			return 0, err
		}
		return run.ID, nil
	}
	chosen := map[int]*Run{}
	for item := range strings.SplitSeq(strings.ReplaceAll(list, "@", ""), ",") {
		item = strings.TrimSpace(item)
		from, to, isRange := strings.Cut(item, "..")
		if item == "all" {
			from, to, isRange = "", "", true
		}
		if item == "" {
			return nil, fmt.Errorf("%q is no list of runs, such as all, 3..9 or 3,7,best", list)
		}
		if !isRange {
			run, err := h.Find(item)
			if err != nil {
				return nil, err
			}
			chosen[run.ID] = run
			continue
		}
		first, firstErr := bound(from, 0)
		last, lastErr := bound(to, ids[len(ids)-1])
		inside := xslices.Filter(ids, func(id int) bool { return first <= id && id <= last })
		if err := cmp.Or(firstErr, lastErr); err != nil || inside == nil {
			return nil, cmp.Or(err, fmt.Errorf("%s holds no run; the history has @%d to @%d", item, ids[0], ids[len(ids)-1]))
		}
		for _, id := range inside {
			run, err := h.Read(id)
			if err != nil {
				damaged(err)
			} else {
				chosen[id] = run
			}
		}
	}
	return xslices.Map(slices.Sorted(maps.Keys(chosen)), func(id int) *Run { return chosen[id] }), nil
}
