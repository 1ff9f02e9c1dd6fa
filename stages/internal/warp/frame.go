package warp

// A Square is a window on an image, to be resampled to Size x Size pixels.
type Square struct {
	Centre Point
	Side   float64
	Size   int
}

// Place gives a point of the image in the pixels of the resampled square.
func (s Square) Place(p Point) Point {
	scale, middle := float64(s.Size)/s.Side, float64(s.Size-1)/2
	return Point{float64((p.X-s.Centre.X)*scale) + middle, float64((p.Y-s.Centre.Y)*scale) + middle}
}

// Resample gives each pixel the mean of the area that it covers. That area is
// at least one pixel of the image wide, so enlarging is bilinear. Beyond the image, its edge goes on.
// read gives the pixels of row y from column from up to, but not including, to.
func (s Square) Resample(height, width int, read func(y, from, to int) []float64) []float64 {
	columns := s.shares(s.Centre.X, width)
	last := columns[s.Size-1]
	from, to := columns[0][0].index, last[len(last)-1].index+1
	out := make([]float64, s.Size*s.Size)
	for y, rows := range s.shares(s.Centre.Y, height) {
		for _, row := range rows {
			line := read(row.index, from, to)
			for x, covered := range columns {
				sum := 0.0
				for _, column := range covered {
					sum += float64(column.weight * line[column.index-from])
				}
				out[y*s.Size+x] += float64(row.weight * sum)
			}
		}
	}
	return out
}

type share struct {
	index  int
	weight float64
}

// shares lists, for each new pixel along one axis, the old pixels that it covers.
func (s Square) shares(centre float64, length int) [][]share {
	step := s.Side / float64(s.Size)
	width := max(step, 1)
	all := make([][]share, s.Size)
	for i := range all {
		// Here old pixel j runs from j to j+1, and the first and last have no outer end.
		from := centre + float64((float64(i)-float64(s.Size-1)/2)*step) + (1-width)/2
		to := from + width
		for j := int(min(max(from, 0), float64(length-1))); from < to; j++ {
			end := to
			if j < length-1 {
				end = min(to, float64(j+1))
			}
			all[i] = append(all[i], share{j, (end - from) / width})
			from = end
		}
	}
	return all
}
