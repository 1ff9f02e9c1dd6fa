package main

import (
	"errors"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/fovea-dag/fovea/internal/testenv"
)

func inRoot(path string) string { return filepath.Join(testenv.Root(), path) }

// TestMain lets scripts say fovea without exec. What they run is the real program, which comes first on PATH.
func TestMain(m *testing.M) { testscript.Main(withProgram{m}, map[string]func(){"fovea": nil}) }

type withProgram struct{ *testing.M }

// Run builds the program, unless this is a test that another has started.
func (m withProgram) Run() int {
	if signal.Ignored(syscall.SIGHUP) { // as under nohup, whose deafness the scripts' programs would inherit
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	const builtIn = "FOVEA_E2E_BIN"
	bin := os.Getenv(builtIn)
	if bin == "" {
		var err error
		bin, err = os.MkdirTemp("", "fovea-e2e")
		if err != nil {
			log.Panic(err)
		}
		defer os.RemoveAll(bin)
		output, err := exec.Command("go", "build", "-buildvcs=false", "-o", filepath.Join(bin, "fovea"), testenv.Root()).CombinedOutput()
		if err != nil {
			log.Panicf("%v\n%s", err, output)
		}
	}
	if err := errors.Join(os.Setenv(builtIn, bin), os.Setenv("PATH", bin+":"+os.Getenv("PATH"))); err != nil {
		log.Panic(err)
	}
	return m.M.Run()
}
