package raster

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func fixtures(t testing.TB, pattern string) map[string][]byte {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	files := map[string][]byte{}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[filepath.Base(path)] = content
	}
	return files
}

func TestTIFFGivesPillowsPixels(t *testing.T) {
	pictures := fixtures(t, "testdata/read/*.png")
	for name, content := range fixtures(t, "testdata/read/*.tif") {
		want, err := Read(pictures[strings.TrimSuffix(name, "tif")+"png"], Options{})
		if err != nil {
			t.Fatal(err)
		}
		if header, err := Inspect(bytes.NewReader(content)); err != nil || header != (Header{"tiff", want.Height, want.Width, upright}) {
			t.Errorf("%s: the header is %v, %v", name, header, err)
		}
		if got, err := Read(content, Options{}); err != nil || !reflect.DeepEqual(got.Image, want.Image) {
			t.Errorf("%s: the pixels differ, %v", name, err)
		}
	}
}

func TestACutTIFFIsRefusedOrWhole(t *testing.T) {
	for name, content := range fixtures(t, "testdata/read/*.tif") {
		want, _ := Read(content, Options{})
		for size := range content {
			if got, err := Read(content[:size], Options{}); err == nil && !reflect.DeepEqual(got.Image, want.Image) {
				t.Errorf("the first %d bytes of %s give another picture", size, name)
				break
			}
		}
	}
}

func TestTIFFIsRefusedByItsFeature(t *testing.T) {
	for name, content := range fixtures(t, "testdata/refused/*.tif") {
		feature, _, _ := strings.Cut(strings.TrimSuffix(name, ".tif"), "_")
		if _, err := Inspect(bytes.NewReader(content)); err == nil || !strings.Contains(err.Error(), feature) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
