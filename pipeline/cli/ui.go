package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/fovea-dag/fovea/pipeline/cli/internal/heap"

	"github.com/urfave/cli/v2"

	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/look/terminal"
	"github.com/fovea-dag/fovea/pipeline/internal/look/ui"
)

func (a *app) uiVerb() *cli.Command {
	return &cli.Command{
		Name: "ui", Usage: "browse the pipeline, its pictures and its runs in a web browser",
		Description: "It only reads, listens on this machine alone, and answers only at the address that it prints.\n" +
			"From elsewhere, forward any port to it with ssh -L.\n\n  fovea ui\n  fovea ui --port 8800 --no-open",
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "port", Base: 10, Usage: "listen on port `N`", DefaultText: "any that is free"},
			&cli.BoolFlag{Name: "no-open", Usage: "do not start a browser"},
		},
		Before: operands(0, 0),
		Action: a.ui,
	}
}

func (a *app) ui(c *cli.Context) error {
	proj, err := a.project(c)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", c.Int("port")))
	if err != nil {
		return project.Usagef("%w; choose another --port, or leave it out", err)
	}
	heap.Limit(ui.UsualMemory)
	pages := ui.New(c.Context, proj, a.library)
	address := "http://" + listener.Addr().String() + pages.Path
	a.out.Printf("%s\n", address)
	a.err.Printf("%s\n", a.err.Paint(terminal.Dim, "Open that in a browser. Ctrl-C stops."))
	if !c.Bool("no-open") {
		go openBrowser(address)
	}
	server := &http.Server{Handler: pages, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(c.Context, func() { _ = server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// openBrowser may fail, since the address has been printed.
func openBrowser(address string) {
	if runtime.GOOS == "darwin" {
		_ = exec.Command("open", address).Run()
	} else if os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "" { // without which it starts one in the terminal
		_ = exec.Command("xdg-open", address).Run()
	}
}
