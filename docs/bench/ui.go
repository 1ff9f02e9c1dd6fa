package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/dustin/go-humanize"

	"github.com/fovea-dag/fovea/internal/testenv/browser"
)

// screenIsFull holds when each picture that shows has come.
const screenIsFull = `(images => images.length >= 24 && images.every(image => image.naturalWidth))` +
	`($$(".face img").filter(image => image.getBoundingClientRect().top < innerHeight))`

// browse has three runs of 100,000 images: the first, one with a photograph replaced, and one with another filter.
func browse() {
	const count = 100_000
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		return
	}
	dir := project(map[string]string{"pipeline.yaml": importPipeline})
	path := func(i int) string {
		return filepath.Join(dir, "photos", fmt.Sprint("class", i%10), fmt.Sprintf("%06d.jpg", i))
	}
	each(count, func(i int) { saveJPEG(path(i), scene(i, 96, 96), 90) })
	run(dir, "fovea", "run", "--set", "with={size: 96}")
	saveJPEG(path(count-1), scene(0, 96, 96), 90)
	run(dir, "fovea", "run", "--set", "with={size: 96}")
	run(dir, "fovea", "run", "--set", "with={size: 96, channels: 1}")
	run(dir, "sync")

	server := exec.Command("fovea", "-C", dir, "ui", "--no-open")
	out, err := server.StdoutPipe()
	must(err)
	must(server.Start())
	address, err := bufio.NewReader(out).ReadString('\n')
	must(err)
	page, stop := browser.Start(chromium, log.Fatal)
	defer stop()
	page.Do(chromedp.EmulateViewport(1400, 900))
	timed := func(work string, act func(), done string) {
		time.Sleep(2 * time.Second) // as a person would look
		start := time.Now()
		act()
		page.Holds(done)
		fmt.Printf("| %s | %v | | |\n", work, time.Since(start).Round(10*time.Millisecond))
	}
	visit := func(view string) func() { return func() { page.Run(fmt.Sprintf(`location.hash = %q`, view)) } }
	starts := func(caption string) string { return fmt.Sprintf(`text("#row0") == %q && %s`, caption, screenIsFull) }

	timed("100,000 images: the first screen", func() { page.Do(chromedp.Navigate(strings.TrimSpace(address) + "#data?ref=photos&run=2")) },
		screenIsFull)
	for _, share := range []float64{0.31, 0.77, 0.52} {
		timed("A jump", func() {
			page.Run(fmt.Sprintf(`window.left = $(".face"); $(".rows").scrollTop = %g * $(".rows").scrollHeight`, share))
		},
			`!left.isConnected && `+screenIsFull)
	}
	timed("A filter by label", visit("data?ref=photos&run=2&where=label=='class7'"), starts("class7/000007"))
	timed("A sort by label", visit("data?ref=photos&run=2&sort=-label"), starts("class9/000009"))
	timed("A filter that leaves one row of each part", visit("data?ref=photos&run=2&where=index()%25100==1"), starts("class0/000010"))
	timed("The changed picture, where one changed", visit("compare?against=1&run=2"),
		`$$(".face img").filter(i => i.naturalWidth).length == 2`)
	timed("The first changed pictures, where all did", visit("compare?against=2&run=3"), screenIsFull)

	visit("data?ref=photos&run=2")()
	page.Holds(starts("class0/000000"))
	for step := 1; step <= 300; step++ {
		page.Run(fmt.Sprintf(`window.left = $(".face"); $(".rows").scrollTop = %d / 300 * $(".rows").scrollHeight`, step))
		page.Holds(`!left.isConnected && ` + screenIsFull)
	}
	must(server.Process.Signal(os.Interrupt))
	must(server.Wait())
	fmt.Printf("| The server's peak memory, after all that and 300 screens from top to bottom | %s | | |\n",
		humanize.Bytes(uint64(server.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)<<10))
	must(os.RemoveAll(dir))
}
