package report

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/ref"
	"github.com/fovea-dag/fovea/pipeline/internal/do/engine"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/content"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/history"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/store"
	"github.com/fovea-dag/fovea/pipeline/internal/look/artifact"
	"github.com/fovea-dag/fovea/pipeline/internal/look/query"
)

const marked = `<b id="injected">bold</b><script>document.title='injected'</script>`

var projectFiles = map[string]string{
	"pipeline.yaml": `
version: 1
params: {gain: 1, label: plain}
stages:
  score:
    matrix: {seed: [1, 2, 3]}
    with: {gain: $gain, label: $label}
    run: |
      printf '%s \033[31mred\n' "$label"
      echo "{\"accuracy\": 0.$((seed * gain)), \"loss\": $((10 - seed))}" >"$metrics"
    out: {metrics: {path: metrics.json, schema: metrics}}
  inner: {uses: ./inner.yaml}
  broken:
    with: {gain: $gain, label: $label}
    in: {scores: {gather: score}}
    run: echo "$label"; exit 3
    out: {never: never.txt}
`,
	"inner.yaml": `
version: 1
params: {tool: cp}
outputs: {figure: draw}
stages:
  draw: {run: $tool "$from" "$figure", with: {tool: $tool}, in: {from: ./figure.svg}, out: {figure: drawn.svg}}
`,
	"figure.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30">` +
		`<script>console.error("injected")</script><image href="beside.png"/><circle r="9"/></svg>`,
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T) artifact.Finder {
	dir := t.TempDir()
	for name, text := range projectFiles {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return artifact.NewFinder(must(project.Open(filepath.Join(dir, "pipeline.yaml"), "")), graph.Library{})
}

func write(t *testing.T, finder artifact.Finder, run *history.Run) string {
	file := filepath.Join(t.TempDir(), "report.html")
	if err := query.Save(file, func(w io.Writer) error { return Write(t.Context(), w, finder, run) }); err != nil {
		t.Fatal(err)
	}
	return file
}

func browser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*time.Minute))
	for _, flag := range []string{"disable-quic", "disable-background-networking", "disable-component-update", "disable-sync"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, expire := context.WithTimeout(context.WithoutCancel(t.Context()), 4*time.Minute)
	ctx, end := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); end(); expire() })
	return ctx
}

type tab struct {
	t   *testing.T
	ctx context.Context
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.t.Fatal(err)
	}
}

// holds waits until an expression is true.
func (b tab) holds(claim string) {
	b.t.Helper()
	const tools = `const $ = s => document.querySelector(s), text = s => $(s)?.innerText ?? "";`
	poll := chromedp.Poll[bool]("(() => {"+tools+"return !!("+claim+")})()", chromedp.WithPollingInterval(20*time.Millisecond))
	if _, err := chromedp.Run(b.ctx, poll); err != nil {
		b.t.Fatalf("%s: %v", claim, err)
	}
}

func (b tab) click(selector string) {
	b.t.Helper()
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

func TestEarlierResultsAreMarked(t *testing.T) {
	page, finder := tab{t, browser(t)}, open(t)
	for _, set := range [][]string{{"gain=3"}, {"gain=1"}} {
		must(engine.Run(t.Context(), must(finder.Load(finder.Library, set)), engine.RunOptions{KeepGoing: true}))
		if err := os.WriteFile(finder.File, []byte(crashing), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	page.do(chromedp.Navigate("file://" + write(t, finder, must(finder.Run("")))))
	page.holds(`text("#results .lead").includes("1 of 3 jobs from run @1, not @2") && !$("#results img")`)
	page.holds(`/^3\s+failed; from run @1\s+0.900/.test(text("#results tr.earlier")) && !$("#results .earlier [style]")`)
	for _, best := range []string{"2", "1"} { // the least loss, and then the greatest
		page.click("#results th:last-child")
		page.holds(`text("#results tbody td") == "` + best + `" && $("#results tbody tr:last-child").matches(".earlier")`)
	}
	page.holds(`/inner\/draw\s+failed; from run @1/.test(text("#figures .earlier"))`)
	page.holds(`/2 changed, 2 the same, 2 from an earlier run/.test(text("#changes"))`)

	page.click(".failure a")
	page.holds(`text("aside:target h2") == "score/seed=3"`)
	page.holds(`/Parameters\s+gain 1.*In run @1 it had.*gain 3.*Output[^\n]*failed; from run @1/s.test(text("aside:target"))`)
}

// crashing is the project's pipeline after an edit that breaks one point of the sweep, and the figure.
var crashing = strings.NewReplacer(
	"      printf", "      test $seed != 3\n      printf",
	"{uses: ./inner.yaml}", "{uses: ./inner.yaml, with: {tool: \"false\"}}",
).Replace(projectFiles["pipeline.yaml"])

func TestInBrowser(t *testing.T) {
	ctx, finder := browser(t), open(t)
	for _, set := range [][]string{nil, {"gain=2", "label=" + marked}} {
		summary, _ := engine.Run(t.Context(), must(finder.Load(finder.Library, set)), engine.RunOptions{KeepGoing: true})
		if summary.Failed != 1 {
			t.Fatalf("the run ended with %+v", summary)
		}
	}
	address := "file://" + write(t, finder, must(finder.Run("")))
	messages, requests := chromedp.Console(ctx), chromedp.Events(ctx, network.RequestWillBeSent)
	page := tab{t, ctx}
	do, holds, click := page.do, page.holds, page.click
	escape := func() {
		t.Helper()
		do(chromedp.KeyEvent("\x1b"))
		holds(`!$("aside:target")`)
	}

	do(chromedp.EmulateViewport(1200, 800), chromedp.Navigate(address))
	holds(`/^1\s+0.200\s+9/.test(text("#results tbody tr"))`)
	click("#results th:last-child")
	holds(`/^3\s+0.600\s+7/.test(text("#results tbody tr"))`)
	holds(`text("#changes").includes("gain: 1 -> 2") && /3\s+accuracy\s+0.3\s+0.6\s+\+0.3\s+\+100%/.test(text("#changes"))`)
	holds(fmt.Sprintf(`text(".failure pre").includes(%q)`, marked))
	holds(`document.querySelectorAll("#timeline .track a").length == 4 && $("#g0 [data-ends]")`)

	click("#g0 .box.ran")
	holds(`text("aside:target h2") == "score"`)
	click("aside:target .points li:nth-child(2) a")
	holds(fmt.Sprintf(`text("aside:target h2") == "score/seed=2" && text("aside:target pre:last-child") == %q`, marked+" red"))
	escape()

	click(`#g0 .box[href="#g1"]`)
	click("#g1 .box.cached")
	holds(`text("aside:target h2") == "inner/draw" && $("aside:target img").naturalWidth == 40`)
	escape()

	do(chromedp.SendKeys(chromedp.CSS("#find"), "seed=3"))
	holds(`text("#found") == "score/seed=3"`)
	do(chromedp.EmulateViewport(360, 700))
	holds(`document.documentElement.scrollWidth <= 360`)
	holds(`!$("#injected") && document.title != "injected"`)

	// A last message and request show that all before them have arrived.
	const last = "about-the-end.html"
	must(chromedp.Run(ctx, chromedp.Evaluate[int](`console.log("end"), 1`)))
	for message, err := range messages {
		if err != nil || message.Text != "end" {
			t.Errorf("the console has %v (%v)", message, err)
		}
		break
	}
	_ = chromedp.Do(ctx, chromedp.Navigate("file://"+filepath.Join(t.TempDir(), last))) // there is no such file
	for request, err := range requests {
		if err != nil {
			t.Fatal(err)
		}
		url := request.Request.URL
		if strings.HasSuffix(url, last) {
			break
		}
		if url != address && !strings.HasPrefix(url, "data:") {
			t.Errorf("the report asked for %s", url)
		}
	}
}

