package schemas

import (
	"math"
	"testing"
)

func awkward() *Table {
	return NewTable(
		NewColumn("id", []string{"007", "a;b \"c\"\n", "=1+1", "'=1", "-5", "@x"}),
		NewColumn("x", []*float64{new(1.0), nil, new(math.NaN()), new(-1e-7), new(math.Inf(1)), new(-2.5)}),
		NewColumn("v", [][]float64{{1, 2}, {}, {math.NaN()}, {0.1}, {math.Inf(-1)}, {3}}),
	)
}

func TestTextExports(t *testing.T) {
	table := awkward()
	for want, write := range map[string]writeFunc{
		"id,x,v\n007,1.0,\"[1.0,2.0]\"\n\"a;b \"\"c\"\"\n\",,[]\n" +
			"'=1+1,NaN,[NaN]\n": WriteCSV,
		`{"id":"007","x":1.0,"v":[1.0,2.0]}` + "\n" + `{"id":"a;b \"c\"\n","x":null,"v":[]}` +
			"\n" + `{"id":"=1+1","x":null,"v":[null]}` + "\n": WriteJSONL,
	} {
		if got := string(written(t, write, table.Slice(0, 1), table.Slice(1, 3))); got != want {
			t.Errorf(" got %s\nwant %s", got, want)
		}
	}
}

func TestExportsReadBack(t *testing.T) {
	for _, table := range []*Table{awkward(), awkward().Without("id", "v")} {
		for name, write := range map[string]writeFunc{"t.csv": WriteCSV, "t.arrow": WriteArrow, "t.parquet": writeParquet} {
			got, err := load(Source{Path: saveBytes(t, name, written(t, write, table.Slice(0, 0), table.Slice(0, 1), table.Slice(1, 6)))})
			expect(t, name, spell(table), got, err)
		}
	}
}
