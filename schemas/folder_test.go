package schemas

import (
	"path"
	"strings"
	"testing"
)

// inFolder makes a source of each PLACE:CONTENT.
func inFolder(t *testing.T, files ...string) []Source {
	var sources []Source
	for _, file := range files {
		place, content, _ := strings.Cut(file, ":")
		sources = append(sources, Source{Path: saveBytes(t, path.Base(place), []byte(content)), Name: place, Place: place})
	}
	return sources
}

func TestFoldersBecomeColumns(t *testing.T) {
	for want, files := range map[string][]string{
		"k:string n:int64 x:int64 | a 10 1 | b -2 2": {"k=a/more/n=10/t.csv:x\n1", "k=b/more/n=-2/t.csv:x\n2"},
		"n:float64 x:int64 | 1 1 | 0.5 2 | _ 3":      {"n=1/t.csv:x\n1", "n=0.5/t.csv:x\n2", "n=__HIVE_DEFAULT_PARTITION__/t.csv:x\n3"},
		"n:string x:int64 | 007 1 | 8 2":             {"n=007/t.csv:x\n1", "n=8/t.csv:x\n2"},
		"n:string x:int64 | 1.1 1 | 1.10 2":          {"n=1.1/t.csv:x\n1", "n=1.10/t.csv:x\n2"},
		"n:string x:int64 | NA 1 | 1 2":              {"n=NA/t.csv:x\n1", "n=1/t.csv:x\n2"},
		"n:string x:int64 | 1%20000 1":               {"n=1%2520000/t.csv:x\n1"},
		"a b:string x:int64 | c/d=e 1 | 50% 2":       {"a%20b=c%2Fd=e/t.csv:x\n1", "a b=50%/t.csv:x\n2"},
		"_k:string x:int64 | a 1":                    {"_k=a/t.csv:x\n1"},
		"x:int64 k:string | 1 _ | 2 a":               {"k=z.csv:x\n1", "k=a/t.csv:x\n2"},
		"n:float64 x:int64 | 1 5":                    {"n=1/t.csv:x,n\n5,1.0"},
		"caf\u00e9:string x:int64 | a 1 | b 2":       {"caf\u00e9=a/t.csv:x\n1", "cafe\u0301=b/t.csv:x\n2"},
		`error: holds "b" where its folder's name`:   {"k=a/t.csv:k\nb"},
		`error: its folders give "k" two values`:     {"k=a/k=b/t.csv:x\n1"},
		"error: the folder is a Delta Lake table":    {"t.csv:x\n1", "_delta_log/0.json:{}"},
		"error: only files that are passed over":     {"_SUCCESS:"},
		"x:int64 | 1 | 2":                            {"IMG_1.csv:x\n1", "_DSC2.csv:x\n2", "_manifest.json:{}", ".t.csv:x\n3"},
		"x:int64 | 4":                                {"_DSC4.csv:x\n4", "_SUCCESS:"},
		"k:string x:int64 | a 7": {
			"_SUCCESS:", "._SUCCESS.crc:crc", "_metadata:PAR1", "_committed_1:{}", "_old.parquet:PAR1", "k=a_$folder$:",
			"_temporary/0/k=a/t.csv:x\n8", "k=a/.t.csv.crc:crc", "k=a/t.csv:x\n7",
		},
	} {
		got, err := load(inFolder(t, files...)...)
		expect(t, strings.Join(files, " "), want, got, err)
	}
}

func TestAFoldersColumnFollowsDropAndContract(t *testing.T) {
	source := inFolder(t, "id=1.50/t.csv:x\n1")[0]
	source.Contract = &Contract{Fields: []Field{{Name: "id", Type: "string"}}}
	got, err := load(source)
	expect(t, "as text", "id:string x:int64 | 1.50 1", got, err)
	source.Contract.Fields[0].Type = "int64"
	got, err = load(source)
	expect(t, "as a whole number", `error: its folder gives "id" the value "1.50", and int64 is needed`, got, err)
	source.Contract, source.Drop = nil, []string{"id"}
	got, err = load(source)
	expect(t, "dropped", "x:int64 | 1", got, err)
}
