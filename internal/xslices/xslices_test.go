package xslices

import (
	"errors"
	"reflect"
	"strconv"
	"testing"
)

func TestOperations(t *testing.T) {
	words := []string{"b", "", "a", "b"}
	filled := func(word string) bool { return word != "" }
	for name, c := range map[string]struct{ got, want any }{
		"Indices":       {Indices(3), []int{0, 1, 2}},
		"Map":           {Map(words, filled), []bool{true, false, true, true}},
		"Pick":          {Pick(words, []int{2, 2, 0}), []string{"a", "a", "b"}},
		"Where":         {Where(words, filled), []int{0, 2, 3}},
		"Where nothing": {Where(words[1:2], filled), []int(nil)},
		"Filter":        {Filter(words, filled), []string{"b", "a", "b"}},
		"Rows":          {Rows(words, 2), [][]string{{"b", ""}, {"a", "b"}}},
		"Groups":        {Groups(words), [][]int{{0, 3}, {1}, {2}}},
		"GroupBy":       {GroupBy(words, strconv.Quote), [][]string{{"b", "b"}, {""}, {"a"}}},
		"Unique":        {Unique(words), []string{"b", "", "a"}},
		"Few":           {Few(words, 3), []string{"b", "", "and 2 more"}},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("%s gives %#v, want %#v", name, c.got, c.want)
		}
	}
}

func TestTryMapStopsAtTheFirstError(t *testing.T) {
	got, err := TryMap([]string{"1", "2"}, strconv.Atoi)
	if err != nil || !reflect.DeepEqual(got, []int{1, 2}) {
		t.Errorf("got %v, %v", got, err)
	}
	_, err = TryMap([]string{"1", "x", "y"}, strconv.Atoi)
	if failure, ok := errors.AsType[*strconv.NumError](err); !ok || failure.Num != "x" {
		t.Errorf("got %v, want the error of x", err)
	}
}
