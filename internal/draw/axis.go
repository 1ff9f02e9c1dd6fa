package draw

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// An Axis says how one coordinate is shown.
type Axis struct {
	Label string
	// Log makes it logarithmic, and leaves out values that are not above zero.
	Log bool
	// Range is the least and greatest value shown, or empty to fit the data.
	Range []float64
	// Names, if set, stand for the values 0, 1, 2, ...
	Names []string
	// Reversed runs it leftwards or downwards.
	Reversed bool

	whole bool // ticks fall on whole numbers
}

// place is where a value lies along the axis, or NaN if it cannot be shown.
func (a Axis) place(value float64) float64 {
	if a.Log {
		value = math.Log10(value)
	}
	if math.Abs(value) > 1e300 { // so that differences are finite too
		return math.NaN()
	}
	return value
}

// A span is an interval of places.
type span struct{ lo, hi float64 }

var emptySpan = span{math.Inf(1), math.Inf(-1)}

func (s span) with(place float64) span {
	if math.IsNaN(place) {
		return s
	}
	return span{min(s.lo, place), max(s.hi, place)}
}

func (s span) union(o span) span           { return span{min(s.lo, o.lo), max(s.hi, o.hi)} }
func (s span) length() float64             { return s.hi - s.lo }
func (s span) share(place float64) float64 { return (place - s.lo) / s.length() }
func (s span) holds(place float64) bool    { return place >= s.lo && place <= s.hi }
func (s span) grown(by float64) span       { return span{s.lo - by, s.hi + by} }

// limits is what the axis shows of data, with a share of its length spare at each end. It is never empty.
func (a Axis) limits(data span, spare float64) span {
	switch {
	case len(a.Names) > 0:
		return span{-0.5, float64(len(a.Names)) - 0.5}
	case len(a.Range) == 2:
		data = emptySpan.with(a.place(a.Range[0])).with(a.place(a.Range[1]))
		spare = 0
	}
	switch size := max(math.Abs(data.lo), math.Abs(data.hi)); {
	case data.lo > data.hi:
		return span{0, 1}
	case size < 1e-290:
		return span{-1, 1}
	case data.length() <= 1e-12*size:
		return data.grown(size / 10)
	}
	return data.grown(spare * data.length())
}

type tick struct {
	place float64
	label string // empty for a minor tick
}

func labelsOf(ticks []tick) []string {
	labels := make([]string, len(ticks))
	for i, t := range ticks {
		labels[i] = t.label
	}
	return labels
}

const longestName = 110

// ticks marks an axis that is length long, with labels that lie along it or across it.
func (a Axis) ticks(s span, length float64, along bool) []tick {
	if len(a.Names) > 0 {
		return a.nameTicks(length)
	}
	pitch := 18.0
	if along {
		pitch = 24
	}
	most := clamp(length/pitch, 3, 8)
	ticks := a.numberTicks(s, most)
	for labelled(ticks) < 2 && most < 20 {
		most *= 1.25
		ticks = a.numberTicks(s, most)
	}
	for along && most > 1 && crowded(ticks, s, length) {
		most *= 0.8
		if fewer := a.numberTicks(s, most); labelled(fewer) >= 2 {
			ticks = fewer
		}
	}
	return ticks
}

// nameTicks names each run of equal names once, at its middle, and skips those that would touch the one before.
func (a Axis) nameTicks(length float64) []tick {
	var ticks []tick
	least := float64(len(a.Names)) * (smallStyle.size + 1) / length
	for from, to := 0, 0; from < len(a.Names); from = to {
		for to < len(a.Names) && a.Names[to] == a.Names[from] {
			to++
		}
		if place := float64(from+to-1) / 2; ticks == nil || place-ticks[len(ticks)-1].place >= least {
			ticks = append(ticks, tick{place, smallStyle.fit(a.Names[from], longestName)})
		}
	}
	return ticks
}

