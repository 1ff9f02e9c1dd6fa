package main

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/fovea-dag/fovea/internal/testenv"
)

// TestScripts runs testdata/script/*.txtar, which beside testscript's own commands have these:
//
//	exits CODE PROGRAM ARG...   exec, with the exit code that is expected
//	await PATH                  wait until a file exists
//	need PROGRAM [MODULE...]    skip without a program, or without modules of python3
//
// The condition [reflinks] holds if the temporary folder's file system has them, and [long] among the long tests.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", UpdateScripts: os.Getenv("FOVEA_UPDATE_SCRIPTS") != "",
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", testenv.Root())
			env.Setenv("HOME", env.WorkDir+"/.home")
			env.Values[testKey{}] = env.T()
			return os.Mkdir(env.Getenv("HOME"), 0o777)
		},
		Condition: func(name string) (bool, error) {
			switch name {
			case "long":
				return testenv.IsLong(), nil
			case "reflinks":
				probe := exec.Command("bash", "-c", "echo >a && { cp --reflink=always a b || cp -c a b; }")
				probe.Dir = t.TempDir()
				return probe.Run() == nil, nil
			}
			return false, errors.New("unknown condition " + name)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "await": await, "need": need},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, is := errors.AsType[*exec.ExitError](err); is {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, not %s", code, args[0])
	}
}

func await(ts *testscript.TestScript, _ bool, args []string) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
	}
	ts.Fatalf("%s did not appear", args[0])
}

func need(ts *testscript.TestScript, _ bool, args []string) {
	needs(ts.Value(testKey{}).(testing.TB), args)
}

// needs takes a program and, if that is python3, its modules.
func needs(t testing.TB, words []string) {
	testenv.Program(t, words[0])
	if len(words) > 1 {
		testenv.Python(t, words[1:]...)
	}
}

type testKey struct{}
