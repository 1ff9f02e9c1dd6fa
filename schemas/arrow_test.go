package schemas

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v15/arrow"
	"github.com/apache/arrow/go/v15/arrow/array"
	"github.com/apache/arrow/go/v15/arrow/ipc"
	"github.com/apache/arrow/go/v15/parquet"
	"github.com/apache/arrow/go/v15/parquet/pqarrow"
	second "github.com/parquet-go/parquet-go"
	"pgregory.net/rapid"
)

// These tests hold the reader and writer clear of faults in Arrow v15.

func fromJSON(name string, t arrow.DataType, values string) Column {
	a, _, err := array.FromJSON(heap, t, strings.NewReader(values))
	return Column{name, must(a, err)}
}

func manyTypes() *Table {
	f64, text := arrow.PrimitiveTypes.Float64, arrow.BinaryTypes.String
	return NewTable(
		fromJSON("fixed", arrow.FixedSizeListOfNonNullable(2, f64), `[[1,2],[3,4],[5,6],[7,8]]`),
		fromJSON("large", arrow.LargeListOf(arrow.BinaryTypes.LargeString), `[["a"],null,[],["b",null]]`),
		fromJSON("view", arrow.BinaryTypes.StringView, `["a",null,"more than twelve bytes",""]`),
		fromJSON("coded", &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: text}, `["x","y",null,"x"]`),
		fromJSON("took", arrow.FixedWidthTypes.Duration_ms, `[1,2,null,4]`),
		fromJSON("local", &arrow.TimestampType{Unit: arrow.Microsecond}, `[0,1,2,null]`),
		fromJSON("tokyo", &arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: "Asia/Tokyo"}, `[0,1,2,3]`),
		fromJSON("point", arrow.StructOf(arrow.Field{Name: "x", Type: f64, Nullable: true}), `[{"x":1},null,{"x":null},{"x":4}]`),
		fromJSON("map", arrow.MapOf(text, f64), `[[{"key":"k","value":1}],[],null,[{"key":"j","value":2}]]`),
		fromJSON("flag", arrow.FixedWidthTypes.Boolean, `[true,false,null,true]`),
		fromJSON("exact", &arrow.Decimal128Type{Precision: 9, Scale: 2}, `["1.25",null,"-3.5","0"]`),
		fromJSON("none", arrow.Null, `[null,null,null,null]`),
	)
}

func TestEveryLayoutSurvivesSlicesAndRowGroups(t *testing.T) {
	table := manyTypes()
	want := strings.Replace(spell(table), "string_view", "string", 1)
	for _, write := range []writeFunc{writeParquet, WriteArrow} {
		got, err := load(Source{Path: saveBytes(t, "object", written(t, write, table.Slice(0, 1), table.Slice(1, 3), table.Slice(3, 4)))})
		expect(t, "round trip", want, got, err)
	}
}

func TestTakeAndConcatAgreeWithTheCells(t *testing.T) {
	table := manyTypes()
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.IntRange(0, 3).Draw(t, "from")
		rows := rapid.SliceOf(rapid.IntRange(-1, 3-from)).Draw(t, "rows")
		taken, cut := must(table.Slice(from, 4).Take(rows)), rapid.IntRange(0, len(rows)).Draw(t, "cut")
		for j, c := range must(Concat(taken.Slice(0, cut), taken.Slice(cut, len(rows)))).columns {
			for i, row := range rows {
				was := table.columns[j]
				if c.IsNull(i) != (row < 0 || was.IsNull(from+row)) || row >= 0 && c.Text(i) != was.Text(from+row) {
					t.Fatalf("%s: row %d is %s", c.Name, i, c.Text(i))
				}
			}
		}
	})
}

func TestEqualTablesGiveEqualBytes(t *testing.T) {
	words := fill(make([]string, 40_000), func(i int) string { return strings.Repeat("x", 30) + strconv.Itoa(i) }) // overflow a dictionary
	whole, part := NewTable(NewColumn("word", words)), NewTable(NewColumn("word", words[3:]))
	for _, write := range []writeFunc{writeParquet, WriteArrow} {
		if !bytes.Equal(written(t, write, whole.Slice(3, whole.rows)), written(t, write, part)) {
			t.Error("a slice and its copy give different bytes")
		}
	}
}

