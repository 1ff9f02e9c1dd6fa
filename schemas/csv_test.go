package schemas

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func loadText(t testing.TB, name, content string, options TextOptions) (*Table, error) {
	return load(Source{Path: saveBytes(t, "object", []byte(content)), Name: name, Text: options})
}

const cleanCSV = "id,name,mass,seen\n007,Zoë,1.5,2024-01-31\n8,Li,1234.25,2024-02-01\n"

func TestCSVAsPeopleSaveIt(t *testing.T) {
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	must(zipper.Write([]byte(cleanCSV)))
	zipper.Close()
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanCSV) }
	dates := func(a, b string) string { return replace("2024-01-31", a, "2024-02-01", b) }
	for _, content := range []string{
		cleanCSV, zipped.String(), "\ufeff" + cleanCSV, strings.TrimSpace(cleanCSV),
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(replace(",", "\t"))),
		replace("\n", "\r\n"), replace("\n", "\r"), replace("\n", "\n\n"), replace("\n", "\r\r\n"), replace("\n", ",,\n"),
		replace(",", "\t"), replace(",", "|"), replace(",", ";"), replace(",", ", "), replace("\n", "\n,,,\n"),
		replace(",", ";", ".", ","), replace(",", ";", "1234.", "1.234,", ".", ","), replace(",", ";", "1234.", "1\u202f234,", ".", ","),
		replace("1234.25", `"1,234.25"`), replace("1.5", `"1,5"`, "1234.25", `"1234,25"`),
		"sep=;\n" + replace(",", ";"), "Samples\n" + cleanCSV, "Samples,,,\n,,,\n" + cleanCSV, "Samples, \"spring\n\n" + cleanCSV,
		"Exported by:,Li\nOn:,2024-03-01\n\n" + cleanCSV, "# a, b, c, d, e\n" + cleanCSV, "Samples, spring\n" + replace(",", ";", ".", ","),
		"," + strings.TrimSuffix(replace("\n", "\n,"), ","),
		dates("31.01.2024", "01.02.2024"), dates("1/31/2024", "2/1/2024"), dates("31/01/2024", "01/02/2024"), dates("1/31/24", "2/1/24"),
		dates("2024/01/31", "2024/02/01"), dates("31-Jan-24", "1-FEB-24"), dates(`"January 31, 2024"`, `"Feb 1, 2024"`),
	} {
		got, err := loadText(t, "Samples.CSV", content, TextOptions{})
		expect(t, content, "id:string name:string mass:float64 seen:date | 007 Zoë 1.5 2024-01-31 | 8 Li 1234.25 2024-02-01", got, err)
	}
}

