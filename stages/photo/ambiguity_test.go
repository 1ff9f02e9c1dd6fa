package photo

import (
	"strings"
	"testing"
)

// images adds blank pictures below in/.
func (f files) images(names ...string) files {
	for _, name := range names {
		f["in/"+name+".pgm"] = blank
	}
	return f
}

// An outcome is the table as [text] gives it and a part of the one warning, or else a part of the error.
type outcome struct {
	files                       files
	with, table, warning, fault string
}

func check(t *testing.T, cases map[string]outcome) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			table, warnings, err := c.files.runWithWarnings(t, c.with)
			if err != nil || c.fault != "" {
				if err == nil || c.fault == "" || !strings.Contains(err.Error(), c.fault) {
					t.Fatalf("got the error %v, want %q", err, c.fault)
				}
				return
			}
			if got := text(table); got != c.table {
				t.Errorf("got %s, want %s", got, c.table)
			}
			if len(warnings) != min(len(c.warning), 1) || !strings.Contains(strings.Join(warnings, ""), c.warning) {
				t.Errorf("got the warnings %q, want %q", warnings, c.warning)
			}
		})
	}
}

func TestRowsGoByTheLongestPath(t *testing.T) {
	check(t, map[string]outcome{
		"the end of a path": {
			files: files{"labels.csv": "id,age\n1,9\ncat/1,3\ndog/1,4\n"}.images("x/cat/1", "x/dog/1"),
			with:  "folders: []", table: "id age landmarks|x/cat/1 3 []|x/dog/1 4 []"},
		"one start for all": {
			files: files{"labels.csv": "id,age\nin/1,3\nin/in/1,4\n"}.images("1", "in/1"),
			with:  "folders: []", table: "id age landmarks|1 3 []|in/1 4 []"},
		"another start for each": {files: files{"labels.csv": "id,age\ncat/1,3\ncat/2,4\n"}.images("cat/1", "2"), fault: "has no row for"},
		"both splits": {
			files: files{"labels.csv": "file,age\nin/1.pgm,3\ntest/1.pgm,4\n"}.images("1"), fault: `paths like "in/1.pgm"`},
		"the other split": {
			files: files{"labels.csv": "id,age\ntest/1,3\n"}.images("1"),
			table: "id age landmarks|1 3 []", warning: "name the folder test/"},
		"the other split, further up": {
			files: files{"labels.csv": "id,age\ntest/in/1,3\n"}.images("1"), table: "id age landmarks|1 3 []", warning: "test/in/"},
		"points of the other split": {
			files: files{"points.csv": "id,x,y\ntest/1,3,4\n"}.images("1"),
			table: "id landmarks|1 [3,4]", warning: "input points: the rows"},
	})
}

func TestLabelsFromFolders(t *testing.T) {
	sheet := func(rows string) files { return files{"labels.csv": "id,label\n" + rows} }
	check(t, map[string]outcome{
		"contradicted": {
			files: sheet("1,cat\n2,cat\n").images("cat/1", "dog/2"),
			table: "id label landmarks|cat/1 cat []|dog/2 cat []", warning: `dog/2.pgm is "cat";`},
		"overruled":  {files: sheet("2,cat\n").images("dog/2"), with: "folders: []", table: "id label landmarks|dog/2 cat []"},
		"confirmed":  {files: sheet("1,Cat\n").images("train/cat/1"), table: "id label landmarks|train/cat/1 Cat []"},
		"as numbers": {files: sheet("a,7\n").images("007/a"), table: "id label landmarks|007/a 7 []"},
		"at two depths": {
			files: files{}.images("cat/1", "cat/small/1"),
			table: "id label landmarks|cat/1 cat []|cat/small/1 cat/small []", warning: "different depths"},
		"at the level named": {
			files: files{}.images("cat/1", "cat/small/1"), with: "folders: [label]",
			table: "id label landmarks|cat/1 cat []|cat/small/1 cat []"},
		"replaced by a pattern": {
			files: files{}.images("a", "x/b"), with: "pattern: '(?<label>.)$'", table: "id label landmarks|a a []|x/b b []"},
		"litter": {files: files{}.images("cat/1", "cat/@eaDir/1.pgm/thumb", "#recycle/cat/2"), table: "id label landmarks|cat/1 cat []"},
	})
}

func TestAccents(t *testing.T) {
	check(t, map[string]outcome{
		"a pattern and a landmark file": {
			files: files{"in/\u00e9_1.tem": "1\n3 4"}.images("e\u0301_1"),
			with:  "pattern: '(?<who>e\u0301)_'", table: "id who landmarks|\u00e9_1 \u00e9 [3,4]"},
		"the order of rows": {files: files{}.images("e\u0301", "f"), table: "id landmarks|f []|\u00e9 []"},
	})
}

