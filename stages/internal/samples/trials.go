package samples

import (
	"fmt"
	"slices"

	"github.com/fovea-dag/fovea/internal/xslices"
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
	trials, err = xslices.TryMap(xslices.Groups(labels.Of), s.Take)
	return trials, labels.Names, err
}

// PairedTrials is [Set.Trials] where every trial must list the same rows in the same order, as far as a column id can tell.
func (s Set) PairedTrials() ([]Set, error) {
	trials, names, err := s.Trials()
	if err != nil {
		return nil, err
	}
	ids := func(trial Set) []string {
		id, err := trial.Others.Column("id")
		if err != nil {
			return make([]string, trial.Len())
		}
		return xslices.Generate(trial.Len(), id.Canonical)
	}
	for i, trial := range trials {
		if !slices.Equal(ids(trial), ids(trials[0])) {
			return nil, fmt.Errorf("trials %s and %s must list the same rows in the same order; they have %d and %d",
				names[0], names[i], trials[0].Len(), trial.Len())
		}
	}
	return trials, nil
}
