package view

import (
	"math/rand/v2"
	"testing"
)

func TestBoxesNeverOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		d := Diagram{Boxes: make([]Box, random.IntN(40))}
		for i := range d.Boxes {
			d.Boxes[i].Width, d.Boxes[i].From = 60+random.IntN(140), random.Perm(i)[:min(i, random.IntN(3))]
		}
		d.layOut()
		for i, a := range d.Boxes {
			if a.X < 0 || a.X+a.Width > d.Width {
				t.Fatalf("%+v is outside %d", a, d.Width)
			}
			for _, from := range a.From {
				if d.Boxes[from].Y >= a.Y {
					t.Fatalf("%+v is not below %+v", a, d.Boxes[from])
				}
			}
			for _, b := range d.Boxes[:i] {
				if a.Y == b.Y && a.X < b.X+b.Width && b.X < a.X+a.Width {
					t.Fatalf("%+v overlaps %+v", a, b)
				}
			}
		}
	}
}
