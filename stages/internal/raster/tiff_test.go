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
		want, err := Decode(bytes.NewReader(pictures[strings.TrimSuffix(name, "tif")+"png"]), false)
		if err != nil {
			t.Fatal(err)
		}
		if header, err := Inspect(bytes.NewReader(content)); err != nil || header != (Header{want.Height, want.Width, upright}) {
			t.Errorf("%s: the header is %v, %v", name, header, err)
		}
		if got, err := Decode(bytes.NewReader(content), false); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: the pixels differ, %v", name, err)
		}
	}
}

func TestACutTIFFIsRefusedOrWhole(t *testing.T) {
	for name, content := range fixtures(t, "testdata/read/*.tif") {
		want, _ := Decode(bytes.NewReader(content), false)
		for size := range content {
			if got, err := Decode(bytes.NewReader(content[:size]), false); err == nil && !reflect.DeepEqual(got, want) {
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
