// Package render draws meshes with a z-buffer.
package render

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"
)

// Axes are a viewer's directions, in the coordinates of the mesh. Front points at the viewer.
type Axes struct{ Right, Up, Front r3.Vec }

// Facing completes two unit vectors at right angles.
func Facing(up, front r3.Vec) Axes { return Axes{r3.Cross(up, front), up, front} }

// Upright has y up and z to the front.
var Upright = Facing(r3.Vec{Y: 1}, r3.Vec{Z: 1})

// Of gives v as the viewer sees it.
func (a *Axes) Of(v r3.Vec) r3.Vec {
	return r3.Vec{X: r3.Dot(a.Right, v), Y: r3.Dot(a.Up, v), Z: r3.Dot(a.Front, v)}
}

// Turned shows the mesh turned to the picture's right by yaw, then tipped back
// by pitch, then leaning anticlockwise by roll, all in degrees.
func (a Axes) Turned(yaw, pitch, roll float64) Axes {
	turn := func(u, v r3.Vec, degrees float64) (r3.Vec, r3.Vec) {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		return r3.Add(r3.Scale(cos, u), r3.Scale(sin, v)), r3.Sub(r3.Scale(cos, v), r3.Scale(sin, u))
	}
	a.Right, a.Front = turn(a.Right, a.Front, yaw)
	a.Up, a.Front = turn(a.Up, a.Front, pitch)
	a.Up, a.Right = turn(a.Up, a.Right, roll)
	return a
}

// A Camera is orthographic. It shows a square of side Span around Centre, in Size x Size pixels.
type Camera struct {
	Axes
	Centre r3.Vec
	Span   float64
	Size   int
}

// Project gives a point in pixels: (0, 0) is the centre of the top left one, y points down, and z at the viewer.
func (c *Camera) Project(p r3.Vec) r3.Vec {
	seen := c.Of(r3.Sub(p, c.Centre))
	scale := float64(c.Size) / c.Span
	middle := float64(c.Size-1) / 2
	return r3.Vec{X: middle + scale*seen.X, Y: middle - scale*seen.Y, Z: scale * seen.Z}
}
