package raster

import (
	"bytes"
	"testing"
)

func TestNetpbm(t *testing.T) {
	for text, want := range map[string]string{
		"P2\r\n# by hand 9\r\n3 1 # size\r\n15\r\n0 15\r\n5": "\x00\xff\x55",
		"P5 2 1 255\n\n#":                       "\n#",
		"P5 2 1 4095\n\x0f\xff\x00\x01":         "\xff\xff\x10\x00",
		"P3 1 1 255 1 2 3":                      "\x01\x02\x03",
		"P6 1 1 65535 \x01\x02\x03\x04\x05\x06": "\x02\x01\x04\x03\x06\x05",
		"P5\r\n2 1\r\n255\r\nab":                "ab",
		"P5 2 1 255\r\nb":                       "\nb",
	} {
		if got, err := Read([]byte(text), Options{}); string(got.Bytes) != want {
			t.Errorf("%q gave %q, %v", text, got.Bytes, err)
		}
	}
	for _, text := range []string{"P2 1 1 9 10", "P2 1 1 0 0", "P2 1 1 9 -1", "P5 2 2 255\nabc", "P5 99999999999999999999 1 255\n"} {
		if _, err := Read([]byte(text), Options{}); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestCheckRefusesAJPEGWithoutItsEnd(t *testing.T) {
	file, _ := Image{Bytes: make([]byte, 64), Height: 8, Width: 8, Channels: 1, Depth: 1}.JPEG(90)
	cut := file[:len(file)-2]
	if _, err := Read(cut, Options{}); err != nil || Check(file) != nil || Check(cut) == nil {
		t.Errorf("read: %v; whole: %v; cut: %v", err, Check(file), Check(cut))
	}
}

func FuzzImages(f *testing.F) {
	f.Add([]byte("P2 2 1 9 # two\n3 4"))
	for _, pattern := range []string{"../../stages/photo/testdata/formats/*", "testdata/*/*.tif"} {
		for _, content := range fixtures(f, pattern) {
			f.Add(content)
		}
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		header, err := Inspect(bytes.NewReader(content))
		if err != nil || float64(header.Height)*float64(header.Width) > 1e5 {
			return
		}
		m, err := Read(content, Options{})
		if err != nil {
			return
		}
		height, width := header.UprightSize()
		if m.Height != height || m.Width != width || len(m.Bytes) != height*width*m.Channels*m.Depth {
			t.Errorf("the header is %v, and the picture %dx%d in %d bytes", header, m.Height, m.Width, len(m.Bytes))
		}
	})
}
