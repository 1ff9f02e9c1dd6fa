package stage

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/fovea-dag/fovea/internal/machine"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/kind"
)

// A Job is one run of a kind. Its methods may be called from any goroutine.
type Job struct{ call *kind.Call }

// Logf adds a line to the job's log.
func (j *Job) Logf(format string, args ...any) { j.call.Log(fmt.Sprintf(format, args...)) }

// Warnf tells the user of something that may make the result wrong. The run that computes the job shows it, and the log keeps it.
func (j *Job) Warnf(format string, args ...any) { j.call.Warn(fmt.Sprintf(format, args...)) }

// Progress moves the job's bar.
func (j *Job) Progress(done, total int) { j.call.Progress(done, total) }

// Need refuses work that would take more memory than the machine has. Call it
// before allocating by a size that a user chose; what names that size.
func (j *Job) Need(bytes float64, what string) error {
	have := machine.Memory()
	if bytes > float64(have) {
		return fmt.Errorf("%s would need %s of memory, and this machine has %s",
			what, humanize.SIWithDigits(bytes, 1, "B"), humanize.Bytes(have))
	}
	return nil
}

// Parallel calls work for 0 to n-1, on this goroutine and on whatever cores
// other jobs leave idle. It stops when ctx ends, and returns the error of the
// lowest index that failed, which is therefore the same on any machine.
func (j *Job) Parallel(ctx context.Context, n int, work func(i int) error) error {
	return j.call.Parallel(ctx, n, work)
}

// Same states something that must hold for all rows alike, such as the size of images. A kind that runs on one part
// at a time checks that within the part, and this fails the job if another part states another value.
func (j *Job) Same(what, value string) {
	if j.call.Same != nil {
		j.call.Same(what, value)
	}
}