func TestCSVTypesAndFaults(t *testing.T) {
	for content, want := range map[string]string{
		"a,b\n":                                    "a:null b:null",
		"a,b,c\n1,1,1\n2,2.5,x\n":                  "a:int64 b:float64 c:string | 1 1 1 | 2 2.5 x",
		"a,b,c\nNA,NA,\n1,FR,\n":                   "a:int64 b:string c:null | _ NA _ | 1 FR _",
		"a,b\nTRUE,nan\nfalse,-inf\n":              "a:bool b:float64 | true NaN | false -Inf",
		"a,b,c\n0x10,1_000,1.2.3\n":                "a:string b:string c:string | 0x10 1_000 1.2.3",
		"a,b\n99999999999999999999,−2e-3\n":        "a:string b:float64 | 99999999999999999999 -0.002",
		"a,b\n192.168.100.200,9007199254740993\n":  "a:string b:int64 | 192.168.100.200 9007199254740993",
		"a,b\n\"[1, 2.5]\",[x]\n[],[y]\n":          "a:list<float64> b:string | [1.0,2.5] [x] | [] [y]",
		"a,b\n\"x\ny\", z \n":                      "a:string b:string | x\ny  z ",
		",a\n0,5\n":                                "index:int64 a:int64 | 0 5",
		"0,1\n5,6\n":                               "0:int64 1:int64 | 5 6",
		"land,2020,2021\nfr,1,2\n":                 "land:string 2020:int64 2021:int64 | fr 1 2",
		"x\n1,5\n2,25\n":                           "x:float64 | 1.5 | 2.25",
		"x\n1\n\"\"\n\n2\n":                        "x:int64 | 1 | _ | 2",
		"x\na;b\nc\nd\n":                           "x:string | a;b | c | d",
		"a;b\n1,234;x\n":                           "a:float64 b:string | 1.234 x",
		"a;b\n1.234;0,5\n":                         "a:int64 b:float64 | 1234 0.5",
		"a;b\n1.234;0.5\n":                         "a:float64 b:float64 | 1.234 0.5",
		"a,b\n\"1,234\",0.5\n":                     "a:int64 b:float64 | 1234 0.5",
		"a,b\n01/02/2024,13/02/2024\n":             "a:date b:date | 2024-02-01 2024-02-13",
		"a\n2024-01-02 03:04:05.5\n2024-01-03\n":   "a:timestamp[us] | 2024-01-02T03:04:05.5 | 2024-01-03T00:00:00",
		"a\n2024-01-02T03:04:05.000000001+02:00\n": "a:timestamp[ns, tz=UTC] | 2024-01-02T01:04:05.000000001Z",
		"a\n1/13/1500 3:04 pm\n":                   "a:timestamp[us] | 1500-01-13T15:04:00",

		"": "error: the file is empty",
		"a,b\n1,Zo\xeb\n": "error: line 2 is not UTF-8 text; " +
			"save the file as UTF-8, or read it with table.import and set encoding",
		"a\x00,\x00b\x00":                   "error: set encoding",
		"a;b\n1.234;x\n":                    `error: line 2: in column "a", "1.234" could be a fraction`,
		"a,b\n\"1,234\",x\n":                "error: set decimal",
		"a,b\n1.234,\"0,5\"\n":              "error: set decimal",
		"a;b\n1,5;x\n2.5;y\n":               `error: line 3: column "a" holds "2.5", whose decimal mark`,
		"a\n01/02/2024\n":                   "error: set date_order",
		"a,b\n1,2\n3\n4,5\n":                "error: line 3 has 1 cells",
		"a,b,c\n1,2\n3,4\n5,6\n":            "error: line 2 has 2 cells",
		"a,b\n1,2,5\n3,4,5\n":               "error: line 2 has 3 cells",
		"a,b\n1,\"x\n2,y\n":                 "error: line 2 has a quotation mark",
		"a,a\n1,2\n":                        `error: two columns "a"`,
		"a,,c\n1,2,3\n":                     "error: in column 2, which has no name",
		"1.5,2\n3,4\n":                      "error: line 1 holds numbers where a header should be",
		"a,b\n1,2\na,b\n":                   "error: line 3 repeats the header",
		"Run 3, May\n\na,b\n1,2\n":          "error: the header could be line 1 or line 3",
		"Title,,\nland,2020,2021\nfr,1,2\n": "error: header_line",
		"a,b\nx,1\ny,2\nTotal,3\n":          "error: line 4 is a total",
		"a,b\nx,1\ny,2\nTotal,4\n":          "a:string b:int64 | x 1 | y 2 | Total 4",
		"a,b\n,kg\nx,1\ny,2\n":              "error: line 2 has text where the rows below have numbers",
		"a,b\n099,x\n100,y\n101,z\n":        "a:string b:string | 099 x | 100 y | 101 z",
		"a;b\nx;09,5\ny;1\nz;2\n":           "a:string b:string | x 09,5 | y 1 | z 2",
		"a,b\n099,none\n100,1\n101,2\n":     "a:string b:string | 099 none | 100 1 | 101 2",
		"a\n99999999999999999999\n1\n2\n":   "a:string | 99999999999999999999 | 1 | 2",
		"id,01,07\nx,1,2\n":                 "id:string 01:int64 07:int64 | x 1 2",
		"Counts\nid,01,07\nx,1,2\n":         "id:string 01:int64 07:int64 | x 1 2",
		"#id,b\nx,y\nz,w\n":                 "#id:string b:string | x y | z w",
		"# by foo, v2\nf,l\na,x\nb,y\n":     "error: the header could be line 1 or line 2",
		"# by foo, v2\nf1,l\na,x\nb,y\n":    "error: the header could be line 1 or line 2",
		"# f, l\na.png,x\nb.png,y\n":        "# f:string l:string | a.png x | b.png y",
		"# f, l\ns01,x\ns02,y\n":            "# f:string l:string | s01 x | s02 y",
		"Study;Faces\n;\nf;l\na;x\nb;y\n":   "error: the header could be line 1 or line 3",
		"Photos, May\nf,l\na,x\nb,y\n":      "error: the header could be line 1 or line 2",
		"f,l\n\na.png,x\nb.png,y\n":         "f:string l:string | a.png x | b.png y",
		"f, l\na,x\nb,x\n":                  "f:string l:string | a x | b x",
		"# id,b\nx,y\n":                     "# id:string b:string | x y",
		"id,400,410,420\nx,1,2,3\n":         "id:string 400:int64 410:int64 420:int64 | x 1 2 3",
		"a.png,0\nb.png,2\n":                "error: line 1 holds numbers where a header should be",
		"name\nLi, Wei\nDoe, Jo\n":          "error: line 2 has 2 cells",
		"PK\x03\x04":                        "error: save the sheet as CSV",
	} {
		got, err := loadText(t, "t.csv", content, TextOptions{})
		expect(t, content, want, got, err)
	}
}

