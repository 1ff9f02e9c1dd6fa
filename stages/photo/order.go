package photo

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/fovea-dag/fovea/internal/xslices"
	"github.com/fovea-dag/fovea/pipeline/stage"
)

// pointHeader matches the usual headers of a column that names points, in lower case.
var pointHeader = sync.OnceValue(func() *regexp.Regexp {
	const thing = `((key|body)?.?(point|part)|landmark|joint|marker|node)s?`
	return regexp.MustCompile(`^(name|label|` + thing + `.?(name|label|id|index|number)?)$`)
})

// order puts each photo's landmarks in the same order, if they have names.
func (im *importer) order(job *stage.Job, photos []*photo) error {
	column, err := im.pointColumn(photos)
	if err != nil || column == "" {
		return err
	}
	photos = namedBy(column, photos)
	want, agreed := commonOrder(column, photos)
	if agreed {
		return nil
	}
	for _, p := range photos {
		if err := p.reorder(p.pointNames[column], want); err != nil {
			return fmt.Errorf("%s: %w; correct the names, or set point_key: none to ignore them", im.source(p), err)
		}
	}
	job.Logf("landmarks are put in one order by their names: %s", strings.Join(want, ", "))
	return nil
}

// pointColumn chooses the column to order by, or "" for none.
func (im *importer) pointColumn(photos []*photo) (string, error) {
	if im.PointKey != nil {
		column := pointName(*im.PointKey)
		if column == "none" {
			return "", nil
		}
		for _, p := range photos {
			if p.pointNames[column] == nil {
				return "", fmt.Errorf("%s: point_key is %q, and there is no such column of names", im.source(p), *im.PointKey)
			}
		}
		return column, nil
	}
	return im.guessPointColumn(photos)
}

// guessPointColumn looks for names that recur from image to image in another order. Only under a usual header does it trust them.
func (im *importer) guessPointColumn(photos []*photo) (string, error) {
	photosWith := map[string]int{}
	for _, p := range photos {
		for column := range p.pointNames {
			photosWith[column]++
		}
	}
	widestFirst := func(a, b string) int { return cmp.Or(photosWith[b]-photosWith[a], cmp.Compare(a, b)) }
	var ambiguity error
	confirmed := false
	for _, column := range slices.SortedFunc(maps.Keys(photosWith), widestFirst) {
		named := namedBy(column, photos)
		want, agreed := commonOrder(column, named)
		usual := column == anyUsualColumn || pointHeader().MatchString(column)
		if agreed || len(want) < 2 {
			confirmed = confirmed || agreed && usual && distinct(want)
			continue
		}
		sharing, permuted, unique := compareNames(column, named, want)
		switch {
		case usual && (permuted == len(named) || sharing > 1 && unique > 0):
			return column, nil
		case permuted == len(named) && unique > 0 && ambiguity == nil:
			odd := named[slices.IndexFunc(named, func(p *photo) bool { return !slices.Equal(p.pointNames[column], want) })]
			ambiguity = fmt.Errorf("%s: the column %q runs %s, and for another image otherwise; "+
				"set point_key to it if it says which point a row is, or else to none",
				im.source(odd), column, firstFew(odd.pointNames[column]))
		}
	}
	if confirmed {
		return "", nil
	}
	return "", ambiguity
}

// compareNames counts the photos that have any of the names wanted, those that have just these, and those with no name twice.
func compareNames(column string, photos []*photo, want []string) (sharing, permuted, unique int) {
	want = sorted(want)
	wanted := func(name string) bool {
		_, found := slices.BinarySearch(want, name)
		return found
	}
	for _, p := range photos {
		names := sorted(p.pointNames[column])
		if slices.ContainsFunc(names, wanted) {
			sharing++
		}
		if slices.Equal(names, want) {
			permuted++
		}
		if distinct(names) {
			unique++
		}
	}
	return sharing, permuted, unique
}

func namedBy(column string, photos []*photo) []*photo {
	return xslices.Filter(photos, func(p *photo) bool { return p.pointNames[column] != nil })
}

func sorted(names []string) []string { return slices.Sorted(slices.Values(names)) }
func distinct(names []string) bool   { return len(xslices.Groups(names)) == len(names) }

// commonOrder gives the order that most photos have, and whether all do. Where they differ, numbers ascend.
func commonOrder(column string, photos []*photo) (order []string, agreed bool) {
	tally, most := map[string]int{}, 0
	for _, p := range photos {
		joined := strings.Join(p.pointNames[column], "\x00")
		tally[joined]++
		if tally[joined] > most {
			order, most = p.pointNames[column], tally[joined]
		}
	}
	if len(tally) == 1 {
		return order, true
	}
	numbers := map[string]int{}
	for _, name := range order {
		n, err := strconv.Atoi(name)
		if err != nil {
			return order, false
		}
		numbers[name] = n
	}
	ascending := func(a, b string) int { return cmp.Compare(numbers[a], numbers[b]) }
	return slices.SortedStableFunc(slices.Values(order), ascending), false
}

// reorder moves the landmarks from the order of names to that of want. Points of one name keep their order.
func (p *photo) reorder(names, want []string) error {
	places := map[string][]int{}
	for i, name := range names {
		places[name] = append(places[name], i)
	}
	ordered := make([]float64, 0, len(p.landmarks))
	for _, name := range want {
		if len(places[name]) == 0 {
			return fmt.Errorf("it lacks the point %q that other images have, among %s", name, firstFew(names))
		}
		i := places[name][0]
		ordered = append(ordered, p.landmarks[2*i:2*i+2]...)
		places[name] = places[name][1:]
	}
	p.landmarks = ordered
	return nil
}
