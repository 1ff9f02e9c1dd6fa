package execute

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/fovea-dag/fovea/internal/xslices"
	"golang.org/x/sys/unix"
)

// members lists the live processes of a session. That reaches further than a
// process group, which timeout(1) and `set -m` leave.
func members(leader int) []int {
	return slices.DeleteFunc(processes(), func(pid int) bool {
		session, err := unix.Getsid(pid)
		return err != nil || session != leader || isZombie(pid)
	})
}

func signalSession(leader int, signal syscall.Signal) {
	found := members(leader)
	for _, pid := range found {
		_ = syscall.Kill(pid, signal)
	}
	if len(found) == 0 { // as where processes cannot be listed
		_ = syscall.Kill(-leader, signal)
	}
}

// An unfinishedError means that a shell ended before a process that was writing its output.
type unfinishedError struct{ program, output string }

func (e *unfinishedError) Error() string {
	return fmt.Sprintf("the script ended while %s was still writing %s; end it with wait, or with wait $! after >(...)",
		e.program, e.output)
}

// instant is too short for process ids to wrap around.
const instant = 100 * time.Millisecond

// endSession kills what a shell left running, and names it. There is a moment
// for a `tee` to finish its log, and longer for a process that has one of the
// outputs open. One that was interrupted may be saving a checkpoint, and has until the command is killed.
func endSession(ctx context.Context, leader int, began time.Time, sc script, sent *sentSignals) (killed []string, err error) {
	var left []int
	if time.Since(began) > instant || !noneSince(leader) {
		left = members(leader)
	}
	for start := time.Now(); len(left) > 0; left = members(leader) {
		err = sc.unfinished(left)
		patience := 200 * time.Millisecond
		if err != nil {
			patience = grace
		}
		if time.Since(start) > patience && (ctx.Err() == nil || sent.killed.Load()) {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	if len(left) == 0 {
		_ = syscall.Kill(-leader, syscall.SIGKILL)
		return nil, nil
	}
	killed = xslices.Map(left, programOf)
	killSession(leader)
	return killed, err
}

// killSession repeats itself, since a process may start another before its own turn.
func killSession(leader int) {
	_ = syscall.Kill(-leader, syscall.SIGKILL)
	for start := time.Now(); len(members(leader)) > 0 && time.Since(start) < grace; time.Sleep(time.Millisecond) {
		signalSession(leader, syscall.SIGKILL)
	}
}

func (sc script) unfinished(pids []int) error {
	dir, _ := filepath.EvalSymlinks(sc.dir) // the kernel names open files without links
	for _, pid := range pids {
		for _, file := range filesBeingWritten(pid) {
			for _, output := range sc.outputs {
				if strings.HasPrefix(file+"/", filepath.Join(dir, output.Path)+"/") {
					return &unfinishedError{programOf(pid), output.Path}
				}
			}
		}
	}
	return nil
}