func TestSpacesBetweenCells(t *testing.T) {
	const floats, ambiguous = "x:float64 y:float64 | 1 2 | 3 4", "error: set separator to space"
	for content, want := range map[string]string{
		"x y\n1.0 2.0\n3.0 4.0\n":                          floats,
		"    x    y \r\n  1.0  2.0\r\n  3.0  4.0 \r\n":     floats,
		"# run 3\n# x y\n1.0e+00 2.0e+00\n3.0e+00 4.0e+00": floats,
		"Results\nx y\n1.0 2.0\n3.0 4.0\n":                 floats,
		"x y\n1 200\n3 4\n5 NA\n":                          "x:int64 y:int64 | 1 200 | 3 4 | 5 _",
		"1.0 2.0\n3.0 4.0":                                 "error: line 1 holds numbers where a header should be",
		"0.0 1.0\n3.0 4.0":                                 "error: line 1 holds numbers where a header should be",
		"# by hand today\n1.0 2.0\n3.0 4.0":                "error: line 2 holds numbers where a header should be",
		"x y\n1 2\n3\n4 5\n":                               "error: line 3 has 1 cells",
		"x y\n1 200\n3 400\n":                              ambiguous,
		"x y\n1 100 200\n2 300 400\n":                      ambiguous,
		"name score\nann 1.5\nbo 2\n":                      ambiguous,
		"a.png 0\nb.png 1\n":                               ambiguous,
		"\"x y\"\n1 200\n3 400\n":                          "x y:int64 | 1200 | 3400",
		"\"a\" \"b\"\n\"1\" 1.5 \"x y\"\n":                 "index:int64 a:float64 b:string | 1 1.5 x y",
		"sales\n1 200\n3 400\n":                            "sales:int64 | 1200 | 3400",
		"name\nSample 1\nSample 2\n":                       "name:string | Sample 1 | Sample 2",
		"full name\nLi Wei\nJo Doe\n":                      "full name:string | Li Wei | Jo Doe",
		"date of birth\n31 Jan 2024\n":                     "date of birth:date | 2024-01-31",
	} {
		got, err := loadText(t, "t.txt", content, TextOptions{})
		expect(t, content, want, got, err)
	}
}

