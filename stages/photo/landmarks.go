package photo

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/stages/internal/landmark"
)

// landmarkReaders give a photo the landmarks in a file, in the file's own coordinates.
var landmarkReaders = map[string]func(*photo, *os.File) error{
	".tem": func(p *photo, file *os.File) error { return p.readUnnamed(file, landmark.Tem) },
	".pts": func(p *photo, file *os.File) error { return p.readUnnamed(file, landmark.Pts) },
	".csv": readCSV,
}

func (p *photo) readUnnamed(file io.Reader, read func(io.Reader) ([]float64, error)) (err error) {
	p.landmarks, err = read(file)
	return err
}

// mark gives every photo its landmarks, in the upright picture and counted from 0.
func (im *importer) mark(ctx context.Context, job *stage.Job, photos []*photo) error {
	var err error
	switch {
	case im.Landmarks == "none":
		return nil
	case im.Points.Connected():
		err = im.markFromTable(ctx, job, photos)
	default:
		err = im.markFromFiles(ctx, job, photos)
	}
	if err != nil || photos[0].landmarks == nil {
		return err
	}
	if err := im.checkCounts(photos); err != nil {
		return err
	}
	if err := im.order(job, photos); err != nil {
		return err
	}
	var turned []string
	for _, p := range photos {
		if p.header.Turned() {
			turned = append(turned, p.Name)
		}
		if err := im.place(p); err != nil {
			return err
		}
		if err := im.checkInside(p); err != nil {
			return err
		}
	}
	if len(turned) > 0 {
		job.Logf("turned upright by their EXIF data, with landmarks taken as marked on the %s picture: %s", im.MarkedOn, firstFew(turned))
	}
	return nil
}

func (im *importer) markFromFiles(ctx context.Context, job *stage.Job, photos []*photo) error {
	var missing []string
	for _, p := range photos {
		if len(p.sidecars) == 0 {
			missing = append(missing, p.Origin)
		}
	}
	switch {
	case len(missing) == len(photos) && im.Landmarks == "auto" && im.LandmarkCount == nil:
		return nil
	case len(missing) > 0:
		return fmt.Errorf("there are no landmarks for %s; put a .tem, .pts or .csv file of the same name beside each, or leave it out",
			firstFew(missing))
	}
	return job.Parallel(ctx, len(photos), func(i int) error {
		p := photos[i]
		if len(p.sidecars) > 1 {
			return fmt.Errorf("%s has landmarks in both %s and %s; leave one out with \"!PATTERN\"",
				p.Origin, p.sidecars[0].Origin, p.sidecars[1].Origin)
		}
		read := landmarkReaders[extensionOf(p.sidecars[0].Name)]
		return open(p.sidecars[0], func(file *os.File) error { return read(p, file) })
	})
}

// source names where the photo's landmarks came from.
func (im *importer) source(p *photo) string {
	if im.Points.Connected() {
		return p.Origin
	}
	return p.sidecars[0].Origin
}

func (im *importer) checkCounts(photos []*photo) error {
	want, tally := 0, map[int]int{}
	for _, p := range photos {
		n := len(p.landmarks) / 2
		tally[n]++
		if tally[n] > tally[want] {
			want = n
		}
	}
	why := fmt.Sprintf("as in %d of the %d images", tally[want], len(photos))
	if im.LandmarkCount != nil {
		want, why = *im.LandmarkCount, "by landmark_count"
	}
	var wrong []string
	for _, p := range photos {
		if n := len(p.landmarks) / 2; n != want {
			wrong = append(wrong, fmt.Sprintf("%s has %d", im.source(p), n))
		}
	}
	if len(wrong) > 0 {
		return fmt.Errorf("%d landmarks are expected, %s, but %s", want, why, firstFew(wrong))
	}
	return nil
}
