package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/fovea-dag/fovea/pipeline/internal/describe/graph"
)

// A Supervisor starts commands, and ends them when Fovea dies, however it dies.
// It is a shell that reads a pipe: each command announces itself there before
// doing anything else, and the pipe closes with Fovea.
type Supervisor struct {
	// Grace is how long a command has between SIGTERM and SIGKILL, if not three seconds.
	Grace time.Duration

	once  sync.Once
	err   error
	bash  string
	pipe  *os.File
	shell *exec.Cmd
	// running has the *sentSignals of each command, by its leader.
	running sync.Map
}

const supervise = `trap '' INT TERM HUP
while read -r line; do
  case $line in +*) live[${line#+}]=1 ;; -*) unset "live[${line#-}]" ;; esac
done
`

// The supervisor's last step also reaches what has left a command's process group, as timeout(1) does.
// The pkill of macOS cannot select a session, so there it follows each process's children.
const (
	killSessions = `for leader in ${!live[@]}; do kill -KILL -- -$leader; done
for leader in ${!live[@]}; do pkill -KILL -s $leader; done`

	killDescendants = `end() {
  kill -STOP $1
  for child in $(pgrep -P $1); do end $child; done
  kill -KILL -- -$1 $1
}
for leader in ${!live[@]}; do end $leader; done`
)

const announce = `echo "+$$" >&3; exec 3>&-; `

// grace is how long a process is waited for before it is killed.
const grace = 3 * time.Second

func (s *Supervisor) start() {
	s.bash, s.err = exec.LookPath("bash")
	if s.err != nil {
		s.err = errors.New("commands are run by bash, which is not on PATH")
		return
	}
	var from *os.File
	from, s.pipe, s.err = os.Pipe()
	if s.err != nil {
		return
	}
	defer from.Close()
	s.shell = &exec.Cmd{
		Path: s.bash, Args: []string{"fovea-supervisor", "-c", supervise + lastStep}, Dir: "/",
		Env: []string{"PATH=" + os.Getenv("PATH")}, Stdin: from, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	s.err = s.shell.Start()
}

// Close ends the supervisor, if it was ever needed.
func (s *Supervisor) Close() {
	if s.shell != nil && s.err == nil {
		_ = s.pipe.Close()
		_ = s.shell.Wait() // its status is that of its last kill
	}
}

// A script is bash text to run in a folder, behind a `shell` prefix if there is one.
type script struct {
	text, dir   string
	env, prefix []string
	outputs     []graph.Output
	// killed, if set, is told which programs it left running.
	killed func(programs []string)
}

var strict = []string{"bash", "-euo", "pipefail", "-c"}

// run returns when the script's shell has ended, and all that it started.
func (s *Supervisor) run(ctx context.Context, sc script, output io.Writer) error {
	s.once.Do(s.start)
	if s.err != nil {
		return s.err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	args := append(strict[:4:4], announce+sc.text, "bash")
	if len(sc.prefix) > 0 {
		args = append(append(append([]string{"bash", "-c", announce + `exec "$@"`, "shell"}, sc.prefix...), strict...), sc.text)
	}
	from, to, err := os.Pipe()
	if err != nil {
		return err
	}
	defer from.Close()
	cmd := &exec.Cmd{
		Path: s.bash, Args: args, Dir: sc.dir, Env: sc.env, Stdout: to, Stderr: to,
		ExtraFiles: []*os.File{s.pipe}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	began := time.Now()
	err = cmd.Start()
	_ = to.Close()
	if errors.Is(err, syscall.E2BIG) {
		return errors.New("its variables are too long for a process; put the long value in a file, and list that under in")
	} else if err != nil {
		return err
	}
	leader := cmd.Process.Pid
	defer fmt.Fprintf(s.pipe, "-%d\n", leader)
	drained := make(chan error, 1)
	go func() {
		_, err := io.CopyBuffer(output, struct{ io.Reader }{from}, make([]byte, 4096))
		_, _ = io.Copy(io.Discard, from) // a command must not block because its log cannot be written
		drained <- err
	}()
	sent := &sentSignals{}
	s.running.Store(leader, sent)
	defer s.running.Delete(leader)
	ended := make(chan struct{})
	defer context.AfterFunc(ctx, func() {
		if errors.Is(context.Cause(ctx), ErrTerminated) {
			return
		}
		signalSession(leader, syscall.SIGTERM)
		select {
		case <-ended:
		case <-time.After(cmp.Or(s.Grace, grace)):
			sent.kill(leader)
		}
	})()
	err = cmd.Wait()
	killed, unfinished := endSession(ctx, leader, began, sc, sent)
	close(ended)
	_ = from.SetReadDeadline(time.Now().Add(time.Second)) // a daemon may hold the pipe for ever
	logErr := <-drained
	if errors.Is(logErr, os.ErrDeadlineExceeded) {
		logErr = nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	forwarded := syscall.Signal(sent.forwarded.Load())
	if forwarded != 0 {
		return fmt.Errorf("the command was sent %s, so it may have stopped early", unix.SignalName(forwarded))
	}
	if exit, is := errors.AsType[*exec.ExitError](err); is {
		return describeExit(exit.Sys().(syscall.WaitStatus))
	}
	err = errors.Join(err, logErr, unfinished)
	if err == nil && len(killed) > 0 && sc.killed != nil {
		sc.killed(killed)
	}
	return err
}

func describeExit(status syscall.WaitStatus) error {
	if status.Signal() == syscall.SIGKILL || status.ExitStatus() == 128+int(syscall.SIGKILL) {
		return errors.New("the command was killed (SIGKILL), as happens when memory runs out")
	}
	if status.Signaled() {
		return fmt.Errorf("the command was ended by a signal: %v", status.Signal())
	}
	if status.ExitStatus() == 128+int(syscall.SIGPIPE) {
		return errors.New("the command exited with status 141: a program wrote to a pipe whose reader, such as head, " +
			"had finished, and pipefail is set")
	}
	return fmt.Errorf("the command exited with status %d", status.ExitStatus())
}
