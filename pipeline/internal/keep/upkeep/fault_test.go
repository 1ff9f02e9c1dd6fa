package upkeep

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
	"github.com/fovea-dag/fovea/pipeline/internal/do/engine"
	"github.com/fovea-dag/fovea/pipeline/internal/do/project"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk"
	"github.com/fovea-dag/fovea/pipeline/internal/identify/disk/disktest"
	"github.com/fovea-dag/fovea/stages/table"
)

const smallPipeline = `version: 1
stages:
  split:
    run: echo splitting; mkdir -p "$d/sub"; cp "$rows" "$d/sub/rows.csv"; echo fixed > "$d/same"; cp "$rows" "$t"
    in: {rows: ./rows.csv}
    out: {d: d/, t: t.csv}
  count: {run: cat "$d"/sub/* "$d/same" | wc -c > "$o", matrix: {n: [1, 2]}, in: {d: "split:d"}, out: {o: o.txt}}
  stack:
    uses: table.concat
    in: {tables: "split:t"}
    parts: 1
  each:
    run: printf 'y\n1\n' > "$o"
    in: {rows: {each: stack, columns: [x], batch: 1}}
    out: {o: o.csv}
`

const droppedStage = `  old: {run: mkdir "$o"; echo old | tee "$o/a" > "$o/b", out: {o: old/}}` + "\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var library = must(graph.NewLibrary(table.Kinds(), nil))

func write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

// tree maps the paths below a folder to their bytes, or to "/" for a folder.
func tree(dir string) map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			files[name] = "/"
		} else if err == nil {
			files[name] = string(must(os.ReadFile(filepath.Join(dir, name))))
		}
		return nil
	})
	return files
}

// outputs is the output folder without what was kept aside or is Fovea's own, and the bytes that were kept aside.
func outputs(dir string) (files map[string]string, kept []string) {
	files = tree(filepath.Join(dir, "data/out"))
	maps.DeleteFunc(files, func(name, text string) bool {
		if strings.HasPrefix(name, ".kept") && text != "/" {
			kept = append(kept, text)
		}
		return strings.HasPrefix(name, ".kept") || strings.HasPrefix(name, ".fovea")
	})
	slices.Sort(kept)
	return files, kept
}

func within(files map[string]string, folder string) map[string]string {
	files = maps.Clone(files)
	maps.DeleteFunc(files, func(name, _ string) bool { return !strings.HasPrefix(name+"/", folder+"/") })
	return files
}

func open(dir string) *project.Project {
	return must(project.Open(filepath.Join(dir, "pipeline.yaml"), ""))
}

// build runs a project, and returns its jobs' errors with its own.
func build(t testing.TB, dir string) (engine.Summary, error) {
	var failures []error
	summary, err := engine.Run(t.Context(), must(open(dir).Load(library, nil)),
		engine.RunOptions{CPUs: 1, Events: func(event engine.Event) {
			if e, is := event.(engine.Finished); is {
				failures = append(failures, e.Err)
			}
		}})
	return summary, errors.Join(append(failures, err)...)
}

func lockAndCollect(t testing.TB, dir string) error {
	proj := open(dir)
	_, _, err := WriteLock(t.Context(), proj, library, nil)
	if err == nil {
		_, err = Collect(t.Context(), proj.Store, CollectOptions{Project: proj, Library: library, KeepRuns: 1})
	}
	return err
}

// A scene is a project that is about to meet a fault.
type scene struct {
	name, dir, setting string
	// theirs are the bytes of the user's files that are in the way, sorted.
	theirs []string
}

func (s scene) act(t testing.TB, dir string) error {
	if s.name == "gc" {
		return lockAndCollect(t, dir)
	}
	_, err := build(t, dir)
	return err
}