func TestLabelsThatLookLikeNumbers(t *testing.T) {
	const outline = "1.1 1.2 1.3 1.4 1.5 1.6 1.7 1.8 1.9 1.10"
	for column, want := range map[string]string{
		"w 1E1 2E3 NA 12E08": "string", "id 1.1 1.10": "string", "SampleID 1.10 2 1.1": "string",
		"plot_id 1e3 1000": "string", "x " + outline: "string",
		"w 1e1 2e3": "float64", "w 1E+1 2E-3": "float64", "w 1.0E3": "float64", "w 1E3 500": "float64", "w 1E99": "float64",
		"mass 1.5 1.50": "float64", "acid 1.1 1.10": "float64", "id 1.1 1.2 1.1": "float64",
		"id 1 1.0": "float64", "x 1.05 " + outline: "float64",
		"id 9007199254740992 9007199254740993": "int64",
	} {
		cells := strings.Fields(column)
		table := must(loadText(t, "t.csv", strings.Join(cells, "\n"), TextOptions{}))
		for _, got := range []Column{table.columns[0], must(ParseColumn(cells[0], cells[1:], ""))} {
			if got.Type() != want || want == "string" && got.Text(0) != cells[1] {
				t.Errorf("%s: got %s starting with %s, want %s", column, got.Type(), got.Text(0), want)
			}
		}
	}
}

func TestAContractTypesCSV(t *testing.T) {
	contract := &Contract{Fields: []Field{{Name: "id", Type: "string"}, {Name: "x", Type: "float64"}, {Name: "ok", Type: "bool"}}}
	for content, want := range map[string]string{
		"id,x,ok,n\n1,1,1,1\n1.10,2,0,2\n": "id:string x:float64 ok:bool n:int64 | 1 1 true 1 | 1.10 2 false 2",
		"id,x\n01/02/2024,1E3\n":           "id:string x:float64 | 01/02/2024 1000",
		"id,x\n1,2\n2,#DIV/0!\n":           `error: line 3: column "x" holds "#DIV/0!", and float64 is needed`,
	} {
		got, err := load(Source{Path: saveBytes(t, "t.csv", []byte(content)), Contract: contract})
		expect(t, content, want, got, err)
	}
}

func TestAsTextGivesDecimalCommasAPoint(t *testing.T) {
	for content, want := range map[string]string{
		"a;b\n007;1,50\n1.10;-1.234,5\nx, y;auto\n1,;2,5E-03\n": "a:string b:string | 007 1.50 | 1.10 -1234.5 | x, y auto | 1, 2.5E-03",
		"a;b\n0,1;0,1\n0,1,2;2\n":                               "a:string b:string | 0,1 0.1 | 0,1,2 2",
		"a;b\nx;1,5\ny;2\nTotal;3,5\n":                          "error: line 4 is a total",
		"a;b\nx;1,5\ny;2.5\n":                                   "a:string b:string | x 1.5 | y 2.5",
		"a,b\nx,\"0,1\"\n":                                      "a:string b:string | x 0,1",
	} {
		got, err := load(Source{Path: saveBytes(t, "t.csv", []byte(content)), AsText: true})
		expect(t, content, want, got, err)
	}
}

