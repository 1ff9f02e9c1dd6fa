package table

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/stage"
	"github.com/fovea-dag/fovea/pipeline/stage/stagetest"
	"github.com/fovea-dag/fovea/schemas"
)

func people() *schemas.Table {
	return schemas.NewTable(
		schemas.NewColumn("id", []string{"1", "2", "3", "4"}),
		schemas.NewColumn("sex", []string{"f", "m", "f", "f"}),
		schemas.NewColumn("age", []int{30, 41, 20, 40}),
		schemas.NewColumn("score", []*float64{new(0.5), new(math.NaN()), nil, new(1.5)}),
	)
}

func sites() *schemas.Table {
	return schemas.NewTable(schemas.NewColumn("id", []int{4, 1, 2}), schemas.NewColumn("site", []string{"z", "x", "x"}))
}

// spell writes a table on one line: its columns, then each row.
func spell(t *schemas.Table) string {
	lines := make([]string, t.Len()+1)
	for _, c := range t.Columns() {
		lines[0] += " " + c.Name + ":" + c.Type()
		for row := range t.Len() {
			if c.IsNull(row) {
				lines[row+1] += " _"
			} else {
				lines[row+1] += " " + c.Text(row)
			}
		}
	}
	return strings.Join(lines, " |")[1:]
}

// run gives the kind's one output.
func run(t *testing.T, kind stage.Kind, with string, in stagetest.Ports) (*schemas.Table, error) {
	t.Helper()
	out, err := stagetest.Run(t.Context(), t, kind, with, in)
	for _, path := range out {
		return stagetest.Load(t, path), nil
	}
	return nil, err
}

type example struct {
	kind stage.Kind
	with string
	in   stagetest.Ports
	want string
}

func TestResults(t *testing.T) {
	one := stagetest.Ports{"table": stagetest.Save(t, people())}
	small := stagetest.Ports{"table": stagetest.Save(t, sites())}
	two := stagetest.Ports{"table": stagetest.Save(t, people().Without("age", "score")), "labels": small["table"]}
	for _, e := range []example{
		{literalKind, "{columns: [id, n, x, ok], rows: [[007, 1, 2, true], [8, null, 0.5, false]]}",
			nil, "id:string n:int64 x:float64 ok:bool | 007 1 2 true | 8 _ 0.5 false"},
		{literalKind, "{columns: [a, b], rows: [[1, 2]], types: {a: string, b: float64}}", nil, "a:string b:float64 | 1 2"},
		{gridKind, "{columns: [{name: m, values: [a, b]}, {name: i, count: 2}]}", nil, "m:string i:int64 | a 0 | a 1 | b 0 | b 1"},
		{gridKind, "{columns: [{name: x, from: 0.1, to: 0.3, step: 0.1}]}", nil, "x:float64 | 0.1 | 0.2 | 0.3"},
		{gridKind, "{columns: [{name: x, from: 3, to: 0, step: -2}]}", nil, "x:int64 | 3 | 1"},
		{concatKind, "{labels: {study: s, n: 2}}", stagetest.Ports{"tables": small["table"]},
			"n:int64 study:string id:int64 site:string | 2 s 4 z | 2 s 1 x | 2 s 2 x"},
		{selectKind, "{keep: [site, id], rename: {id: site, site: id}}", small, "id:string site:int64 | z 4 | x 1 | x 2"},
		{selectKind, "{drop: id}", small, "site:string | z | x | x"},
		{filterKind, "where: score > 0 and sex in ['f']", one, "id:string sex:string age:int64 score:float64 | 1 f 30 0.5 | 4 f 40 1.5"},
		{filterKind, "where: id > 9", small, "id:int64 site:string"},
		{computeKind, `{columns: {id: id * 2, a: b + id, b: index(), c: "'k'", d: "if(id > 1, id, null)"}}`, small,
			"id:int64 site:string a:int64 b:int64 c:string d:int64 | 8 z 4 0 k 4 | 2 x 2 1 k _ | 4 x 4 2 k 2"},
		{joinKind, "{unmatched: keep}", two, "id:string sex:string site:string | 1 f x | 2 m x | 3 f _ | 4 f z"},
		{joinKind, "{unmatched: drop}", two, "id:string sex:string site:string | 1 f x | 2 m x | 4 f z"},
		{sortKind, "{by: -score}", one, "id:string sex:string age:int64 score:float64 | 4 f 40 1.5 | 1 f 30 0.5 | 2 m 41 NaN | 3 f 20 _"},
		{sortKind, "{by: [site, -id], limit: 2}", small, "id:int64 site:string | 2 x | 1 x"},
		{summariseKind, "{by: sex, columns: age}", one,
			"sex:string age_mean:float64 age_sd:float64 age_count:int64 | f 30 10 3 | m 41 _ 1"},
		{summariseKind, "{by: sex, columns: score, statistics: [median, sem, max]}", one,
			"sex:string score_median:float64 score_sem:float64 score_max:float64 | f 1 0.5 1.5 | m NaN _ NaN"},
		{summariseKind, "{columns: age, statistics: [sum, min]}", one, "age_sum:float64 age_min:float64 | 131 20"},
		{foldsKind, "{folds: 2, shuffle: false}", small, "id:int64 site:string fold:int64 | 4 z 0 | 1 x 1 | 2 x 0"},
		{foldsKind, "{folds: 2, shuffle: false, group: site}", small, "id:int64 site:string fold:int64 | 4 z 0 | 1 x 1 | 2 x 1"},
		{selectKind, "{keep: [site, age, id], absent: skip}", small, "site:string id:int64 | z 4 | x 1 | x 2"},
		{featuresKind, "{}", sheet(t, ",a,code\n0,5,007\n1,6,008\n"),
			"index:int64 code:string features:list<float64> | 0 007 [5.0] | 1 008 [6.0]"},
		{featuresKind, "{except: score}", one,
			"id:string sex:string score:float64 features:list<float64> | 1 f 0.5 [30.0] | 2 m NaN [41.0] | 3 f _ [20.0] | 4 f 1.5 [40.0]"},
	} {
		got, err := run(t, e.kind, e.with, e.in)
		if err != nil {
			t.Errorf("%s: %v", e.with, err)
		} else if spell(got) != e.want {
			t.Errorf("%s\n got %s\nwant %s", e.with, spell(got), e.want)
		}
	}
}