// scenes returns projects that must all come to the outputs of a clean build.
func scenes(t *testing.T) (_ []scene, clean map[string]string) {
	now := map[string]string{"pipeline.yaml": smallPipeline, "rows.csv": "id,x\na,2\nb,3\n"}
	first, again, gc, reference := t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir()
	write(t, reference, now)
	must(build(t, reference))
	clean, _ = outputs(reference)

	write(t, first, now)
	write(t, first, map[string]string{"data/out/split": "a file where a folder goes"})

	write(t, again, map[string]string{"pipeline.yaml": smallPipeline + droppedStage, "rows.csv": "id,x\nb,3\nc,1\n"})
	must(build(t, again))
	write(t, again, now)
	write(t, again, map[string]string{"data/out/split/t.csv": "edited", "data/out/split/d/sub/notes": "put in a folder"})
	theirs := []string{"edited", "put in a folder"}

	must(0, os.CopyFS(gc, os.DirFS(again)))
	must(build(t, gc))
	return []scene{
		{"first", first, "", []string{"a file where a folder goes"}},
		{"again", again, "", theirs},
		{"gc", gc, "", theirs},
	}, clean
}

// A strike plays a scene in dir with a fault at its nth operation, which it names unless there were fewer.
type strike func(t *testing.T, s scene, dir string, n int) (operation string, succeeded bool)

// strikeEverywhere tries every operation of a small project, among the long tests, and the three tests share out all those of a
// large one. Otherwise, and on the other file systems, they share out some, each from its own first.
func strikeEverywhere(t *testing.T, first int, strike strike) {
	for i, setting := range disktest.Settings {
		t.Run(setting.Name, func(t *testing.T) {
			defer setting.Apply()()
			switch {
			case os.Getenv("FOVEA_LONG_TESTS") == "":
				strikeSome(t, first+37*i, 149, setting.Name, strike)
			case i == 0:
				strikeSome(t, 1, 1, setting.Name, strike)
			case i == 1:
				strikeSome(t, first, 3, setting.Name, strike)
			default:
				strikeSome(t, 4*first, 12, setting.Name, strike)
			}
		})
	}
}

func strikeSome(t *testing.T, first, step int, setting string, strike strike) {
	all, clean := scenes(t)
	for _, s := range all {
		s.setting = setting
		before, _ := outputs(s.dir)
		for n := first; ; n += step {
			dir := filepath.Join(t.TempDir(), "project")
			must(0, os.CopyFS(dir, os.DirFS(s.dir)))
			operation, succeeded := strike(t, s, dir, n)
			if err := s.recover(t, dir, before, clean, succeeded); err != nil {
				t.Errorf("%s, operation %d (%s): %v", s.name, n, strings.ReplaceAll(operation, dir, ""), err)
			}
			if operation == "" {
				t.Logf("%s has fewer than %d operations", s.name, n)
				if n < 10 {
					t.Error("too few for the hook to have seen them all")
				}
				break
			}
		}
	}
}