func TestNamedPoints(t *testing.T) {
	long := func(header, rows string) files {
		return files{"points.csv": "id," + header + ",x,y\n" + strings.ReplaceAll(rows, " ", "\n")}.images("a", "b")
	}
	sidecars := func(a, b string) files { return files{"in/a.csv": a, "in/b.csv": b}.images("a", "b") }
	const swapped = "a,nose,1,2 a,tail,3,4 b,Tail,7,8 b,nose,5,6"
	const ordered, asGiven = "id landmarks|a [1,2,3,4]|b [5,6,7,8]", "id landmarks|a [1,2,3,4]|b [7,8,5,6]"
	check(t, map[string]outcome{
		"names":             {files: long("point", swapped), table: ordered},
		"numbers":           {files: long("landmark_id", "a,10,3,4 a,9,1,2 b,9,5,6 b,10,7,8"), table: ordered},
		"as they come":      {files: long("point", swapped), with: "point_key: none", table: asGiven},
		"an unusual header": {files: long("Punkt", swapped), fault: "set point_key"},
		"and point_key":     {files: long("Punkt", swapped), with: "point_key: Punkt", table: ordered},
		"no such column":    {files: long("Punkt", swapped), with: "point_key: point", fault: "no such column"},
		"another name": {files: long("point", "a,nose,1,2 a,tail,3,4 b,ear,7,8 b,nose,5,6"),
			fault: `b.pgm: it lacks the point "tail"`},
		"a name twice": {files: long("point", "a,nose,1,2 a,tail,3,4 b,nose,7,8 b,nose,5,6"),
			fault: `b.pgm: it lacks the point "tail"`},
		"twice in the first": {files: long("point", "a,nose,1,2 a,nose,3,4 b,tail,7,8 b,nose,5,6"), fault: `lacks the point`},
		"twice, among swaps": {files: long("point", swapped+" c,nose,3,3 c,nose,2,2").images("c"), fault: "c.pgm: it lacks"},
		"serial numbers":     {files: long("point_id", "a,1,1,2 a,2,3,4 b,4,7,8 b,3,5,6"), table: asGiven},
		"groups of points": {
			files: long("part", "a,eye,1,1 a,eye,2,2 a,lip,3,3 b,lip,6,6 b,eye,4,4 b,eye,5,5"),
			table: "id landmarks|a [1,1,2,2,3,3]|b [4,4,5,5,6,6]"},
		"a rank beside names": {files: long("name,rank", "a,nose,1,1,2 a,tail,2,3,4 b,nose,2,5,6 b,tail,1,7,8"), table: ordered},
		"a class":             {files: long("label", "a,cat,1,2 a,cat,3,4 b,dog,7,8 b,dog,5,6"), table: asGiven},
		"a score":             {files: long("score", "a,90,1,2 a,80,3,4 b,70,7,8 b,90,5,6"), table: asGiven},
		"rows of files":       {files: sidecars("name,x,y\nnose,1,2\ntail,3,4\n", "Name,x,y\ntail,7,8\nnose,5,6\n"), table: ordered},
		"columns of files": {files: sidecars("nose_x,nose_y,tail_x,tail_y\n1,2,3,4\n", "tail_x,tail_y,nose_x,nose_y\n7,8,5,6\n"),
			table: ordered},
		"files of each form": {files: sidecars("name,x,y\nnose,1,2\ntail,3,4\n", "tail_x,tail_y,nose_x,nose_y\n7,8,5,6\n"), table: ordered},
		"the order of most": {
			files: long("point", swapped+" c,tail,3,3 c,nose,2,2").images("c"), table: "id landmarks|a [3,4,1,2]|b [7,8,5,6]|c [3,3,2,2]"},
	})
}

func TestLandmarkUnits(t *testing.T) {
	csv := func(text string) files { return files{"in/a.csv": text}.images("a") }
	turned := files{"in/a.jpg": read(t, "testdata/formats/grey_turned6.jpg"), "in/a.csv": "0.25,0.5\n"}
	check(t, map[string]outcome{
		"unstated":       {files: csv("0.25,0.5\n1.02,-0.1\n"), fault: "look like fractions"},
		"in a .pts file": {files: files{"in/a.pts": "n_points: 1\n{\n0.2 0.3\n}"}.images("a"), fault: "a.pts: the landmarks all lie"},
		"in one file":    {files: files{"in/a.csv": "5,6\n", "in/b.csv": "0.5,0.5\n"}.images("a", "b"), fault: "b.csv: the landmarks"},
		"placeholders":   {files: csv("-1,-1\n0,0\n"), table: "id landmarks|a [-1,-1,0,0]"},
		"pixels":         {files: csv("0.25,0.5\n"), with: "landmark_units: pixels", table: "id landmarks|a [0.25,0.5]"},
		"fractions":      {files: csv("0.25,0.5\n1,1\n"), with: "landmark_units: fractions", table: "id landmarks|a [5.5,7.5,23.5,15.5]"},
		"from a centre":  {files: csv("0.25,0.5\n"), with: "landmark_units: fractions, origin: 0", table: "id landmarks|a [6,8]"},
		"percent":        {files: csv("25,50\n"), with: "landmark_units: percent", table: "id landmarks|a [5.5,7.5]"},
		"as stored":      {files: turned, with: "landmark_units: fractions, marked_on: stored", table: "id landmarks|a [11.5,3.5]"},
		"misstated":      {files: csv("5,6\n"), with: "landmark_units: fractions", fault: "check landmark_units"},
	})
}
