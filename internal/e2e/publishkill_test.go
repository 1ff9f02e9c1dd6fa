package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/fovea-dag/fovea/internal/testenv"
)

const (
	publishedFiles  = 60
	publishPipeline = `params: {v: 0}
stages:
  make:
    run: mkdir "$d"; for ((i = 0; i < count; i++)); do echo "$v" >"$d/$((v + i))"; done
    with: {v: $v, count: %d}
    out: {d: d/}
`
)

// publishedVersion fails unless the folder is all of one version.
func publishedVersion(t *testing.T, folder string) (version int) {
	entries, err := os.ReadDir(folder)
	if err != nil || len(entries) != publishedFiles {
		t.Fatalf("the folder has %d files: %v", len(entries), err)
	}
	if entries[0].Name() != "0" {
		version = 1
	}
	for i := range publishedFiles {
		text, err := os.ReadFile(filepath.Join(folder, fmt.Sprint(version+i)))
		if string(text) != fmt.Sprintln(version) {
			t.Fatalf("file %d of version %d holds %q: %v", i, version, text, err)
		}
	}
	return version
}

// Each run has only to restore the other version of a folder, and is killed once it has begun to.
func TestAKillLeavesTheOldFolderOrTheNew(t *testing.T) {
	kills := 20
	if testenv.IsLong() {
		kills = 500
	}
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/pipeline.yaml", fmt.Appendf(nil, publishPipeline, publishedFiles), 0o666); err != nil {
		t.Fatal(err)
	}
	command := func(version int) *exec.Cmd {
		return exec.Command("fovea", "-C", dir, "run", "--set", fmt.Sprint("v=", version))
	}
	finish := func(version int) {
		if output, err := command(version).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	finish(1)
	finish(0)
	random, window, left := rand.New(rand.NewPCG(1, 1)), 10*time.Millisecond, map[bool]int{}
	for left[true]+left[false] < kills {
		before := publishedVersion(t, dir+"/data/out/make/d")
		if err := os.RemoveAll(dir + "/data/out/.fovea/tmp"); err != nil {
			t.Fatal(err)
		}
		killed := killAfter(t, command(1-before), dir+"/data/out/.fovea/tmp", time.Duration(random.Int64N(int64(window))))
		replaced := publishedVersion(t, dir+"/data/out/make/d") != before
		// The window follows the machine's speed, so that kills fall on both sides of the swap.
		if killed {
			left[replaced]++
			window += window / 20
		} else {
			window -= window / 5
		}
	}
	finish(0)
	if _, err := os.Stat(dir + "/data/out/.kept"); err == nil {
		t.Error("some of Fovea's own files were kept aside")
	}
	t.Logf("%d kills left the old folder, and %d the new", left[false], left[true])
}

// killAfter kills a command some time after a path has appeared, and reports whether it was still running.
func killAfter(t *testing.T, cmd *exec.Cmd, path string, pause time.Duration) bool {
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for _, err := os.Stat(path); err != nil && len(ended) == 0; _, err = os.Stat(path) {
		time.Sleep(100 * time.Microsecond)
	}
	time.Sleep(pause)
	_ = cmd.Process.Kill()
	if err := <-ended; cmd.ProcessState.ExitCode() > 0 {
		t.Fatal(err)
	}
	return !cmd.ProcessState.Success()
}