func TestEquivalentTextIsEqual(t *testing.T) {
	const typed, onDisk = "caf\u00e9", "cafe\u0301"
	spelled := strings.NewReplacer("TYPED", typed, "DISK", onDisk).Replace
	table := func(text string) string { return sheet(t, spelled(text))["table"] }
	mixed := stagetest.Ports{"table": table("k,n\nDISK,1\ncaff,2\nTYPED,3\n")}
	named := stagetest.Ports{"table": table("DISK,n\nDISK/x,1\n")}
	for _, e := range []example{
		{filterKind, "where: k != 'TYPED'", mixed, "k:string n:int64 | caff 2"},
		{filterKind, "where: k in ['DISK']", mixed, "k:string n:int64 | DISK 1 | TYPED 3"},
		{filterKind, "where: k > 'caff' and len(k) == 4", mixed, "k:string n:int64 | DISK 1 | TYPED 3"},
		{filterKind, "where: ends_with(k, 'f\u00e9') and contains(k, 'DISK')", mixed, "k:string n:int64 | DISK 1 | TYPED 3"},
		{filterKind, "where: starts_with(k, 'cafe') or part(k, '\u00e9', 0) != 'caf'", mixed, "k:string n:int64 | caff 2"},
		{sortKind, "{by: [k, -n]}", mixed, "k:string n:int64 | caff 2 | TYPED 3 | DISK 1"},
		{summariseKind, "{by: k, columns: n, statistics: sum}", mixed, "k:string n_sum:float64 | DISK 4 | caff 2"},
		{foldsKind, "{group: k, folds: 2, shuffle: false}", mixed, "k:string n:int64 fold:int64 | DISK 1 0 | caff 2 1 | TYPED 3 0"},
		{
			joinKind, "{on: k, unmatched: drop}", stagetest.Ports{"table": mixed["table"], "labels": table("k,m\nTYPED,9\n")},
			"k:string n:int64 m:int64 | DISK 1 9 | TYPED 3 9",
		},
		{importKind, "{missing: TYPED}", stagetest.Ports{"file": mixed["table"]}, "k:string n:int64 | _ 1 | caff 2 | _ 3"},
		{importKind, "{types: {TYPED: string}}", stagetest.Ports{"file": table("DISK\n1\n")}, "DISK:string | 1"},
		{importKind, "{drop: TYPED}", stagetest.Ports{"file": named["table"]}, "n:int64 | 1"},
		{selectKind, "{keep: TYPED, rename: {TYPED: k}}", named, "k:string | DISK/x"},
		{computeKind, `{columns: {n: "part(TYPED, '/', 0)"}}`, named, "DISK:string n:string | DISK/x DISK"},
	} {
		got, err := run(t, e.kind, spelled(e.with), e.in)
		if err != nil {
			t.Errorf("%s: %v", e.with, err)
		} else if spell(got) != spelled(e.want) {
			t.Errorf("%s\n got %+q\nwant %+q", e.with, spell(got), spelled(e.want))
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	one := stagetest.Ports{"table": stagetest.Save(t, people())}
	two := stagetest.Ports{"table": one["table"], "labels": stagetest.Save(t, sites())}
	self := stagetest.Ports{"table": one["table"], "labels": one["table"]}
	for _, e := range []example{
		{literalKind, "{columns: [a, b], rows: [[1]]}", nil, "row 1 has 1 values, and there are 2 columns"},
		{literalKind, "{columns: [a, a], rows: []}", nil, `two columns "a"`},
		{gridKind, "{columns: [{name: a, to: 1e300}]}", nil, "a grid may have"},
		{gridKind, "{columns: [{name: a, to: -1}]}", nil, "do not lead from 0 to -1"},
		{gridKind, "{columns: [{name: a}]}", nil, "one of values, count and to"},
		{concatKind, "{labels: {sex: f}}", stagetest.Ports{"tables": one["table"]}, `already have a column "sex"`},
		{selectKind, "{drop: agee}", one, `did you mean "age"`},
		{selectKind, "{rename: {age: sex}}", one, `two columns "sex"`},
		{selectKind, "{keep: id, rename: {age: years}}", one, `"age" is renamed but not kept`},
		{filterKind, "where: age = 3", one, "compare with =="},
		{filterKind, "where: age", one, "must be true or false"},
		{filterKind, "where: sex == f", one, "text needs 'quotes'"},
		{filterKind, "where: id == 1", one, "== cannot take string and int64"},
		{computeKind, "{columns: {a: b, b: a}}", one, "cannot depend on itself"},
		{computeKind, "{columns: {a: 1 // (age - 20)}}", one, "columns.a: row 3: 1 is divided by zero"},
		{joinKind, "{}", two, `no labels for the row with id="3"`},
		{joinKind, "{on: sex}", self, `rows 1 and 3 both have sex="f"`},
		{joinKind, "{}", self, `both inputs have a column "sex"`},
		{summariseKind, "{columns: sex}", one, `column "sex" is string`},
		{foldsKind, "{folds: 3, group: sex}", one, "3 folds need at least as many groups, and the table has 2"},
		{featuresKind, "{columns: [age, sex]}", one, `column "sex" is string`},
		{featuresKind, "{}", sheet(t, "index,density\n1.52,2.5\n1.33,1\n"), `column "index" has fractions`},
		{featuresKind, "{}", sheet(t, "a,b\n1,2\n3,n.d.\n5,6.5\n"), `column "b" is mostly numbers, but holds "n.d."`},
	} {
		if _, err := run(t, e.kind, e.with, e.in); err == nil || !strings.Contains(err.Error(), e.want) {
			t.Errorf("%s\n got %v\nwant %s", e.with, err, e.want)
		}
	}
}

func sheet(t *testing.T, text string) stagetest.Ports {
	return stagetest.Ports{"table": filepath.Join(folder(t, map[string]string{"t.csv": text})["file"], "t.csv")}
}

func folder(t *testing.T, files map[string]string) stagetest.Ports {
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return stagetest.Ports{"file": dir}
}

func TestImport(t *testing.T) {
	old := folder(t, map[string]string{"a.dat": "name:x:day:note\nZo\xeb:1.234:01/02/2024:-\nTotal\n"})
	const all = "{format: csv, encoding: windows-1252, separator: ':', decimal: ',', date_order: dmy, last_line: 2, " +
		"drop: note, types: {x: float64}}"
	for _, e := range []example{
		{importKind, "{file_column: file}", folder(t, map[string]string{"a.csv": "x\n1\n", "b.JSONL": `{"x": 2.5}`}),
			"file:string x:float64 | a.csv 1 | b.JSONL 2.5"},
		{importKind, all, old, "name:string x:float64 day:date | Zoë 1234 2024-02-01"},
		{importKind, "{}", old, "set format"},
		{importKind, "{format: csv}", old, "set encoding"},
		{importKind, "{separator: '::'}", old, "separator must be one character"},
		{importKind, "{decimal: ','}", stagetest.Ports{"file": stagetest.Save(t, sites())}, "leave out the parameters that are for text"},
	} {
		if got, err := run(t, e.kind, e.with, e.in); err != nil && !strings.Contains(err.Error(), e.want) {
			t.Errorf("%s\n got %v\nwant %s", e.with, err, e.want)
		} else if err == nil && spell(got) != e.want {
			t.Errorf("%s\n got %s\nwant %s", e.with, spell(got), e.want)
		}
	}
}

func TestEmptyTablesKeepTheirColumnsAndCancellingStops(t *testing.T) {
	empty := stagetest.Save(t, sites().Slice(0, 0))
	one := stagetest.Ports{"table": empty}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, e := range []example{
		{importKind, "{}", stagetest.Ports{"file": empty}, "id:int64 site:string"},
		{concatKind, "{labels: {k: 1}}", stagetest.Ports{"tables": empty}, "k:int64 id:int64 site:string"},
		{computeKind, "{columns: {x: id / 2}}", one, "id:int64 site:string x:float64"},
		{joinKind, "{on: [id, site]}", stagetest.Ports{"table": empty, "labels": empty}, "id:int64 site:string"},
		{sortKind, "{by: id}", one, "id:int64 site:string"},
		{summariseKind, "{by: site, columns: id, statistics: mean}", one, "site:string id_mean:float64"},
		{summariseKind, "{columns: id}", one, "id_mean:float64 id_sd:float64 id_count:int64 | _ _ 0"},
		{featuresKind, "{columns: id}", one, "site:string features:list<float64>"},
		{literalKind, "{columns: a, rows: [], types: {a: date}}", nil, "a:date"},
	} {
		if got, err := run(t, e.kind, e.with, e.in); err != nil || spell(got) != e.want {
			t.Errorf("%s does not give %s: %v", e.with, e.want, err)
		}
		if _, err := stagetest.Run(cancelled, t, e.kind, e.with, e.in); !errors.Is(err, context.Canceled) {
			t.Errorf("%s, when cancelled, gives %v", e.with, err)
		}
	}
}

func TestRowsKeepTheirPlaceAcrossBatches(t *testing.T) {
	grid, err := stagetest.Run(t.Context(), t, gridKind, "{columns: [{name: a, count: 200}, {name: b, count: 1000}]}", nil)
	if err != nil {
		t.Fatal(err)
	}
	dealt, err := stagetest.Run(t.Context(), t, foldsKind, "{folds: 7, shuffle: false}", grid)
	if err != nil {
		t.Fatal(err)
	}
	right, err := run(t, filterKind, "where: index() == 1000 * a + b and fold == index() % 7", stagetest.Ports{"table": dealt["folded"]})
	if err != nil || right.Len() != 200_000 {
		t.Errorf("not every row is in its place: %v", err)
	}
}

func TestFoldsKeepGroupsWholeAndClassesEven(t *testing.T) {
	person, class := make([]int, 120), make([]int, 120)
	for i := range person {
		person[i], class[i] = i%40, i%40/30
	}
	in := stagetest.Ports{"table": stagetest.Save(t,
		schemas.NewTable(schemas.NewColumn("person", person), schemas.NewColumn("class", class)))}
	var before []int
	for _, seed := range []string{"1", "2"} {
		got, err := run(t, foldsKind, "{group: person, stratify: class, seed: "+seed+"}", in)
		if err != nil {
			t.Fatal(err)
		}
		fold, _ := schemas.Values[int](got, "fold")
		var counts [5][2]int
		for i, f := range fold {
			counts[f][class[i]]++
			if f != fold[person[i]] {
				t.Fatalf("person %d is in two folds", person[i])
			}
		}
		if slices.ContainsFunc(counts[:], func(c [2]int) bool { return c != [2]int{18, 6} }) || slices.Equal(fold, before) {
			t.Errorf("seed %s gives the counts %v and the folds %v", seed, counts, fold)
		}
		before = fold
	}
}