func (s scene) recover(t *testing.T, dir string, before, clean map[string]string, succeeded bool) error {
	left, _ := outputs(dir)
	for name, text := range left {
		if succeeded && clean[name] != text && text != "/" || text != before[name] && text != clean[name] {
			return fmt.Errorf("it left %s holding %q", name, text)
		}
	}
	for name, text := range clean {
		if succeeded && left[name] != text {
			return fmt.Errorf("it succeeded without %s", name)
		}
	}
	for _, folder := range []string{"split/d", "old/old", "stack/table.parquet", "each/o.parquet"} {
		is := within(left, folder)
		missing := len(is) == 0 && strings.Contains(s.setting, "exFAT") // which cannot exchange two folders
		if !missing && !maps.Equal(is, within(before, folder)) && !maps.Equal(is, within(clean, folder)) {
			return fmt.Errorf("it left %s holding %q", folder, is)
		}
	}
	proj := open(dir)
	if found := must(Check(t.Context(), proj.Store, proj, false, nil)); len(found.Faults) > 0 {
		return fmt.Errorf("fsck finds %s: %s", found.Faults[0].Path, found.Faults[0].Text)
	}
	if summary, err := build(t, dir); err != nil {
		return fmt.Errorf("the next run: %w", err)
	} else if (succeeded || s.name == "gc") && summary.Ran > 0 {
		return fmt.Errorf("the next run ran %d jobs", summary.Ran)
	}
	// A session that could not be removed has this process's id, so gc would take it for live.
	must(0, os.RemoveAll(filepath.Join(proj.Store.Dir, "sessions")))
	if err := lockAndCollect(t, dir); err != nil {
		return fmt.Errorf("the next gc: %w", err)
	}
	results := 5
	for key := range must(proj.Store.Inventory()).Results {
		if must(proj.Store.Result(key)).Rows.Partial { // of the run that met the fault, which gc may take for unfinished
			results++
		}
	}
	if found := must(Check(t.Context(), proj.Store, proj, false, nil)); len(found.Faults)+len(found.Lost) > 0 || found.Results != results {
		return fmt.Errorf("after the next run and gc, fsck finds %+v", found)
	}
	if names := entries(dir); len(names) != len([]string{".fovea", "data", "fovea.lock", "pipeline.yaml", "rows.csv"}) {
		return fmt.Errorf("the project holds %v", names)
	}
	if files, kept := outputs(dir); !maps.Equal(files, clean) {
		return fmt.Errorf("the next run left %v, not %v", slices.Sorted(maps.Keys(files)), slices.Sorted(maps.Keys(clean)))
	} else if !slices.Equal(kept, s.theirs) {
		return fmt.Errorf("what was kept aside is %q, not %q", kept, s.theirs)
	}
	return nil
}

// at calls fault for the nth operation, and for those after it if lasting. The function that it returns names the nth.
func at(n int, lasting bool, fault func(operation string) error) (stop func() string) {
	var mu sync.Mutex
	struck, lacking := "", disk.Fault
	disk.Fault = func(op, path string) error {
		if lacking != nil && lacking(op, path) != nil {
			return lacking(op, path)
		}
		mu.Lock()
		defer mu.Unlock()
		n--
		if n == 0 {
			struck = op + " " + path
		} else if n > 0 || !lasting {
			return nil
		}
		return fault(struck)
	}
	return func() string {
		disk.Fault = lacking
		return struck
	}
}

func failing(cause error, lasting bool) strike {
	return func(t *testing.T, s scene, dir string, n int) (string, bool) {
		stop := at(n, lasting, func(string) error { return cause })
		err := s.act(t, dir)
		operation := stop()
		if err != nil && !strings.Contains(err.Error(), cause.Error()) {
			t.Errorf("%s, operation %d (%s): the error hides its cause: %v", s.name, n, operation, err)
		}
		return operation, err == nil
	}
}

func TestAnyOneOperationMayFail(t *testing.T) { strikeEverywhere(t, 1, failing(syscall.EIO, false)) }

func TestTheDiskMayFillAtAnyOperation(t *testing.T) {
	strikeEverywhere(t, 2, failing(syscall.ENOSPC, true))
}

func TestAnyOperationMayBeTheLast(t *testing.T) {
	if n, err := strconv.Atoi(os.Getenv("CRASH_AT")); err == nil {
		for _, setting := range disktest.Settings {
			if setting.Name == os.Getenv("CRASH_SETTING") {
				setting.Apply()
			}
		}
		at(n, false, func(operation string) error {
			fmt.Print(operation)
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		})
		must(0, scene{name: os.Getenv("CRASH_SCENE")}.act(t, os.Getenv("CRASH_DIR")))
		return
	}
	strikeEverywhere(t, 3, func(t *testing.T, s scene, dir string, n int) (string, bool) {
		child := exec.Command(must(os.Executable()), "-test.run=^TestAnyOperationMayBeTheLast$")
		child.Env = append(os.Environ(), "CRASH_AT="+strconv.Itoa(n), "CRASH_SCENE="+s.name, "CRASH_DIR="+dir, "CRASH_SETTING="+s.setting)
		output, err := child.CombinedOutput()
		if err == nil {
			return "", true
		} else if child.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL {
			t.Fatalf("%v\n%s", err, output)
		}
		return string(output), false
	})
}