// sweep makes up a run in which every job has a long log, a wide table and a figure of its own.
func sweep(t *testing.T, finder artifact.Finder, jobs int) *history.Run {
	random := rand.New(rand.NewPCG(1, 2))
	put := func(name, text string) content.Item {
		item := content.Item{Name: name, Mode: content.File, Size: int64(len(text)), Digest: content.Of([]byte(text))}
		path := finder.Store.Path(item.Digest)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil || os.WriteFile(path, []byte(text), 0o666) != nil {
			t.Fatal("the store cannot be written")
		}
		return item
	}
	log := put("log", strings.Repeat("<epoch> & \"loss\"\n", 5000))
	table := put("table.csv", "a,b,c,d,e,f,g,h\n"+strings.Repeat(strings.Repeat("some words and some more,", 7)+"1\n", 30))
	run := &history.Run{Header: history.Header{ID: 1, Seconds: float64(jobs)}}
	run.Stages = []*graph.Stage{{Name: "fit", Ports: []string{"figure", "table"}}}
	for i := range jobs {
		label := ref.Label{Axis: "seed", Text: fmt.Sprint(i), Type: "int64"}
		noise := strings.Repeat(fmt.Sprint(random.Int()), 600)
		figure := put("figure.svg", fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg"><!-- %s --></svg>`, noise))
		run.Jobs = append(run.Jobs, &history.Job{
			Name: "fit/" + label.String(), Stage: "fit", Labels: []ref.Label{label}, State: history.Ran,
			Log: log, Start: float64(i), Seconds: 1,
			Made: history.Made{Key: figure.Digest, Outputs: []store.Output{{Port: "figure", Item: figure}, {Port: "table", Item: table}}},
		})
	}
	return run
}

func TestSweepStaysSmall(t *testing.T) {
	finder := open(t)
	page := string(must(os.ReadFile(write(t, finder, sweep(t, finder, 1000)))))
	if len(page) >= 10e6 {
		t.Errorf("the report has %d bytes", len(page))
	}
	for what, least := range map[string]int{`class="job"`: 1000, "<h3>Log</h3>": 1000, "data:image/svg": 200} {
		if n := strings.Count(page, what); n < least {
			t.Errorf("%s comes %d times, not %d", what, n, least)
		}
	}
}

func TestBoxesNeverOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		d := diagram{Boxes: make([]box, random.IntN(40))}
		for i := range d.Boxes {
			d.Boxes[i].Width, d.Boxes[i].From = 60+random.IntN(140), random.Perm(i)[:min(i, random.IntN(3))]
		}
		d.layOut()
		for i, a := range d.Boxes {
			if a.X < 0 || a.X+a.Width > d.Width {
				t.Fatalf("%+v is outside %d", a, d.Width)
			}
			for _, from := range a.From {
				if d.Boxes[from].Y >= a.Y {
					t.Fatalf("%+v is not below %+v", a, d.Boxes[from])
				}
			}
			for _, b := range d.Boxes[:i] {
				if a.Y == b.Y && a.X < b.X+b.Width && b.X < a.X+a.Width {
					t.Fatalf("%+v overlaps %+v", a, b)
				}
			}
		}
	}
}
