package ui

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/fovea-dag/fovea/internal/raster"
	"github.com/fovea-dag/fovea/internal/testenv"
	"github.com/fovea-dag/fovea/internal/testenv/browser"
	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/engine"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/keep/upkeep"
	"github.com/fovea-dag/fovea/stages"
)

const marked = `<img src=x id=injected>`

const pipelineFile = `params: {size: 24, gate: none}
stages:
  photos: {uses: image.import, in: {files: ./photos}, with: {size: $size, filter: nearest}, parts: 16}
  grey: {uses: image.resize, in: {images: photos}, with: {size: 20, channels: 1}}
  features: {uses: image.log, in: {images: grey}, with: {size: 5}}
  score:
    run: bash score.sh
    in: {script: ./score.sh}
    with: {size: $size, gate: $gate}
    out: {metrics: {path: metrics.json, schema: metrics}, curve: curve.csv, page: page.html}
`

const script = `echo 'begun ` + marked + `'
[[ $gate != fail ]] || exit 3
until [[ $gate == none || -e $gate ]]; do sleep 0.05; done
echo "{\"accuracy\": 0.$size}" >"$metrics"
printf 'epoch,loss\n1,%s\n2,1\n' "$size" >"$curve"
echo '<script>parent.document.title = "injected"</script>' >"$page"
`

// A site is a project of 300 pictures, of which the last has 16 bits, and its server.
type site struct {
	*testing.T
	project *project.Project
	library graph.Library
	url     string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newSite(t *testing.T) site {
	s, dir := site{T: t, library: must(graph.NewLibrary(stages.Kinds(), nil))}, t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "pipeline.yaml"), []byte(pipelineFile), 0o666); err != nil {
		t.Fatal(err)
	}
	s.project = must(project.Open(filepath.Join(dir, "pipeline.yaml"), ""))
	s.write("score.sh", script)
	s.write("secret.txt", "secret")
	for i := range 299 {
		s.write(fmt.Sprintf("photos/%s/%03d.png", []string{"cat", "dog", marked}[i%3], i), photo(i))
	}
	deep := raster.Image{Bytes: bytes.Repeat([]byte{0xe8, 3}, 24*24), Height: 24, Width: 24, Channels: 1, Depth: 2}
	binary.LittleEndian.PutUint16(deep.Bytes, 40)
	s.write("photos/dog/deep.png", string(must(deep.PNG())))
	pages := New(t.Context(), s.project, s.library)
	server := httptest.NewServer(pages)
	t.Cleanup(server.Close)
	s.url = server.URL + pages.Path
	return s
}

func photo(seed int) string {
	m := raster.Image{Bytes: make([]byte, 24*24*3), Height: 24, Width: 24, Channels: 3, Depth: 1}
	for i := range m.Bytes {
		m.Bytes[i] = byte(i*(seed+1)/7 + seed)
	}
	return string(must(m.PNG()))
}

