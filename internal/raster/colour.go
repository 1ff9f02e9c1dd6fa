package raster

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/image/colornames"
)

// A Colour is red, green and blue.
type Colour [3]byte

// ParseColour reads a name, #rrggbb, a grey level, or three levels. No words give nil.
func ParseColour(words []string) (*Colour, error) {
	switch len(words) {
	case 0:
		return nil, nil
	case 1:
		if c, known := colornames.Map[strings.ToLower(words[0])]; known {
			return &Colour{c.R, c.G, c.B}, nil
		}
		if levels, err := hex.DecodeString(strings.TrimPrefix(words[0], "#")); err == nil && len(levels) == 3 {
			return (*Colour)(levels), nil
		}
	}
	var c Colour
	for i := range c {
		level, err := strconv.ParseUint(words[i%len(words)], 10, 8)
		if err != nil || len(words) != 1 && len(words) != 3 {
			return nil, fmt.Errorf(`%q is no colour; write a name such as white, "#ff8000", or one or three levels from 0 to 255`,
				strings.Join(words, ", "))
		}
		c[i] = byte(level)
	}
	return &c, nil
}

func (c *Colour) isGrey() bool { return c == nil || c[0] == c[1] && c[1] == c[2] }

// samples takes nil for black.
func (c *Colour) samples(channels int, white float64) []float64 {
	rgb := make([]float64, 3)
	for i := 0; c != nil && i < 3; i++ {
		rgb[i] = float64(c[i]) * white / 0xff
	}
	if channels == 1 {
		return []float64{brightness(rgb[0], rgb[1], rgb[2])}
	}
	return rgb
}
