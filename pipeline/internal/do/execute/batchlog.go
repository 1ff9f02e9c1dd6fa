package execute

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/do/parts"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
)

// A batchLog is a job's log, into which those of its batches go as they are written.
type batchLog struct {
	mu   sync.Mutex
	to   io.Writer
	last int // the batch whose name the log gave last
}

func (l *batchLog) write(batch parts.Batch, text []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last != batch.Number {
		fmt.Fprintf(l.to, "fovea: %s\n", batch)
		l.last = batch.Number
	}
	_, _ = l.to.Write(text) // a log is no reason to lose a result
}

// follow copies whole lines from a file until stop is called, and then the rest, and removes it.
// It opens the file anew each time, since a cluster's log is a link that is later replaced.
func (l *batchLog) follow(batch parts.Batch, path string) (stop func()) {
	var copied int64
	copyNew := func(all bool) {
		file, err := os.Open(path)
		if err != nil {
			return
		}
		defer file.Close()
		text, _ := io.ReadAll(io.NewSectionReader(file, copied, math.MaxInt64-copied))
		if !all {
			text = text[:bytes.LastIndexAny(text, "\r\n")+1]
		}
		copied += int64(len(text))
		if all && len(text) > 0 && text[len(text)-1] != '\n' {
			text = append(text, '\n')
		}
		if len(text) > 0 {
			l.write(batch, text)
		}
	}
	done := make(chan struct{})
	var following sync.WaitGroup
	following.Go(func() {
		for pause := 100 * time.Millisecond; ; pause = min(pause*5/4, 2*time.Second) {
			select {
			case <-done:
				return
			case <-time.After(pause):
				copyNew(false)
			}
		}
	})
	return func() {
		close(done)
		following.Wait()
		copyNew(true)
		_ = disk.Remove(path) // or else by the next run
	}
}