func (s site) write(name, text string) {
	path := filepath.Join(s.project.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil || os.WriteFile(path, []byte(text), 0o666) != nil {
		s.Fatal(name, " cannot be written")
	}
}

func (s site) run(set ...string) {
	must(engine.Run(s.Context(), must(s.project.Load(s.library, set)), engine.RunOptions{KeepGoing: true}))
}

func (s site) open(view string) browser.Tab {
	page, stop := browser.Start(testenv.Program(s, "chromium"), s.Fatal)
	s.Cleanup(stop)
	page.Do(chromedp.EmulateViewport(1200, 800), chromedp.Navigate(s.url+"#"+view))
	return page
}

func enter(page browser.Tab, field, text string) {
	selector := fmt.Sprintf("input[name=%s]", field)
	page.Run(fmt.Sprintf(`$(%q).value = ""`, selector))
	page.Do(chromedp.SendKeys(chromedp.CSS(selector), text+kb.Enter))
}

func TestASweepBorrowsEachJobsOwnPictures(t *testing.T) {
	s := newSite(t)
	s.write("pipeline.yaml", `stages:
  photos: {uses: image.import, in: {files: "./photos/cat/00*.png"}, with: {size: $side}, matrix: {side: [8, 16]}}
  ids: {uses: table.select, in: {table: photos}, with: {keep: id}}`)
	s.run()
	response := must(http.Get(s.url + "api/rows?ref=ids&count=8"))
	defer response.Body.Close()
	var rows []struct{ Row, Picture int }
	if err := json.NewDecoder(response.Body).Decode(&rows); err != nil || len(rows) != 8 || rows[7].Picture != 7 {
		t.Errorf("%+v, %v", rows, err)
	}
}

func TestRefusals(t *testing.T) {
	s := newSite(t)
	s.run()
	get := func(url, host string) (*http.Response, string) {
		request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil))
		request.Host = host
		response := must(http.DefaultClient.Do(request))
		defer response.Body.Close()
		return response, string(must(io.ReadAll(response.Body)))
	}
	root := s.url[:strings.LastIndex(s.url[:len(s.url)-1], "/")+1]
	for _, c := range []struct {
		url, host string
		status    int
	}{
		{s.url + "api/state", "localhost:9", http.StatusOK},
		{s.url + "api/state", "fovea.example", http.StatusForbidden},
		{s.url + "api/state", "localhost.example:80", http.StatusForbidden},
		{root, "", http.StatusForbidden},
		{root + "api/state", "", http.StatusForbidden},
		{root + strings.Repeat("a", 26) + "/api/state", "", http.StatusForbidden},
		{s.url + "file?ref=./score.sh", "", http.StatusOK},
		{s.url + "file?ref=./secret.txt", "", http.StatusUnprocessableEntity},
		{s.url + "api/table?ref=./photos/../secret.txt", "", http.StatusUnprocessableEntity},
		{s.url + "api/experiment?ref=./secret.txt", "", http.StatusUnprocessableEntity},
		{s.url + "picture?ref=photos&row=300", "", http.StatusUnprocessableEntity},
	} {
		if response, text := get(c.url, c.host); response.StatusCode != c.status {
			t.Errorf("%s as %q: %s, %s", c.url, c.host, response.Status, text)
		}
	}
	if response, _ := get(s.url+"file?ref=score:page", ""); !strings.HasPrefix(response.Header.Get("Content-Security-Policy"), "sandbox;") {
		t.Errorf("a user's page has %v", response.Header)
	}
}

func TestDataAndPlot(t *testing.T) {
	s := newSite(t)
	s.run()
	page := s.open("data?ref=photos")
	page.Holds(`/^300 rows/.test(text(".summary")) && $("#row0 img")?.naturalWidth == 24 && !$("#row299")`)
	page.Holds(fmt.Sprintf(`text("#row0") == %q && $$(".bar").length == 3`, marked+"/002"))

	page.Click(`.bar[title="label == 'cat'"]`)
	page.Holds(`/^100 of 300/.test(text(".summary")) && text("#row0") == "cat/000"`)
	page.Holds(`text("#command") == "fovea show photos --where 'label == '\\''cat'\\'''"`)
	enter(page, "where", "lable == 1")
	page.Holds(`text(".where .error").includes('did you mean "label"') && text("#row0") == "cat/000"`)
	page.Run(`history.go(-2)`)
	page.Holds(`/^300 rows/.test(text(".summary")) && !text(".where .error")`)

	page.Run(`$(".rows").scrollTop = 1e6`)
	page.Holds(`$("#row299") && /at=2\d\d/.test(location.hash)`)
	page.Do(chromedp.Reload())
	page.Holds(`$("#row298") && !$("#row0")`)

	enter(page, "id", "deep")
	page.Holds(`text("dialog h2").startsWith("dog/deep") && text(".readout").includes("uint16 · black is 40, white 1000")`)
	page.Run(`const box = $(".canvas").getBoundingClientRect();
		$(".canvas").dispatchEvent(new MouseEvent("mousemove", {clientX: box.right - 2, clientY: box.top + 2}))`)
	page.Holds(`text(".readout b") == "x 23, y 0: 1000"`)
	page.Holds(`$$(".card h3").map(h => h.textContent).join() == "./photos,photos,grey,features" && $(".card:nth-child(4) .spark")`)
	page.Do(chromedp.KeyEvent(kb.ArrowLeft))
	page.Holds(`text("dialog h2").startsWith("dog/298")`)
	page.Do(chromedp.KeyEvent(kb.Escape))
	page.Holds(`!$("dialog").open`)
	page.Run(`location.hash = "data?ref=photos&sort=-id"`)
	page.Holds(`text("#row0") == "dog/deep"`)
	page.Run(`$(".rows").focus()`)
	page.Do(chromedp.KeyEvent(kb.ArrowRight + kb.ArrowRight + kb.Enter))
	page.Holds(`text("dialog h2").startsWith("dog/298")`)

	page.Run(`location.hash = "data?ref=score:page&open=0"`)
	page.Holds(`$("iframe[sandbox]")`)

	page.Run(`location.hash = "plot?ref=features&x=index()&y=features.pc1&box=9.5,19.5,-1e9,1e9"`)
	page.Holds(`text(".picked h3") == "10 rows in the box" && $("#row9 img")?.naturalWidth == 20 && text(".summary") == "300 points"`)
	page.Holds(`text(".legend").includes("cat") && !$("#injected") && document.title != "injected"`)
	page.Do(chromedp.EmulateViewport(360, 700))
	page.Holds(`document.documentElement.scrollWidth <= 360`)
}

