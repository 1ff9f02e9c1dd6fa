package photo

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
	"github.com/fovea-dag/fovea/schemas"
)

// files maps names to contents. Those under in/ are the images' folder, and labels.csv and points.csv go to their ports.
type files map[string]string

var blank = "P5 24 16 255\n" + strings.Repeat("\x00", 24*16)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func (f files) run(t *testing.T, with string) (*schemas.Table, error) {
	t.Helper()
	table, _, err := f.runWithWarnings(t, with)
	return table, err
}

func (f files) runWithWarnings(t *testing.T, with string) (*schemas.Table, []string, error) {
	t.Helper()
	dir := t.TempDir()
	ports := stagetest.Ports{"files": filepath.Join(dir, "in")}
	for name, content := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		if !strings.HasPrefix(name, "in/") {
			ports[strings.TrimSuffix(name, ".csv")] = path
		}
	}
	out, warnings, err := stagetest.RunWithWarnings(t.Context(), t, importKind, "{"+with+"}", ports)
	if err != nil {
		return nil, warnings, err
	}
	return stagetest.Load(t, out["images"]), warnings, nil
}

// text gives the columns other than the picture's, a line a row.
func text(table *schemas.Table) string {
	table = table.Without("image", "height", "width", "dtype")
	lines := []string{strings.Join(table.Names(), " ")}
	for row := range table.Len() {
		var cells []string
		for _, column := range table.Columns() {
			cells = append(cells, strings.ReplaceAll(column.Text(row), ".0", ""))
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return strings.Join(lines, "|")
}

func TestEveryFormatGivesThePicture(t *testing.T) {
	for _, grey := range []bool{false, true} {
		out, err := stagetest.Run(t.Context(), t, importKind, fmt.Sprintf("{grey: %v}", grey), stagetest.Ports{"files": "testdata/formats"})
		if err != nil {
			t.Fatal(err)
		}
		table := stagetest.Load(t, out["images"])
		ids, _ := schemas.Values[string](table, "id")
		images, _ := schemas.Decode[schemas.Image](table)
		if len(images) != 25 {
			t.Fatalf("only %v were read", ids)
		}
		for i, m := range images {
			var want []float64
			dtype, tolerance := "uint8", 0.5
			for p := range 24 * 16 {
				x, y := float64(p%24), float64(p/24)
				switch r, g, b := 5*x+8*y, 200-4*x, 60+3*y; {
				case strings.HasPrefix(ids[i], "deep"):
					want, dtype = append(want, 257*r+3), "uint16"
				case strings.HasPrefix(ids[i], "grey"):
					want = append(want, r)
				case grey:
					want = append(want, 0.299*r+0.587*g+0.114*b)
				default:
					want = append(want, r, g, b)
				}
			}
			if jpegs, _ := filepath.Glob("testdata/formats/" + ids[i] + ".[jJ]*"); len(jpegs) > 0 {
				tolerance = 2
				if m.Channels() == 3 {
					tolerance = 8 // colour is stored at half the resolution
				}
			}
			if m.Width != 24 || m.Dtype != dtype || !slices.EqualFunc(m.Samples(), want, func(a, b float64) bool {
				return math.Abs(a-b) <= tolerance+1e-9
			}) {
				t.Errorf("%s, grey %v: %dx%dx%d %s starting %v", ids[i], grey, m.Height, m.Width, m.Channels(), m.Dtype, m.Samples()[:6])
			}
		}
	}
}

func TestPhotoAndLandmarksTurnTogether(t *testing.T) {
	// Where the pixel at (3, 1) of the upright 24x16 picture is stored, for the orientations 2 to 8.
	for i, stored := range []string{"20 1", "20 14", "3 14", "1 3", "1 20", "14 20", "14 3"} {
		photo := read(t, fmt.Sprintf("testdata/formats/grey_turned%d.jpg", i+2))
		for with, point := range map[string]string{"marked_on: stored": stored, "": "3 1"} {
			table, err := files{"in/a.jpg": photo, "in/a.tem": "1\n" + point}.run(t, with)
			if err != nil || text(table) != "id landmarks|a [3,1]" {
				t.Errorf("orientation %d, %s: %v", i+2, with, err)
			}
		}
	}
}

func TestLabelsAndLandmarks(t *testing.T) {
	for name, c := range map[string]struct {
		files      files
		with, want string
	}{
		"clutter": {
			files{
				"in/b.PGM":        blank,
				"in/a.pgm":        blank,
				"in/._a.pgm":      "x",
				"in/.cache/c.png": "x",
				"in/Thumbs.db":    "x",
				"in/SOURCE.md":    "x",
				"in/info.csv":     "\"",
				"in/gone.tem":     "x",
			},
			"", "id landmarks|a []|b []"},
		"folders": {files{"in/dog/1.pgm": blank, "in/cat/1.pgm": blank}, "", "id label landmarks|cat/1 cat []|dog/1 dog []"},
		"named folders": {files{"in/test/cat/1.pgm": blank}, "folders: [split, animal]",
			"id split animal landmarks|test/cat/1 test cat []"},
		"labels by name": {files{"in/x/e\u0301.pgm": blank, "in/x/b.pgm": blank, "labels.csv": "file,label\nx\\b.PGM,2\né,1\nz,3\n"},
			"", "id label file landmarks|x/b 2 x\\b.PGM []|x/é 1 é []"},
		"labels by pattern": {
			files{"in/007_1.pgm": blank, "in/007_2.pgm": blank, "labels.csv": "\ufeffage;person\r\n30,5;007\r\n"},
			`pattern: '^(?<person>\d+)_'`, "id person age landmarks|007_1 007 30.5 []|007_2 007 30.5 []"},
		"ids whose zeros a spreadsheet dropped": {files{"in/007.pgm": blank, "labels.csv": "id,age\n7,30\n"},
			"", "id age landmarks|007 30 []"},
		"a key": {files{"in/1.pgm": blank, "in/2.pgm": blank, "labels.csv": "n,photo\n1,2\n2,1\n"},
			"key: photo", "id n photo landmarks|1 2 1 []|2 1 2 []"},
		"paths from pandas": {
			files{"in/0.pgm": blank, "in/1.pgm": blank, "labels.csv": ",file\n0,/data/photos/1.pgm\n1,/data/photos/0.pgm\n"},
			"", "id index file landmarks|0 1 /data/photos/0.pgm []|1 0 /data/photos/1.pgm []"},
		"paths of one class": {files{"in/cat/a.pgm": blank, "labels.csv": "id,age\nC:\\pets\\cat\\a.pgm,3\n"},
			"", "id label age landmarks|cat/a cat 3 []"},
		"row numbers, as key": {files{"in/0.pgm": blank, "labels.csv": ",age\n0,3\n"}, "key: index", "id index age landmarks|0 0 3 []"},
		"y first, as a remark": {
			files{
				"in/a.pgm": blank,
				"in/a.csv": "# y,x\n2,1\n",
				"in/b.pgm": blank,
				"in/b.csv": "# row col\n2 1\n",
				"in/c.pgm": blank,
				"in/c.csv": "# y is down, x across\n1,2\n",
			},
			"", "id landmarks|a [1,2]|b [1,2]|c [1,2]"},
		"y first, with more said": {
			files{
				"in/a.pgm": blank,
				"in/a.csv": "# Y (px), X (px)\n2,1\n",
				"in/b.pgm": blank,
				"in/b.csv": "# y0,x0\n2,1\n",
				"in/c.pgm": blank,
				"in/c.csv": "# y x\n# by hand\n2 1\n",
			},
			"", "id landmarks|a [1,2]|b [1,2]|c [1,2]"},
		"every landmark file": {
			files{
				"in/a.pgm": blank, "in/a.tem": "2\n1 2\n3.5\t4\n0\n", "in/b.pgm": blank,
				"in/B.PTS": "version: 1\nn_points: 2\n{\n2 3\n4.5 5\n}\n",
				"in/c.pgm": blank, "in/c.csv": "1,2\n3.5,4\n", "in/d.pgm": blank, "in/d.csv": "name;Y;X\neye;2;1\nnose;4;3,5\n",
				"in/e.pgm": blank, "in/e.csv": "x_0,x_1,y_0,y_1\n1,3.5,2,4\n",
			},
			"", "id landmarks|a [1,2,3.5,4]|b [1,2,3.5,4]|c [1,2,3.5,4]|d [1,2,3.5,4]|e [1,2,3.5,4]"},
		"origin":  {files{"in/a.pgm": blank, "in/a.pts": "n_points: 1\n{\n2 3\n}"}, "origin: 0.5", "id landmarks|a [1.5,2.5]"},
		"ignored": {files{"in/a.pgm": blank, "in/a.csv": "exposure\n3\n"}, "landmarks: none", "id landmarks|a []"},
		"long points": {files{"in/a.pgm": blank, "in/b.pgm": blank, "points.csv": "x,y,file\n5,6,b.pgm\n1,2,a.pgm\n7,8,b.pgm\n3,4,a.pgm\n"},
			"", "id landmarks|a [1,2,3,4]|b [5,6,7,8]"},
		"wide points": {files{"in/a.pgm": blank, "points.csv": "id,index,eye_x,eye_y,nose_x,nose_y\na,9,1,2,3,4\n"},
			"", "id landmarks|a [1,2,3,4]"},
	} {
		table, err := c.files.run(t, c.with)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if got := text(table); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	one, two, png := "1\n1 1\n", "2\n1 1\n2 2\n", read(t, "testdata/formats/colour_a.PNG")
	for _, c := range []struct {
		want, with string
		files      files
	}{
		{"none of the 1 files is an image", "", files{"in/a.heic": "x"}},
		{"a.jpg: whatever its name says", "", files{"in/a.jpg": "<html>"}},
		{"a.png: it is empty", "", files{"in/a.png": ""}},
		{"a.pgm: this pgm file is cut short", "", files{"in/a.pgm": blank[:99]}},
		{"a.png: ", "", files{"in/a.png": png[:len(png)-30]}},
		{"a.pgm: it is 900000 pixels wide and 900000 high, more than max_pixels", "", files{"in/a.pgm": "P5 900000 900000 255\n"}},
		{"more than max_pixels (383)", "max_pixels: 383", files{"in/a.png": png}},
		{"several pages", "", files{"in/a.tif": read(t, "testdata/pages.tif")}},
		{"a.tif: it is a TIFF with floating-point samples", "", files{"in/a.tif": read(t, "testdata/float.tif")}},
		{`both have the id "a"`, "", files{"in/a.pgm": blank, "in/a.png": png}},
		{"b.pgm; put a .tem", "", files{"in/a.pgm": blank, "in/a.tem": one, "in/b.pgm": blank}},
		{"a.pgm; put a .tem", "landmarks: required", files{"in/a.pgm": blank}},
		{"a.tem has 1", "", files{
			"in/a.pgm": blank,
			"in/a.tem": one,
			"in/b.pgm": blank,
			"in/b.tem": two,
			"in/c.pgm": blank,
			"in/c.tem": two,
		}},
		{"68 landmarks are expected", "landmark_count: 68", files{"in/a.pgm": blank, "in/a.tem": one}},
		{"a.tem: line 3: expected x and y of point 2 of 2", "", files{"in/a.pgm": blank, "in/a.tem": "2\n1 1\n0\n"}},
		{"landmarks in both", "", files{"in/a.pgm": blank, "in/a.tem": one, "in/a.csv": "1,1"}},
		{"was it resized", "", files{"in/a.pgm": blank, "in/a.tem": "1\n500 500\n"}},
		{`a.csv: row 2: y is "", and a number is needed`, "", files{"in/a.pgm": blank, "in/a.csv": "x,y\n1,2\n3,\n"}},
		{"a.csv: landmarks need the columns x and y", "", files{"in/a.pgm": blank, "in/a.csv": "index,v\n1,2\n"}},
		{"has no row for", "", files{"in/a.pgm": blank, "labels.csv": "id,age\nb,1\n"}},
		{`the column "id" has no row for`, "", files{"in/a.pgm": blank, "in/b.pgm": blank, "labels.csv": "age,id\n1,b\n"}},
		{"set key to one", "", files{"in/1.pgm": blank, "in/2.pgm": blank, "labels.csv": "n,photo\n1,2\n2,1\n"}},
		{"set key to one", "", files{
			"in/1.pgm":   blank,
			"in/2.pgm":   blank,
			"in/3.pgm":   blank,
			"labels.csv": "n,file\n1,2.pgm\n2,1.pgm\n3,3.pmg\n",
		}},
		{"set key to one", "", files{"in/0.pgm": blank, "in/1.pgm": blank, "labels.csv": ",label\n0,1\n1,0\n"}},
		{`"x" and "x0" seem to be of different things`, "", files{"in/a.pgm": blank, "in/a.csv": "x,y,w,h,x0,y0\n1,2,3,4,5,6\n"}},
		{"row numbers, set key", "", files{"in/0.pgm": blank, "in/1.pgm": blank, "labels.csv": ",file\n0,one\n1,nought\n"}},
		{"no row for any image", "", files{"in/cat/a.pgm": blank, "labels.csv": "file\npets/dog/a.pgm\n"}},
		{`"x_0" and "X_0" seem to be of different things`, "", files{"in/a.pgm": blank, "in/a.csv": "x_0,y_0,X_0,Y_0\n1,2,3,4\n"}},
		{`"gaze_x" and "x_0" seem to be of different things`, "", files{"in/a.pgm": blank, "in/a.csv": "gaze_x,gaze_y,x_0,y_0\n1,2,3,4\n"}},
		{"rows 1 and 2 are both for", "", files{"in/a.pgm": blank, "labels.csv": "id,age\na,1\na,2\n"}},
		{"rows 1 and 2 are both for", "", files{"in/a.pgm": blank, "labels.csv": "id,age\na,1\na.pgm,2\n"}},
		{"write it with its folder", "", files{"in/x/a.pgm": blank, "in/y/a.pgm": blank, "labels.csv": "id,age\na,1\n"}},
		{`a column "height" of their own`, "", files{"in/a.pgm": blank, "labels.csv": "id,height\na,180\n"}},
		{`no folder for the column "b"`, "folders: [a, b]", files{"in/x/a.pgm": blank}},
		{"is not found in its id", `pattern: '(?<n>\d)'`, files{"in/a.pgm": blank}},
		{`two columns "width"`, "folders: width", files{"in/a.pgm": blank}},
	} {
		if _, err := c.files.run(t, c.with); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestLabelsStayWithTheirImagesAcrossBatches(t *testing.T) {
	many := files{}
	for i := range 1100 {
		many[fmt.Sprintf("in/%04d.pgm", i)] = fmt.Sprintf("P2 1 1 65535 %d", i)
	}
	table, err := many.run(t, "")
	if err != nil {
		t.Fatal(err)
	}
	ids, _ := schemas.Values[string](table, "id")
	images, _ := schemas.Decode[schemas.Image](table)
	for i := range len(many) {
		if ids[i] != fmt.Sprintf("%04d", i) || images[i].Samples()[0] != float64(i) {
			t.Fatalf("row %d is %s, with the pixel %v", i, ids[i], images[i].Samples())
		}
	}
}

func TestRealPhotographs(t *testing.T) {
	london := testenv.Data(t, "london")
	firstFew := files{"labels.csv": read(t, filepath.Join(london, "london_info.csv"))}
	for _, name := range []string{"002_03.jpg", "002_03.tem", "001_03.jpg", "001_03.tem", "SOURCE.md", "london_info.csv"} {
		firstFew["in/"+name] = read(t, filepath.Join(london, name))
	}
	table, err := firstFew.run(t, `landmark_count: 189, pattern: '^(?<face_id>\d+)'`)
	if err != nil {
		t.Fatal(err)
	}
	rows, _ := schemas.Decode[schemas.LandmarkedImage](table)
	got := text(table)
	if !strings.Contains(got, "|001_03 001 24 female white [565,632,778,624,") ||
		len(rows) != 2 || rows[0].Width != 1350 || rows[0].Channels() != 3 {
		t.Errorf("got %.200s", got)
	}
}
