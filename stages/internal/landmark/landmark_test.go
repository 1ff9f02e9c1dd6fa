package landmark

import (
	"io"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/fovea-dag/fovea/internal/num"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := []float64{1.5, 2, -3, 40.25}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("2\r\n1.5\t2\r\n-3\t40.25\r\n")
	for _, text := range []string{
		"2\n1.5\t2\n-3\t40.25\n1\n0\n2\n0 1\n", "\ufeff2\r\n1.5 2\r\n\r\n  -3   4.025e1  ", "2\r1.5 2\r-3 40.25\r", utf16,
		"2;\n1,5;2\n;\n-3;40,25\n", "2,\n1.5,2\n-3, 40.25\n", "2\n1,5 2\n-3\t40,25\n", "# two\n\"2\"\n\"1,5\",\"2\"\n\"-3\",\"40,25\"\n",
	} {
		if got, err := Tem(strings.NewReader(text)); !slices.Equal(got, want) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
	for _, text := range []string{
		"version: 1\nn_points:  2\n{\n1.5 2\n-3 40.25\n}",
		"\ufeffN_POINTS : 2\r\nimage_size_x: 9\r\n{\r\n1,5 2\r\n-3 40,25\r\n}\r\n\r\n",
	} {
		if got, err := Pts(strings.NewReader(text)); !slices.Equal(got, want) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}

func TestFaultsGiveTheirLine(t *testing.T) {
	for _, c := range []struct {
		read       func(io.Reader) ([]float64, error)
		text, want string
	}{
		{Tem, "\n \n", "it is empty"},
		{Tem, "1 2\n3 4\n", "line 1: expected the number of points"},
		{Tem, "999999999999\n1 2\n", "ends after 1 of the 999999999999"},
		{Tem, "1\n1 2\n\n3 4\n", "line 4: there are more points than the 1"},
		{Tem, "1\r\n\r\nNaN 2\r\n", "line 3: expected x and y"},
		{Tem, "2\r1 2\r1 2 3\r", "line 3: expected x and y"},
		{Tem, "1\n1,5,2,5\n", "line 2: expected x and y"},
		{Tem, "1\n1_0 0x1p2\n", "line 2: expected x and y"},
		{Tem, "2\n1.5 2\n1,234 2\n", "line 3: a comma"},
		{Tem, strings.Repeat("x", 2<<20), "not a list of points"},
		{Pts, "n_points: 2\n{\n1 2\n}\n", "line 4: expected x and y of point 2"},
		{Pts, "n_points: 1\n{\n1 2", "cut short"},
		{Bare, "#N/A,2\n3,4\n", "line 1: expected x and y"},
		{Bare, "0,1\n3.5,4\n", "the header that pandas writes"},
		{Pts, "1 2\n", "n_points: N"},
	} {
		if _, err := c.read(strings.NewReader(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func FuzzReaders(f *testing.F) {
	f.Add("2\n1.5\t2\n-3;4,5\n0\n")
	f.Add("n_points: 1\n{\n1 2\n}\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, read := range []func(io.Reader) ([]float64, error){Tem, Pts, Bare} {
			if xy, err := read(strings.NewReader(text)); err == nil && (len(xy) == 0 || len(xy)%2 != 0 || !num.Finite(xy)) {
				t.Errorf("got %v", xy)
			}
		}
	})
}
