package head

import (
	"math"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/fovea-dag/fovea/internal/num"
)

// The featureless head is a stack of superellipses, each given by its height.
var (
	frontAt    = curve(-130, 3, -102, 9.5, -85, 11, -67, 14, -45, 12, -22, 8, 0, 6.5, 22, 10.5, 45, 11.5, 120, 11.5)
	backAt     = curve(-130, -100, -90, -108, -60, -135, -30, -162, 0, -175, 30, -179, 120, -179)
	widestAt   = curve(-130, -68, -70, -68, -15, -72, 50, -88, 120, -88)
	breadthAt  = curve(-130, 34, -100, 46, -80, 54.5, -55, 62, -30, 68, -10, 70.5, 12, 72, 45, 75, 120, 75)
	squareness = curve(-130, 1.7, -105, 1.7, -85, 1.78, -65, 1.92, -40, 2.15, -18, 2.3, 5, 2.3, 30, 2.35, 120, 2.25)
	neckAt     = curve(-200, 80, -170, 60, -150, 52.5, -125, 50, -95, 50, -50, 54, 0, 54)
)

// outside is roughly the distance from the skull, jaw and neck; negative within them.
func outside(p r3.Vec) float64 {
	pow := func(v, n float64) float64 { return num.Exp(n * math.Log(math.Abs(v)+1e-9)) }
	middle, n := widestAt(p.Y), squareness(p.Y)
	depth := frontAt(p.Y) - middle
	if p.Z < middle {
		depth = middle - backAt(p.Y)
		n = mix(n, 2.1, ramp(middle-p.Z, 0, 40))
	}
	// Below an exponent of 2, a superellipse has a ridge at x = 0, which this rounds off.
	const round = 0.25
	across := pow(sq(p.X/breadthAt(p.Y))+sq(round), n/2) - pow(round, n)
	section := pow(across+pow((p.Z-middle)/depth, n), 1/n)
	skull := 70 * (pow(pow(section, 2.2)+pow(max(p.Y-22, 0)/84, 2.2), 1/2.2) - 1)
	underJaw := -112 - p.Y + 0.17*(5-p.Z) + 0.0026*sq(5-p.Z) - 35*ramp(p.Z, -85, -150)
	skull += 7 * band(p.Z, -103, 32) * ramp(p.Y, -25, -70) // the hollow behind the jaw
	neck := math.Sqrt(sq(p.X)+sq(0.95*(p.Z+88-0.14*(p.Y+110)))) - neckAt(p.Y)
	return -softMax(-softMax(skull, 0.9*underJaw, 15), -softMax(neck, p.Y+20, 10), 12)
}

// Rays leave an upright axis: level between these heights, and fanning out beyond them.
const (
	axisZ               = -80
	axisBottom, axisTop = -78, 40
	fanRadius           = 85
	lowestRow, crownRow = axisBottom - 1.1*fanRadius, axisTop + math.Pi/2*fanRadius
)

// cutY is where the neck ends.
const cutY = -165

// A meridian is the line of the head at one angle from the front, from the cut to the crown.
type meridian struct {
	sin, cos float64
	// steeper is what the lowest ray must add to its slope to meet the cut.
	steeper float64
}

func newMeridian(degrees float64) meridian {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	cut := cast(vec(0, cutY, axisZ), vec(sin, 0, cos))
	return meridian{sin, cos, math.Atan2(cutY-axisBottom, math.Sqrt(sq(cut.X)+sq(cut.Z-axisZ))) - (lowestRow-axisBottom)/fanRadius}
}

func (m meridian) at(row float64) r3.Vec {
	from := vec(0, clamp(row, axisBottom, axisTop), axisZ)
	rise, level := math.Sincos((row-from.Y)/fanRadius + m.steeper*sq(min(row-axisBottom, 0)/(lowestRow-axisBottom)))
	return cast(from, vec(level*m.sin, rise, level*m.cos))
}

// cast finds where a ray leaves the head.
func cast(from, along r3.Vec) r3.Vec {
	at := func(t float64) r3.Vec { return r3.Add(from, r3.Scale(t, along)) }
	near, far := 20.0, 140.0
	for range 7 {
		if middle := (near + far) / 2; outside(at(middle)) < 0 {
			near = middle
		} else {
			far = middle
		}
	}
	in, out := outside(at(near)), outside(at(far))
	return at(mix(near, far, clamp(in/(in-out), 0, 1)))
}
