package photo

import (
	"fmt"
	"math"
	"slices"
)

// place moves a photo's landmarks from the coordinates of their file to pixels of the upright picture, counted from 0.
func (im *importer) place(p *photo) error {
	height, width := p.header.UprightSize()
	if im.MarkedOn == "stored" {
		height, width = p.header.Height, p.header.Width
	}
	if im.LandmarkUnits == "auto" && looksLikeFractions(p.landmarks, height, width) {
		return fmt.Errorf("%s: the landmarks all lie at the top left pixel, so they look like fractions of the width and height; "+
			"set landmark_units to fractions, or to pixels if that is where they are", im.source(p))
	}
	whole := map[string]float64{"fractions": 1, "percent": 100}[im.LandmarkUnits]
	origin := 0.0
	switch {
	case im.Origin != nil:
		origin = *im.Origin
	case whole > 0: // they run from edge to edge
		origin = 0.5
	case !im.Points.Connected() && extensionOf(p.sidecars[0].Name) == ".pts":
		origin = 1
	}
	for point := range slices.Chunk(p.landmarks, 2) {
		x, y := point[0], point[1]
		if whole > 0 {
			x, y = x*float64(width)/whole, y*float64(height)/whole
		}
		x, y = x-origin, y-origin
		if im.MarkedOn == "stored" {
			x, y = p.header.UprightPoint(x, y)
		}
		point[0], point[1] = x, y
	}
	return nil
}

// looksLikeFractions allows for a detector's points a little outside the frame. Whole numbers alone are placeholders, such as -1.
func looksLikeFractions(xy []float64, height, width int) bool {
	const reach, tiny = 1.5, 4
	return max(height, width) > tiny && slices.Min(xy) >= -reach && slices.Max(xy) <= reach &&
		slices.ContainsFunc(xy, func(v float64) bool { return v != math.Trunc(v) })
}

// checkInside allows a chin that the frame cuts off, but not landmarks made for another picture.
func (im *importer) checkInside(p *photo) error {
	height, width := p.header.UprightSize()
	outside, n := 0, len(p.landmarks)/2
	for i := range n {
		if x, y := p.landmarks[2*i], p.landmarks[2*i+1]; x < -1 || y < -1 || x > float64(width) || y > float64(height) {
			outside++
		}
	}
	if 2*outside <= n {
		return nil
	}
	cause := "was it resized after they were placed?"
	switch {
	case im.LandmarkUnits == "fractions" || im.LandmarkUnits == "percent":
		cause = "check landmark_units"
	case p.header.Turned():
		cause = "it has an EXIF rotation, so check marked_on"
	}
	return fmt.Errorf("%s: %d of its %d landmarks lie outside the picture, which is %d wide and %d high; %s",
		p.Origin, outside, n, width, height, cause)
}
