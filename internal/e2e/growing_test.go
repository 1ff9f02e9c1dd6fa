package main

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/internal/xslices"
)

// Each command answers with a checksum of the row, and notes in $SEEN that it saw it.
const growingPipeline = `version: 1
params: {batch: 3}
pass_env: [SEEN]
x-answer: &answer |
  echo sum >"$o"
  fovea show "./$rows" --format jsonl | while read -r row; do
    echo "$tag $row" >>"$SEEN"
    echo "s$(echo "$row" | cksum | tr ' ' -)"
  done >>"$o"
stages:
  images: {uses: image.import, in: {files: ./photos, labels: ./labels.csv}, parts: 3}
  features: {uses: image.log, in: {images: images}, with: {size: 3}}
  embed:
    run: *answer
    with: {tag: embed}
    in: {rows: {each: features, columns: [features], batch: $batch}}
    out: {o: o.csv}
  heavy: {uses: table.filter, in: {table: embed}, with: {where: "text(weight) > '4'"}}
  rare: {uses: table.filter, in: {table: images}, with: {where: "text(weight) == '7b'"}}
  few: {run: *answer, with: {tag: few}, in: {rows: {each: rare, columns: [id]}}, out: {o: o.csv}}
  folds: {uses: table.folds, in: {table: embed}, with: {folds: 2, group: species}}
  places: {uses: table.join, in: {table: folds, labels: ./places.csv}, with: {on: species, unmatched: drop}}
  both: {uses: table.concat, in: {tables: [heavy, places]}}
  sorted: {uses: table.sort, in: {table: both}, with: {by: sum}}
  sheet:
    run: *answer
    with: {tag: sheet}
    in: {rows: {each: ./labels.csv, columns: [species, weight], batch: $batch}}
    out: {o: o.csv}
    parts: 2
  species: {uses: table.summarise, in: {table: places}, with: {by: species, columns: fold, statistics: [mean]}}
  card:
    matrix: {s: {table: species, key: species}}
    run: echo "$s" >"$o"
    out: {o: o.txt}
  cards: {run: 'find "$all" -type f | sort | xargs cat >"$o"', in: {all: {gather: card}}, out: {o: o.txt}}
`

type labelled struct{ name, species, weight string }

// A growingSet is a project whose photos and labels are edited at random.
type growingSet struct {
	*testing.T
	*rand.Rand
	dir    string
	photos []labelled // in the order of the sheet
	made   int
	batch  int
}

func (g *growingSet) must(err error) {
	g.Helper()
	if err != nil {
		g.Fatal(err)
	}
}

func (g *growingSet) path(name string) string { return filepath.Join(g.dir, "photos", name) }

func (g *growingSet) write(name, text string) {
	g.must(os.WriteFile(filepath.Join(g.dir, name), []byte(text), 0o666))
}

func (g *growingSet) newName() string {
	g.made++
	return fmt.Sprintf("%c%d.pgm", 'a'+g.IntN(26), g.made)
}

// paint gives a photo one of 40 looks, so that some are alike.
func (g *growingSet) paint(name string) {
	g.write("photos/"+name, "P5 3 3 255\n"+fmt.Sprintf("abcd%cefgh", 'A'+g.IntN(40)))
}

func (g *growingSet) add() {
	p := labelled{g.newName(), fmt.Sprint("sp", len(g.photos)%4), fmt.Sprint(g.IntN(10))}
	g.paint(p.name)
	g.photos = append(g.photos, p)
}

func (g *growingSet) edit() (what string) {
	i := g.IntN(len(g.photos))
	p := &g.photos[i]
	edits := map[string]func(){
		"add":     g.add,
		"repaint": func() { g.paint(p.name) },
		"relabel": func() { p.weight = fmt.Sprint(g.IntN(10)) },
		"untype": func() {
			for i := range g.photos {
				g.photos[i].weight = strings.TrimSuffix(g.photos[i].weight, "b")
			}
		},
		"retype": func() { p.weight = "7b" },
		"reorder": func() {
			g.Shuffle(len(g.photos), func(a, b int) { g.photos[a], g.photos[b] = g.photos[b], g.photos[a] })
		},
		"batch":  func() { g.batch = 1 + g.IntN(8) },
		"places": func() { g.write("places.csv", fmt.Sprintf("species,place\nsp0,north\nsp%d,south\n", 1+g.IntN(3))) },
		"rename": func() {
			name := g.newName()
			g.must(os.Rename(g.path(p.name), g.path(name)))
			p.name = name
		},
		"remove": func() {
			if len(g.photos) > 10 {
				g.must(os.Remove(g.path(p.name)))
				g.photos = slices.Delete(g.photos, i, i+1)
			}
		},
	}
	what = slices.Sorted(maps.Keys(edits))[g.IntN(len(edits))]
	edits[what]()
	return what
}

