package project

import "fmt"

// A UsageError is a fault in what was asked, or in the pipeline file, found before anything ran.
type UsageError struct{ error }

// Usage marks an error, which may be nil, as the user's to correct.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return &UsageError{err}
}

func (e *UsageError) Unwrap() error { return e.error }

// Usagef formats an error that is the user's to correct.
func Usagef(format string, args ...any) error { return Usage(fmt.Errorf(format, args...)) }
