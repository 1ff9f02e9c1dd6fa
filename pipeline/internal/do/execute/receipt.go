package execute

import (
	"errors"

	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/source"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
)

// A Receipt is what came of a [TaskSpec], as plain data.
type Receipt struct {
	Result *store.Result
	Error  string
	// Warnings are for the task's Warn.
	Warnings []string

	// Stale is set if [IsStale] holds, and Path if the cause is one of the user's files.
	Stale       bool
	Path, Shown string
	NoRoom      bool

	// Failed and the rest stand for a [Failure].
	Failed      bool
	Tail, Hints []string
	Log         content.Item
}

// NewReceipt takes what [Local.Run] returned.
func NewReceipt(result *store.Result, err error) Receipt {
	if err == nil {
		return Receipt{Result: result}
	}
	r := Receipt{Error: err.Error(), Stale: IsStale(err), NoRoom: errors.Is(err, ErrNoRoom)}
	if changed, is := errors.AsType[*source.ChangedError](err); is {
		r.Path, r.Shown = changed.Path, changed.Shown
	}
	if f, is := errors.AsType[*Failure](err); is {
		r.Failed, r.Tail, r.Hints, r.Log = true, f.Tail, f.Hints, f.Log
	}
	return r
}

// A remoteError has the text of another machine's error, and a cause of the same type.
type remoteError struct {
	text  string
	cause error
}

func (e *remoteError) Error() string { return e.text }
func (e *remoteError) Unwrap() error { return e.cause }

// Unpack returns what [Local.Run] would have, had the task run here.
func (l *Local) Unpack(r Receipt) (*store.Result, error) {
	err := &remoteError{text: r.Error}
	switch {
	case r.Result != nil:
		return r.Result, nil
	case r.Path != "":
		err.cause = &source.ChangedError{Path: r.Path, Shown: r.Shown}
	case r.Stale:
		err.cause = &store.DamageError{}
	case r.NoRoom:
		err.cause = ErrNoRoom
	case r.Failed:
		return nil, &Failure{err, r.Tail, r.Hints, r.Log}
	}
	return nil, err
}