func (g *growingSet) saveSheet() {
	lines := xslices.Map(g.photos, func(p labelled) string { return p.name + "," + p.species + "," + p.weight + "\n" })
	g.write("labels.csv", "file,species,weight\nnone.pgm,sp0,0\n"+strings.Join(lines, "")) // a first row with 7b would pass for units
}

// fovea kills the program after a time, unless that is 0. It must otherwise succeed.
func (g *growingSet) fovea(dir string, kill time.Duration, args ...string) {
	g.Helper()
	var output strings.Builder
	cmd := exec.Command("fovea", args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, append(os.Environ(), "SEEN="+filepath.Join(dir, "seen")), &output, &output
	g.must(cmd.Start())
	if kill > 0 {
		defer time.AfterFunc(kill, func() { _ = cmd.Process.Kill() }).Stop()
	}
	if err := cmd.Wait(); err != nil && cmd.ProcessState.Exited() {
		g.Fatalf("fovea %v: %v\n%s", args, err, output.String())
	}
}

func published(dir string) map[string]string {
	files, out := map[string]string{}, os.DirFS(filepath.Join(dir, "data", "out"))
	_ = fs.WalkDir(out, ".", func(name string, _ fs.DirEntry, _ error) error {
		text, _ := fs.ReadFile(out, name) // none, for a folder
		files[name] = string(text)
		return nil
	})
	return files
}

// seen takes the rows that the commands have noted.
func (g *growingSet) seen(dir string) []string {
	text, _ := os.ReadFile(filepath.Join(dir, "seen")) // none, if no command ran
	_ = os.Remove(filepath.Join(dir, "seen"))
	return slices.Sorted(strings.Lines(string(text)))
}

// clean builds a copy of the sources from nothing, and returns its outputs and all its rows.
func (g *growingSet) clean() (outputs map[string]string, rows []string) {
	dir := g.TempDir()
	g.must(exec.Command("cp", "-R", g.dir+"/photos", g.dir+"/labels.csv", g.dir+"/places.csv", g.dir+"/pipeline.yaml", dir).Run())
	g.fovea(dir, 0, "run", "--set", "batch=1000")
	return published(dir), g.seen(dir)
}

func TestAGrowingSetEqualsACleanBuild(t *testing.T) {
	t.Parallel()
	seeds, steps := uint64(1), 8
	if testenv.IsLong() {
		seeds, steps = 4, 40
	}
	for seed := range seeds {
		g := &growingSet{T: t, Rand: rand.New(rand.NewPCG(seed, 0)), dir: t.TempDir(), batch: 3}
		g.must(os.Mkdir(g.path(""), 0o777))
		g.write("pipeline.yaml", growingPipeline)
		g.write("places.csv", "species,place\nsp0,north\n")
		for range 16 {
			g.add()
		}
		var before, story []string
		for range steps {
			for range 1 + g.IntN(3) {
				story = append(story, g.edit())
			}
			g.saveSheet()
			run := []string{"run", "--set", fmt.Sprint("batch=", g.batch)}
			killed := g.IntN(3) == 0
			if killed {
				story = append(story, "kill")
				g.fovea(g.dir, time.Duration(20+g.IntN(250))*time.Millisecond, run...)
			}
			if g.IntN(3) == 0 {
				story = append(story, "gc")
				g.fovea(g.dir, 0, "gc", "--keep-runs", "1")
			}
			g.fovea(g.dir, 0, run...)
			want, rows := g.clean()
			got, seen := published(g.dir), g.seen(g.dir)
			for _, name := range slices.Concat(slices.Collect(maps.Keys(want)), slices.Collect(maps.Keys(got))) {
				if text, has := got[name]; !has || text != want[name] {
					t.Fatalf("seed %d, after %v: %s is not a clean build's", seed, story, name)
				}
			}
			if len(got) != len(want) {
				t.Fatalf("seed %d, after %v: %d paths for %d", seed, story, len(got), len(want))
			}
			// A row that came back may be known from a run before the last, so only the old ones are ruled out.
			for _, row := range seen {
				retyped := strings.HasPrefix(row, "sheet") && slices.Contains(story, "retype")
				if slices.Contains(before, row) && !retyped || !killed && len(slices.Compact(slices.Clone(seen))) < len(seen) {
					t.Fatalf("seed %d, after %v: a command saw %s again", seed, story, row)
				}
			}
			before = rows
		}
		g.fovea(g.dir, 0, "fsck")
	}
}
