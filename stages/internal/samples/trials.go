package samples

import (
	"fmt"
	"slices"
)

// TrialColumn tells apart the representations that repeated training gives to the same rows.
const TrialColumn = "trial"

// Trials splits a set by its column trial, in order of first appearance. Without that column it is one trial, and without rows none.
func (s Set) Trials() (trials []Set, names []string, err error) {
	if s.Len() == 0 {
		return nil, nil, nil
	}
	if !s.Others.Has(TrialColumn) {
		return []Set{s}, []string{""}, nil
	}
	labels, err := ReadLabels(s.Others, TrialColumn)
	if err != nil {
		return nil, nil, err
	}
	members := make([][]int, len(labels.Names))
	for row, trial := range labels.Of {
		members[trial] = append(members[trial], row)
	}
	trials = make([]Set, len(members))
	for i := 0; i < len(members) && err == nil; i++ {
		trials[i], err = s.Take(members[i])
	}
	return trials, labels.Names, err
}

// PairedTrials is [Set.Trials] where every trial must list the same rows in the same order, as far as a column id can tell.
func (s Set) PairedTrials() ([]Set, error) {
	trials, names, err := s.Trials()
	if err != nil {
		return nil, err
	}
	ids := func(trial Set) []string {
		texts := make([]string, trial.Len())
		if id, err := trial.Others.Column("id"); err == nil {
			for row := range texts {
				texts[row] = id.Canonical(row)
			}
		}
		return texts
	}
	for i, trial := range trials {
		if !slices.Equal(ids(trial), ids(trials[0])) {
			return nil, fmt.Errorf("trials %s and %s must list the same rows in the same order; they have %d and %d",
				names[0], names[i], trials[0].Len(), trial.Len())
		}
	}
	return trials, nil
}
