package head

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// findLandmarks gives the vertices of the common 68-point template: jaw, brows, nose, eyes, and outer and inner lips.
func (m *Model) findLandmarks() []int {
	var found []int
	nearest := func(side float64, distance func(p r3.Vec) float64) {
		best, least := 0, math.Inf(1)
		for i := range m.skin {
			if d := distance(m.skin[i].Vec); d < least {
				best, least = i, d
			}
		}
		found = append(found, int(m.vertex(best, side)))
	}
	// on finds a point of the face, on the same side of the slits along the lids and lips.
	on := func(x, y float64) {
		nearest(math.Copysign(1, x), func(p r3.Vec) float64 {
			line := mouthY + lipLine(p.X)
			if p.Z < -45 || (p.Y > 0) != (y > 0) || (p.Y > line) != (y > line) {
				return math.Inf(1)
			}
			return sq(p.X-math.Abs(x)) + sq(p.Y-y)
		})
	}

	jaw := []r3.Vec{vec(0, -112, 2), vec(16, -110, -3), vec(30, -103, -15), vec(42, -93, -30),
		vec(52, -79, -46), vec(59, -62, -57), vec(64, -43, -62), vec(68, -23, -65), vec(70, -3, -66)}
	for k := -8; k <= 8; k++ {
		nearest(float64(k), func(p r3.Vec) float64 { return r3.Norm2(r3.Sub(p, jaw[max(k, -k)])) })
	}
	for _, x := range []float64{-54, -45, -34, -23, -12, 12, 23, 34, 45, 54} {
		on(x, browLine(math.Abs(x)))
	}
	for _, y := range []float64{3, -9, -21, -33} {
		on(0, y)
	}
	for _, x := range []float64{-13, -7, 0, 7, 13} {
		on(x, noseY-2+sq(x)/80)
	}
	const edge, inner, outer = 0.1, eyeX + innerCorner, eyeX + outerCorner
	for _, p := range [][2]float64{
		{-outer, edge}, {-eyeX - 5, edge}, {-eyeX + 5, edge}, {-inner, edge}, {-eyeX + 5, -edge}, {-eyeX - 5, -edge},
		{inner, edge}, {eyeX - 5, edge}, {eyeX + 5, edge}, {outer, edge}, {eyeX + 5, -edge}, {eyeX - 5, -edge},
	} {
		on(p[0], p[1])
	}
	lip := func(height func(x float64) float64, xs ...float64) {
		for _, x := range xs {
			on(x, mouthY+height(math.Abs(x)))
		}
	}
	lip(func(x float64) float64 { return upperLip(x) + lipLine(x) + edge }, -mouthHalf, -15, -5.5, 0, 5.5, 15, mouthHalf)
	lip(func(x float64) float64 { return lipLine(x) - lowerLip(x) }, 16, 7.5, 0, -7.5, -16)
	lip(func(x float64) float64 { return lipLine(x) + edge }, -21, -7, 0, 7, 21)
	lip(func(x float64) float64 { return lipLine(x) - edge }, 7, 0, -7)
	return found
}
