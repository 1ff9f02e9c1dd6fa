package similar

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/internal/testenv"
)

const usual = 0.08

func TestTheIndexMissesNothing(t *testing.T) {
	random, thumbnails := rand.New(rand.NewPCG(1, 1)), make([]Thumbnail, 600)
	for i := range thumbnails {
		thumbnails[i] = thumbnails[random.IntN(i+1)]
		var shifts key
		for cell := range shifts {
			shifts[cell] = int32(random.IntN(3 + 40*(i%7/6)))
		}
		for k := range side * side {
			thumbnails[i][k] += byte(shifts[cellOf(k)])
		}
	}
	index, pairs := NewIndex(thumbnails), 0
	for i := range thumbnails {
		var got, want []int
		index.Near(i, usual, func(int) bool { return true }, func(row int, _ float64) { got = append(got, row) })
		for j := range thumbnails {
			if Distance(&thumbnails[i], &thumbnails[j]) <= usual {
				want = append(want, j)
			}
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Fatalf("near %d are %v, not %v", i, want, got)
		}
		pairs += len(want) - 1
	}
	if pairs < len(thumbnails) {
		t.Errorf("only %d pairs are near", pairs)
	}
}

func TestCopiesAreNearAndPeoplePosedAlikeAreNot(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Data(t, "london"), "*.jpg"))
	var people []Thumbnail
	for _, path := range paths {
		file, _ := os.ReadFile(path)
		photo, err := raster.Read(file, raster.Options{})
		if err != nil {
			t.Fatal(err)
		}
		half := raster.Options{Frame: raster.Frame{Height: photo.Height / 2, Width: photo.Width / 2, Filter: "bicubic"}}
		file, _ = photo.Adjust(half).JPEG(60)
		small, _ := raster.Read(file, raster.Options{})
		person := Of(photo.Image)
		if d := Distance(&person, new(Of(small.Image))); d > usual {
			t.Errorf("%s is %.3f from its copy", path, d)
		}
		for i := range people {
			if d := Distance(&person, &people[i]); d <= usual {
				t.Errorf("%s is %.3f from %s", path, d, paths[i])
			}
		}
		people = append(people, person)
	}
	if len(people) < 100 {
		t.Errorf("there are only %d people", len(people))
	}
}

func TestDarkDeepImagesAreToldApart(t *testing.T) {
	a := raster.Image{Bytes: make([]byte, 2*32*32), Height: 32, Width: 32, Channels: 1, Depth: 2}
	b := a
	b.Bytes = slices.Clone(a.Bytes)
	a.Bytes[2*(5*32+5)], b.Bytes[2*(20*32+20)] = 200, 200
	if d := Distance(new(Of(a)), new(Of(b))); d <= usual {
		t.Errorf("they are %.3f apart", d)
	}
}
