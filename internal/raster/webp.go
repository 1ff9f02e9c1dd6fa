package raster

import "image"

// fromWebP converts the planes of a lossy file. The library passes them off as JPEG's, but they run only from 16 to 235
// (ITU-R BT.601), so its own colours are washed out. Chroma is interpolated, with weights of 3/4 and 1/4.
func fromWebP(m *image.YCbCr, withAlpha *image.NYCbCrA) *image.NRGBA {
	out := image.NewNRGBA(m.Rect)
	height, width := m.Rect.Dy(), m.Rect.Dx()
	neighbour := func(i, length int) int { return min(max(i/2-1+2*(i%2), 0), (length-1)/2) }
	level := func(sum int) byte { return byte(min(max(sum>>6, 0), 0xff)) }
	for y := range height {
		near, far := y/2*m.CStride, neighbour(y, height)*m.CStride
		for x := range width {
			own, other := x/2, neighbour(x, width)
			chroma := func(plane []byte) int {
				return (9*int(plane[near+own]) + 3*int(plane[near+other]) + 3*int(plane[far+own]) + int(plane[far+other]) + 8) >> 4
			}
			luma, cb, cr := int(m.Y[y*m.YStride+x])*19077>>8, chroma(m.Cb), chroma(m.Cr)
			pixel := out.Pix[y*out.Stride+4*x:]
			pixel[0] = level(luma + cr*26149>>8 - 14234)
			pixel[1] = level(luma - cb*6419>>8 - cr*13320>>8 + 8708)
			pixel[2], pixel[3] = level(luma+cb*33050>>8-17685), 0xff
			if withAlpha != nil {
				pixel[3] = withAlpha.A[y*withAlpha.AStride+x]
			}
		}
	}
	return out
}