func (a Axis) numberTicks(s span, most float64) []tick {
	if a.Log {
		return logTicks(s, most)
	}
	return linearTicks(s, most, a.whole)
}

func labelled(ticks []tick) int {
	return len(slices.DeleteFunc(labelsOf(ticks), func(label string) bool { return label == "" }))
}

// crowded reports whether labels would touch if they lay along the axis.
func crowded(ticks []tick, s span, length float64) bool {
	end := math.Inf(-1)
	for _, t := range ticks {
		if t.label == "" {
			continue
		}
		at, half := s.share(t.place)*length, smallStyle.width(t.label)/2
		if at-half < end+4 {
			return true
		}
		end = at + half
	}
	return false
}

// roundStep is the least of 1, 2 or 5 times a power of ten that is at least size.
func roundStep(size float64) (step float64, power int) {
	for power = int(math.Floor(math.Log10(size))); ; power++ {
		for _, digit := range []float64{1, 2, 5} {
			step = digit * math.Pow10(power)
			if step >= size*(1-1e-9) {
				return step, power
			}
		}
	}
}

func linearTicks(s span, most float64, whole bool) []tick {
	size := s.length() / most
	if whole {
		size = max(size, 1)
	}
	step, power := roundStep(size)
	top := int(math.Floor(math.Log10(max(math.Abs(s.lo), math.Abs(s.hi)))))
	var ticks []tick
	for i := math.Ceil(s.lo/step - 1e-9); i <= s.hi/step+1e-9; i++ {
		label := strconv.FormatFloat(i*step, 'f', max(-power, 0), 64)
		if i == 0 {
			label = "0"
		} else if top >= 6 || top < -4 {
			label = strconv.FormatFloat(i*step, 'e', max(top-power, 0), 64)
		}
		ticks = append(ticks, tick{i * step, typeset(label)})
	}
	return ticks
}

func logTicks(s span, most float64) []tick {
	var ticks []tick
	if s.length() < 1 {
		for _, t := range linearTicks(span{tenTo(s.lo), tenTo(s.hi)}, most, false) {
			ticks = append(ticks, tick{math.Log10(t.place), t.label})
		}
		return ticks
	}
	every := int(math.Ceil(s.length() / most))
	for power := int(math.Floor(s.lo)); float64(power) <= s.hi+1e-9; power++ {
		for digit := 1; digit < 10 && (digit == 1 || s.length() <= most); digit++ {
			t := tick{place: float64(power) + math.Log10(float64(digit))}
			if digit == 1 && power%every == 0 || (digit == 2 || digit == 5) && 3*s.length() <= most {
				t.label = strconv.Itoa(digit) + "e" + strconv.Itoa(power)
				if s.lo > -5 && s.hi < 6 {
					t.label = strconv.FormatFloat(float64(digit)*math.Pow10(power), 'f', max(-power, 0), 64)
				}
				t.label = typeset(t.label)
			}
			if t.place >= s.lo-1e-9 && t.place <= s.hi+1e-9 {
				ticks = append(ticks, t)
			}
		}
	}
	return ticks
}

// tenTo is 10^x by Taylor's series, since the last bits of math.Pow depend on the CPU.
func tenTo(x float64) float64 {
	whole := math.Floor(clamp(x, -280, 300))
	sum, term := 1.0, 1.0
	for n := 1.0; n < 30; n++ {
		term *= clamp(x-whole, 0, 1) * math.Ln10 / n
		sum += term
	}
	return sum * math.Pow10(int(whole))
}

// typeset gives a number a true minus sign and a short exponent.
func typeset(number string) string {
	if digits, power, ok := strings.Cut(number, "e"); ok {
		n, _ := strconv.Atoi(power)
		number = digits + "e" + strconv.Itoa(n)
	}
	return strings.ReplaceAll(number, "-", "−")
}

func allWhole(values []float64) bool {
	return !slices.ContainsFunc(values, func(v float64) bool { return math.Abs(v-math.Round(v)) > 0 })
}