func TestRunsChangesAndGC(t *testing.T) {
	s := newSite(t)
	s.run()
	s.write("photos/cat/150.png", photo(1))
	s.write("photos/cat/new.png", photo(2))
	s.write("score.sh", script+"# a note\n")
	s.run()
	s.run("size=30")
	page := s.open("runs?sort=-accuracy")
	page.Holds(`/^@3\s+30\s+\w+\s+0.300/.test(text(".tables tbody tr")) && $(".paper img")?.naturalWidth && $$(".history a").length == 3`)
	page.Click(`.history [data-key="2"]`)
	page.Holds(`text(".end").startsWith("1 row changed") && text(".pairs figcaption") == "cat/150"`)
	page.Holds(`text(".kinds").includes("1 row added")`)
	page.Holds(`$$(".halves img").filter(image => image.naturalWidth).length == 2 && text(".edit .added") == "+# a note"`)
	page.Run(`location.hash = "compare?against=2&run=3"`)
	page.Holds(`text(".cause").includes("size: 24 -> 30")`)
	page.Holds(`$$(".halves img").slice(0, 2).map(image => image.naturalWidth).join() == "24,30"`)

	page.Run(`location.hash = "data?ref=photos&run=1"`)
	page.Holds(`$("#row0 img")?.naturalWidth`)
	must(upkeep.Collect(t.Context(), s.project.Store, upkeep.CollectOptions{Project: s.project, Library: s.library, KeepRuns: 1}))
	page.Holds(`text(".rows").includes("there is no run @1, since gc has removed it") && !$("#row0")`)
}

func TestPipelineFollowsARun(t *testing.T) {
	s := newSite(t)
	page := s.open("pipeline")
	page.Holds(`$$(".box.run").length == 2 && $$(".box.maybe").length == 2 && text(".jobs").includes("never run")`)
	page.Click(`.box[data-key="score"]`)

	gate, ended := filepath.Join(s.project.Dir, "gate"), make(chan bool)
	go func() {
		s.run("gate=" + gate)
		close(ended)
	}()
	page.Holds(fmt.Sprintf(`$(".box.running[data-key=score]") && /^Running/.test(text("#activity")) && text(".log") == %q`,
		"begun "+marked))
	s.write("gate", "")
	<-ended
	page.Holds(`$$(".box.fresh").length == 4 && !text("#activity") && text(".output").includes("2 rows")`)

	s.run("gate=fail")
	page.Holds(`$(".box.failed[data-key=score]") && text(".job .error").includes("status 3")`)
	s.write("pipeline.yaml", pipelineFile+"  broken: {uses: image.lgo}\n")
	page.Holds(`text(".caution").includes("image.lgo") && $$(".box").length == 6`)
	page.Run(`location.hash = "data?ref=score:metrics"`)
	page.Holds(`text(".caution") == "Not made by run @2: score (failed; from run @1)." && !$("#injected")`)
}