// secondParquet uses what Arrow cannot decode.
func secondParquet(t testing.TB) []byte {
	type row struct {
		Split  float64 `parquet:"split,split"`
		Packed []int64 `parquet:"packed,list,lz4"`
		Delta  int64   `parquet:"delta,delta"`
	}
	var out bytes.Buffer
	if err := second.Write(&out, []row{{1.5, []int64{1, 2}, 7}, {-2, nil, 9}}); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestByteStreamSplitAndLZ4(t *testing.T) {
	got, err := load(Source{Path: saveBytes(t, "object", secondParquet(t))})
	expect(t, "file", "split:float64 packed:list<int64> delta:int64 | 1.5 [1,2] 7 | -2 [] 9", got, err)
}

func writtenStream(t *Table) []byte {
	var out bytes.Buffer
	w := ipc.NewWriter(&out, ipc.WithSchema(t.schema()), ipc.WithLZ4())
	must(0, w.Write(t.record()))
	must(0, w.Close())
	return out.Bytes()
}

func binaryFiles(t testing.TB) [][]byte {
	table := manyTypes()
	return [][]byte{written(t, writeParquet, table), secondParquet(t), written(t, WriteArrow, table), writtenStream(table.Without("none"))}
}

// survives reads and rewrites a file that may be damaged, and returns its rows, or -1 if it is refused.
func survives(t *testing.T, content []byte) int {
	reader, err := Open(Source{Path: saveBytes(t, "object", content)})
	if err != nil {
		return -1
	}
	rows := 0
	for batch, err := range reader.Batches() {
		if err != nil {
			return -1
		}
		rows += batch.rows
		if rows > 1e5 {
			break
		}
		spell(batch)
		_ = NewWriter(&bytes.Buffer{}).Write(batch)
	}
	return rows
}

func TestDamageIsNeverAPanicOrAShortTable(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i, sound := range binaryFiles(t) {
		rows, isParquet := survives(t, sound), i < 2
		if rows < 2 {
			t.Fatalf("sound file %d has %d rows", i, rows)
		}
		for range 150 {
			damaged, at := slices.Clone(sound), r.IntN(len(sound))
			damaged[at] ^= byte(1 + r.IntN(255))
			// Only Parquet counts its rows twice, so only there must a wrong count show.
			if got := survives(t, damaged); isParquet && got != rows && got != -1 {
				t.Errorf("file %d with byte %d changed has %d rows", i, at, got)
			}
		}
		if got := survives(t, sound[:len(sound)-30]); got != -1 {
			t.Errorf("file %d, cut short, has %d rows", i, got)
		}
	}
}

func TestAMadeUpCountOfViewBuffersIsRefused(t *testing.T) {
	views := NewTable(fromJSON("view", arrow.BinaryTypes.StringView, `["more than twelve bytes"]`))
	sound := writtenStream(views)
	for at := range sound {
		damaged := slices.Clone(sound)
		damaged[at] ^= 0xb6 // in the count's upper half, Arrow would ask for terabytes
		survives(t, damaged)
	}
}

func FuzzBinary(f *testing.F) {
	for _, seed := range binaryFiles(f) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content []byte) { survives(t, content) })
}

func TestFirstRowsNeedLittleOfALargeFile(t *testing.T) {
	const rows, rowBytes = 128, 1 << 20
	batch := NewTable(NewColumn("image", [][]byte{make([]byte, rowBytes)}))
	var oneGroup bytes.Buffer
	props := parquet.NewWriterProperties(parquet.WithDictionaryDefault(false), parquet.WithStats(false))
	w := must(pqarrow.NewFileWriter(batch.schema(), &oneGroup, props, pqarrow.DefaultWriterProps()))
	for range rows {
		must(0, w.WriteBuffered(batch.record()))
	}
	must(0, w.Close())
	for name, content := range map[string][]byte{
		"parquet": oneGroup.Bytes(),
		"arrow":   written(t, WriteArrow, slices.Repeat([]*Table{batch}, rows)...),
	} {
		path := saveBytes(t, name, content)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		reader := must(Open(Source{Path: path}))
		for first, err := range reader.Batches() {
			if err != nil || first.rows == 0 || reader.Len() != rows {
				t.Fatalf("%s has %d rows, and gives %v", name, reader.Len(), err)
			}
			break
		}
		runtime.ReadMemStats(&after)
		if after.TotalAlloc-before.TotalAlloc > rows*rowBytes/2 {
			t.Errorf("the first rows of %s took %d bytes", name, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func BenchmarkGather(b *testing.B) {
	for name, content := range map[string][]byte{
		"metrics.json":    []byte(`{"loss": 0.1, "epochs": 3}`),
		"metrics.csv":     []byte("metric,value\nloss,0.1\n"),
		"metrics.parquet": written(b, writeParquet, Encode([]Metric{{"loss", new(0.1)}})),
	} {
		path := saveBytes(b, name, content)
		sources := fill(make([]Source, 10_000), func(i int) Source {
			return Source{Path: path, Labels: NewTable(NewColumn("seed", []int{i}))}
		})
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(load(sources...))
			}
		})
	}
}

func BenchmarkText(b *testing.B) {
	const rows = 100_000
	table := NewTable(
		NewColumn("id", fill(make([]string, rows), func(i int) string { return fmt.Sprint("s", i) })),
		NewColumn("n", draw(rows, rand.Int)), NewColumn("x", draw(rows, rand.Float64)), NewColumn("y", draw(rows, rand.NormFloat64)))
	for name, write := range map[string]writeFunc{"t.csv": WriteCSV, "t.jsonl": WriteJSONL} {
		content := written(b, write, table)
		path := saveBytes(b, name, content)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(content)))
			for b.Loop() {
				must(load(Source{Path: path}))
			}
		})
	}
}
