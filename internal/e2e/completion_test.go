package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fovea-dag/fovea/internal/testenv"
)

// TestCompletion presses Tab in real shells, in a terminal, and looks at what the line has become.
func TestCompletion(t *testing.T) {
	const project = `params: {sigma: 0.6, limit: 3}
stages:
  images: {uses: fractal.quatjul, with: {size: 4}}
  fit: {run: 'touch "$model" "$trace"', matrix: {seed: [1, 22]}, out: {model: m, trace: t}}
`
	// What is typed before Tab, and the words after X is typed next, which show whether a space was added.
	lines := [][2]string{
		{"fovea stat", "status X"},
		{"fovea help stat", "help status X"},
		{"fovea run --keep-g", "run --keep-going X"},
		{"fovea run ima", "run images X"},
		{"fovea run fit/", "run fit/seed=X"},
		{"fovea run fit/seed=2", "run fit/seed=22 X"},
		{"fovea show fit:tr", "show fit:trace X"},
		{"fovea show fit/seed=1:mo", "show fit/seed=1:model X"},
		{"fovea show images@ba", "show images@baseline X"},
		{"fovea show images --format js", "show images --format jsonl X"},
		{"fovea show images --format=c", "show images --format=csv X"},
		{"fovea run --set sig", "run --set sigma=X"},
		{"fovea run --set images.bai", "run --set images.bailout=X"},
		{"fovea run --set limit=./notes.t", "run --set limit=./notes.txt X"},
		{"fovea kinds image.eq", "kinds image.equalize X"},
		{"fovea init --example pyt", "init --example python X"},
		{"fovea -f not", "-f notes.txt X"},
		{`fovea -C ~/other\ one run els`, "-C HOME/other one run elsewhere X"},
		{"fovea check ima", "check imaX"},
	}
	for shell, start := range map[string][2]string{
		"bash": {"bash --norc --noprofile", `eval "$(fovea completion bash)"`},
		"zsh":  {"zsh -f", `bindkey -e; autoload -U compinit; compinit -D -u; eval "$(fovea completion zsh)"`},
		"fish": {"fish --no-config --private", "fovea completion fish | source"},
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			testenv.Program(t, shell)
			program, home := testenv.Program(t, "tmux"), t.TempDir()
			write := func(name, text string) error { return os.WriteFile(filepath.Join(home, name), []byte(text), 0o666) }
			err := errors.Join(os.Mkdir(filepath.Join(home, "other one"), 0o777),
				write("other one/pipeline.yaml", "stages: {elsewhere: {uses: fractal.quatjul}}"),
				write("pipeline.yaml", project), write("notes.txt", ""))
			if err != nil {
				t.Fatal(err)
			}
			run := func(command ...string) string {
				cmd := exec.Command(command[0], command[1:]...)
				cmd.Dir = home
				cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "SHELL=/bin/sh", "HISTFILE=/dev/null"}
				output, err := cmd.CombinedOutput()
				if err != nil {
					t.Fatalf("%v: %v\n%s", command, err, output)
				}
				return string(output)
			}
			tmux := func(args ...string) string {
				return run(append([]string{program, "-S", "socket", "-f", "/dev/null"}, args...)...)
			}
			run("fovea", "run", "--tag", "baseline")
			tmux("new-session", "-d", "-x", "200", start[0])
			defer tmux("kill-server")
			// enter puts echo in front of the line, and waits for what that writes.
			enter := func(keys ...string) string {
				tmux(append(append([]string{"send-keys"}, keys...), "Enter")...)
				for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
					text, _ := os.ReadFile(filepath.Join(home, "line"))
					if strings.HasSuffix(string(text), "\n") && write("line", "") == nil {
						return strings.TrimSpace(string(text))
					}
				}
				t.Fatalf("nothing came of %q:\n%s", keys, tmux("capture-pane", "-p"))
				return ""
			}
			enter(start[1] + "; echo >line")
			for _, line := range lines {
				have := enter(line[0], "Tab", "X", " >line", "C-a", "echo ")
				if want := "fovea " + strings.Replace(line[1], "HOME", home, 1); have != want {
					t.Errorf("%q became %q, not %q", line[0], have, want)
				}
			}
		})
	}
}
