package photo

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/fovea-dag/fovea/internal/pictures"
	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/pipeline/stage"
)

// framing is the parameters that image.import and image.resize share.
type framing struct {
	Size       []int    `param:"size" default:"[]" min:"1" max:"16384" doc:"The side of a square, or [height, width]. Left out, images keep their sizes."`
	Fit        string   `param:"fit" default:"cover" oneof:"cover contain stretch shorter" doc:"Cover scales and then cuts out the middle, contain pads, and stretch distorts. Shorter scales as cover does, and cuts nothing."`
	Filter     string   `param:"filter" default:"bicubic" oneof:"bicubic bilinear lanczos box nearest" doc:"How pixels are blended. All but nearest are antialiased."`
	Channels   *int     `param:"channels" min:"1" max:"3" doc:"1 keeps 0.299 R + 0.587 G + 0.114 B, and 3 repeats grey. Left out, each image keeps its own."`
	Draft      bool     `param:"draft" default:"false" doc:"Let a large JPEG be decoded at 1/2, 1/4 or 1/8 of its size. It is much faster, and a little less exact."`
	Background []string `param:"background" default:"[]" doc:"The colour behind transparency and around a contained image: a name, a hex code, or one or three levels. Left out, alpha is dropped and padding is black."`
}

func (f *framing) options() (o raster.Options, err error) {
	o.Fit, o.Filter, o.Draft = f.Fit, f.Filter, f.Draft
	if f.Channels != nil {
		o.Channels = *f.Channels
	}
	switch {
	case o.Channels == 2:
		return o, errors.New("channels must be 1 or 3")
	case len(f.Size) > 2:
		return o, errors.New("size is one number, or [height, width]; set channels by itself")
	case len(f.Size) > 0:
		o.Height, o.Width = f.Size[0], f.Size[len(f.Size)-1]
	}
	o.Background, err = raster.ParseColour(f.Background)
	if err != nil {
		return o, fmt.Errorf("background: %w", err)
	}
	return o, nil
}

// pixelsAfter is those of a picture once it is framed. It refuses a size that a table or this machine cannot hold.
func pixelsAfter(job *stage.Job, frame raster.Frame, height, width int) (int, error) {
	if err := checkFramed(frame, height, width); err != nil {
		return 0, err
	}
	newHeight, newWidth := frame.MappingOf(max(height, 1), max(width, 1)).Size()
	return newHeight * newWidth, job.Need(24*float64(max(height*width, max(height, newHeight)*newWidth)), "working on it")
}

func checkFramed(frame raster.Frame, height, width int) error {
	newHeight, newWidth := frame.MappingOf(max(height, 1), max(width, 1)).Size()
	if newHeight*newWidth > raster.MostPixels {
		return fmt.Errorf("it would be %d pixels wide and %d high; choose another fit, or a smaller size", newWidth, newHeight)
	}
	return nil
}

// inRuns makes n rows a few at a time, and writes each run of them while it makes the next.
func inRuns[R any](ctx context.Context, job *stage.Job, n int, pixels func(i int) int,
	build func(i int) (R, error), write func(from int, rows []R) error,
) error {
	writeLast := func() error { return nil }
	for from, to := range pictures.Runs(n, func(i int) int { return 2 * pixels(i) }) { // since two runs are held
		rows := make([]R, to-from)
		err := job.Parallel(ctx, 1+len(rows), func(task int) (err error) {
			if task == 0 {
				return writeLast()
			}
			rows[task-1], err = build(from + task - 1)
			return err
		})
		if err != nil {
			return err
		}
		writeLast = func() error { return write(from, rows) }
	}
	return writeLast()
}

// A tally counts the images to which something happened, and keeps the first by name.
type tally struct {
	mu    sync.Mutex
	count int
	first string
}

func (t *tally) add(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.count == 0 || name < t.first {
		t.first = name
	}
	t.count++
}

func (t *tally) String() string {
	if t.count > 1 {
		return fmt.Sprintf("%s and %d more", t.first, t.count-1)
	}
	return t.first
}

const alphaAdvice = "to lay them on a colour, set background, as in background: white"