func TestOptionsResolveAmbiguities(t *testing.T) {
	for _, c := range []struct {
		content string
		options TextOptions
		want    string
	}{
		{"a\nZo\xeb\n", TextOptions{Encoding: "latin1"}, "a:string | Zoë"},
		{"a\nZo\xeb\n", TextOptions{Encoding: "utf-8"}, "error: not UTF-8"},
		{"a\n", TextOptions{Encoding: "klingon"}, "error: no encoding"},
		{"a;b\n1.234;x\n", TextOptions{Decimal: ","}, "a:int64 b:string | 1234 x"},
		{"a\n01/02/2024\n", TextOptions{DateOrder: "mdy"}, "a:date | 2024-01-02"},
		{"x,y\n\na,b\n1,2\n", TextOptions{HeaderLine: 3}, "a:int64 b:int64 | 1 2"},
		{"a,b\nx,1\n\nSource: \"us\n", TextOptions{LastLine: 3}, "a:string b:int64 | x 1"},
		{"a\nall\n1\n2\n", TextOptions{HeaderLine: 1}, "a:string | all | 1 | 2"},
		{"a\n", TextOptions{HeaderLine: 3}, "error: no row starts on that line"},
		{"1   2\n3 4\n", TextOptions{Names: []string{"x", "y"}, Separator: ' '}, "x:int64 y:int64 | 1 2 | 3 4"},
		{"1 200\n3 400\n", TextOptions{Names: []string{"x", "y"}}, "x:int64 y:int64 | 1 200 | 3 400"},
		{"x  y\n1 200\n", TextOptions{Separator: ' '}, "x:int64 y:int64 | 1 200"},
		{"x y\n1 200\n", TextOptions{Separator: '\t'}, "x y:int64 | 1200"},
		{"w\n1E3\n", TextOptions{Types: map[string]string{"w": "float64"}}, "w:float64 | 1000"},
		{"a,a\n1,2\n", TextOptions{Names: []string{"x", "y"}, HeaderLine: 1}, "x:int64 y:int64 | 1 2"},
		{"a,b\n-999,?\n1,x\n", TextOptions{Missing: []string{"-999", "?"}}, "a:int64 b:string | _ _ | 1 x"},
		{"a,b,c,d\n007,1.10,yes,\n", TextOptions{Types: map[string]string{"a": "int64", "b": "string", "c": "bool", "d": "float64"}},
			"a:int64 b:string c:bool d:float64 | 7 1.10 true _"},
		{"a\n1\n1.5\n", TextOptions{Types: map[string]string{"a": "int64"}}, `error: line 3: column "a" is to be int64, and holds "1.5"`},
		{"mass\n1\n", TextOptions{Types: map[string]string{"mas": "int64"}}, `error: did you mean "mass"`},
		{`{"a": 1}`, TextOptions{Format: "jsonl"}, "a:int64 | 1"},
	} {
		got, err := loadText(t, "t.csv", c.content, c.options)
		expect(t, c.content, c.want, got, err)
	}
}

func TestAsTextKeepsWhatWasTyped(t *testing.T) {
	for name, content := range map[string]string{
		"t.csv":  "a;b;c\n1.10;01/02/2024;\n",
		"t.json": `[{"a": 1.10, "b": "01/02/2024", "c": null}]`,
	} {
		got, err := load(Source{Path: saveBytes(t, name, []byte(content)), AsText: true})
		expect(t, content, "a:string b:string c:string | 1.10 01/02/2024 ", got, err)
	}
}

func TestTypesComeFromTheWholeColumnOfEveryFile(t *testing.T) {
	long := "id,x\n" + strings.Repeat("1.10,1\n", 5000) + "2,0.5\n"
	got := must(load(Source{Path: saveBytes(t, "a.csv", []byte(long))}, Source{Path: saveBytes(t, "b.csv", []byte("x,id\n3,007\n"))}))
	expect(t, "two files", "id:string x:float64 | 1.10 1 | 2 0.5 | 007 3", got.Slice(4999, 5002), nil)
}

func TestAContractNamesTheCellThatIsNoNumber(t *testing.T) {
	table := must(loadText(t, "t.csv", "metric,value\na,1\nb,#DIV/0!\n", TextOptions{}))
	expect(t, "check", `error: column "value" is string, and float64 is needed; it holds "#DIV/0!"`,
		table, ContractOf[Metric]().Check(table))
}

func FuzzCSV(f *testing.F) {
	for _, seed := range []string{cleanCSV, "# x y\n1.0 2E3\n", "T\n\na;b\n1,5;\"[1]\"\n", ",a\r1,1/2/24 3:04 PM\r"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) { readsOrRefuses(t, "t.csv", content) })
}

// readsOrRefuses checks that a text file which opens can also be read and stored.
func readsOrRefuses(t *testing.T, name, content string) {
	reader, err := Open(Source{Path: saveBytes(t, name, []byte(content))})
	if err != nil || len(reader.Shape().columns) == 0 {
		return
	}
	table, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	back, err := load(Source{Path: saveBytes(t, "back", written(t, writeParquet, table))})
	expect(t, content, spell(table), back, err)
}
