package report

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/internal/testenv/browser"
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

func openTab(t *testing.T) browser.Tab {
	page, stop := browser.Start(testenv.Program(t, "chromium"), t.Fatal)
	t.Cleanup(stop)
	return page
}

func TestEarlierResultsAreMarked(t *testing.T) {
	page, finder := openTab(t), open(t)
	for _, set := range [][]string{{"gain=3"}, {"gain=1"}} {
		must(engine.Run(t.Context(), must(finder.Load(finder.Library, set)), engine.RunOptions{KeepGoing: true}))
		if err := os.WriteFile(finder.File, []byte(crashing), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	page.Do(chromedp.Navigate("file://" + write(t, finder, must(finder.Run("")))))
	page.Holds(`text("#results .lead").includes("1 of 3 jobs from run @1, not @2") && !$("#results img")`)
	page.Holds(`/^3\s+failed; from run @1\s+0.900/.test(text("#results tr.earlier")) && !$("#results .earlier [style]")`)
	for _, best := range []string{"2", "1"} { // the least loss, and then the greatest
		page.Click("#results th:last-child")
		page.Holds(`text("#results tbody td") == "` + best + `" && $("#results tbody tr:last-child").matches(".earlier")`)
	}
	page.Holds(`/inner\/draw\s+failed; from run @1/.test(text("#figures .earlier"))`)
	page.Holds(`/2 changed, 2 the same, 2 from an earlier run/.test(text("#changes"))`)

	page.Click(".failure a")
	page.Holds(`text("aside:target h2") == "score/seed=3"`)
	page.Holds(`/Parameters\s+gain 1.*In run @1 it had.*gain 3.*Output[^\n]*failed; from run @1/s.test(text("aside:target"))`)
}

// crashing is the project's pipeline after an edit that breaks one point of the sweep, and the figure.
var crashing = strings.NewReplacer(
	"      printf", "      test $seed != 3\n      printf",
	"{uses: ./inner.yaml}", "{uses: ./inner.yaml, with: {tool: \"false\"}}",
).Replace(projectFiles["pipeline.yaml"])

func TestInBrowser(t *testing.T) {
	page, finder := openTab(t), open(t)
	for _, set := range [][]string{nil, {"gain=2", "label=" + marked}} {
		summary, _ := engine.Run(t.Context(), must(finder.Load(finder.Library, set)), engine.RunOptions{KeepGoing: true})
		if summary.Failed != 1 {
			t.Fatalf("the run ended with %+v", summary)
		}
	}
	address := "file://" + write(t, finder, must(finder.Run("")))
	messages, requests := chromedp.Console(page), chromedp.Events(page, network.RequestWillBeSent)
	do, holds, click := page.Do, page.Holds, page.Click
	escape := func() {
		t.Helper()
		do(chromedp.KeyEvent("\x1b"))
		holds(`!$("aside:target")`)
	}

	do(chromedp.EmulateViewport(1200, 800), chromedp.Navigate(address))
	holds(`/^1\s+0.200\s+9/.test(text("#results tbody tr"))`)
	click("#results th:last-child")
	holds(`/^3\s+0.600\s+7/.test(text("#results tbody tr"))`)
	do(chromedp.KeyEvent("\r")) // on the heading, which the click gave the focus
	holds(`/^1\s+0.200\s+9/.test(text("#results tbody tr"))`)
	holds(`text("#changes").includes("gain: 1 -> 2") && /3\s+accuracy\s+0.3\s+0.6\s+\+0.3\s+\+100%/.test(text("#changes"))`)
	holds(fmt.Sprintf(`text(".failure pre").includes(%q)`, marked))
	holds(`document.querySelectorAll("#timeline .track a").length == 4 && $("#g0 [data-ends]")`)

	click("#g0 .box.ran")
	holds(`text("aside:target h2") == "score"`)
	click("aside:target .points li:nth-child(2) a")
	holds(fmt.Sprintf(`text("aside:target h2") == "score/seed=2" && text("aside:target pre:last-child") == %q`, marked+" red"))
	holds(`document.activeElement.matches("aside:target")`)
	escape()
	holds(`document.activeElement.matches(".box.ran")`)

	click(`#g0 .box[href="#g1"]`)
	click("#g1 .box.cached")
	holds(`text("aside:target h2") == "inner/draw" && $("aside:target img").naturalWidth == 40`)
	escape()

	do(chromedp.SendKeys(chromedp.CSS("#find"), "seed=3"))
	holds(`text("#found") == "score/seed=3"`)
	holds(`plain("fit/name=Zo%C3%AB%20A+B") == "fit/name=zoe a+b"`)
	do(chromedp.EmulateViewport(360, 700))
	holds(`document.documentElement.scrollWidth <= 360`)
	holds(`!$("#injected") && document.title != "injected"`)

	// A last message and request show that all before them have arrived.
	const last = "about-the-end.html"
	must(chromedp.Run(page, chromedp.Evaluate[int](`console.log("end"), 1`)))
	for message, err := range messages {
		if err != nil || message.Text != "end" {
			t.Errorf("the console has %v (%v)", message, err)
		}
		break
	}
	_ = chromedp.Do(page, chromedp.Navigate("file://"+filepath.Join(t.TempDir(), last))) // there is no such file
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
