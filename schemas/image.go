package schemas

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// Image is a row of the contract "images". NumPy reads one with
// frombuffer(image, dtype).reshape(height, width, -1).
//
// A table also meets the contract with a column image of encoded files: struct<bytes: binary, path: string>,
// as Hugging Face has it, or binary where there is no column dtype.
type Image struct {
	Bytes  []byte `col:"image" doc:"Little-endian samples, row by row from the top, with 1 (grey) or 3 (RGB) to a pixel."`
	Height int    `col:"height" doc:"Rows of pixels."`
	Width  int    `col:"width" doc:"Pixels in a row."`
	Dtype  string `col:"dtype" doc:"The type of a sample: uint8, uint16, float32 or float64."`
}

// Landmarks is a row of the contract "landmarks".
type Landmarks struct {
	XY []float64 `col:"landmarks" doc:"x0, y0, x1, y1, ... in pixels; (0, 0) is the centre of the top left pixel, and y points down."`
}

// LandmarkedImage is a row of the contract "landmarked_images".
type LandmarkedImage struct {
	Image
	Landmarks
}

// Sample lists the types of an image's samples.
type Sample interface {
	uint8 | uint16 | float32 | float64
}

var sampleBytes = map[string]int{"uint8": 1, "uint16": 2, "float32": 4, "float64": 8}

// NewImage copies height x width pixels, of one or three samples each.
func NewImage[S Sample](height, width int, samples []S) Image {
	image := Image{Height: height, Width: width, Dtype: fmt.Sprintf("%T", S(0))}
	image.Bytes, _ = binary.Append(nil, binary.LittleEndian, samples) // fails only for types of no fixed size
	return image
}

// Channels is 1 for a grey image and 3 for a colour one.
func (m Image) Channels() int { return len(m.Bytes) / (m.Height * m.Width * sampleBytes[m.Dtype]) }

// Samples returns the samples as they are stored, unscaled.
func (m Image) Samples() []float64 {
	out := make([]float64, len(m.Bytes)/sampleBytes[m.Dtype])
	switch m.Dtype {
	case "uint8":
		for i := range out {
			out[i] = float64(m.Bytes[i])
		}
	case "uint16":
		for i := range out {
			out[i] = float64(binary.LittleEndian.Uint16(m.Bytes[2*i:]))
		}
	case "float32":
		for i := range out {
			out[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(m.Bytes[4*i:])))
		}
	default:
		for i := range out {
			out[i] = math.Float64frombits(binary.LittleEndian.Uint64(m.Bytes[8*i:]))
		}
	}
	return out
}

// Grey returns one value a pixel, 0.299 R + 0.587 G + 0.114 B for a colour
// image. Whole-number samples are scaled so that white is 1.
func (m Image) Grey() []float64 {
	var grey []float64
	if m.Channels() == 3 {
		grey = make([]float64, 0, m.Height*m.Width)
		for line := range slices.Chunk(m.Bytes, len(m.Bytes)/m.Height) { // since all the samples at once would be three times the result
			for rgb := range slices.Chunk(Image{Bytes: line, Dtype: m.Dtype}.Samples(), 3) {
				grey = append(grey, float64(0.299*rgb[0])+float64(0.587*rgb[1])+float64(0.114*rgb[2]))
			}
		}
	} else {
		grey = m.Samples()
	}
	if size := sampleBytes[m.Dtype]; size <= 2 {
		white := float64(int(1)<<(8*size) - 1)
		for i := range grey {
			grey[i] /= white
		}
	}
	return grey
}

// Validate reports bytes that do not fit the size and dtype.
func (m Image) Validate() error {
	size, ok := sampleBytes[m.Dtype]
	if !ok {
		return fmt.Errorf("dtype %q is not uint8, uint16, float32 or float64", m.Dtype)
	}
	if m.Height < 1 || m.Width < 1 {
		return fmt.Errorf("an image of height %d and width %d has no pixels", m.Height, m.Width)
	}
	plane := float64(m.Height) * float64(m.Width) * float64(size)
	if n := float64(len(m.Bytes)); n != plane && n != 3*plane {
		return fmt.Errorf(
			"a %dx%d %s image has %.0f bytes, or %.0f in colour, and this one has %d; for encoded files, drop the column dtype",
			m.Height, m.Width, m.Dtype, plane, 3*plane, len(m.Bytes))
	}
	return nil
}

// Validate reports coordinates that do not come in pairs.
func (l Landmarks) Validate() error {
	if len(l.XY)%2 != 0 {
		return fmt.Errorf("landmarks are pairs of x and y, and this row has %d numbers", len(l.XY))
	}
	return nil
}

// Validate checks the image and its landmarks.
func (m LandmarkedImage) Validate() error {
	return cmp.Or(m.Image.Validate(), m.Landmarks.Validate())
}
