package execute

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
)

// ErrTerminated is the cause with which a caller ends a context if it will signal and kill the commands itself.
var ErrTerminated = errors.New("a signal ended it")

// sentSignals is what a running command has been sent.
type sentSignals struct {
	forwarded atomic.Int32 // the last, or 0
	killed    atomic.Bool
}

func (sent *sentSignals) kill(leader int) {
	killSession(leader)
	sent.killed.Store(true)
}

func (s *Supervisor) commands(yield func(leader int, sent *sentSignals) bool) {
	s.running.Range(func(leader, sent any) bool { return yield(leader.(int), sent.(*sentSignals)) })
}

// Forward gives a signal to the running commands' programs that handle it.
// Such a command fails even if it exits with 0, since it may have saved a part of its work and stopped.
// If none handles it, SIGTERM goes to them all, and any other signal to none.
func (s *Supervisor) Forward(signal syscall.Signal) {
	for leader, sent := range s.commands {
		pids := handlers(members(leader), signal)
		if len(pids) == 0 && signal == syscall.SIGTERM {
			signalSession(leader, signal)
		}
		for _, pid := range pids {
			sent.forwarded.Store(int32(signal))
			_ = syscall.Kill(pid, signal)
		}
	}
}

// Kill ends every process of the running commands.
func (s *Supervisor) Kill() {
	for leader, sent := range s.commands {
		sent.kill(leader)
	}
}

// handlers picks the outermost processes that handle a signal. Any other would die of it, or get it twice.
//
// Bash with an EXIT trap catches every signal only to die of it, and a container's runtime only to pass it to the
// shell inside. So a process that also catches SIGVTALRM, which nobody asks for, is picked only if there is no other.
func handlers(pids []int, signal syscall.Signal) []int {
	parents := map[int]int{}
	var deliberate, catchAll []int
	for _, pid := range pids {
		parent, handled := readStatus(pid)
		parents[pid] = parent
		switch {
		case !handled.has(signal):
		case handled.has(syscall.SIGVTALRM):
			catchAll = append(catchAll, pid)
		default:
			deliberate = append(deliberate, pid)
		}
	}
	picked := deliberate
	if len(picked) == 0 {
		picked = catchAll
	}
	return slices.DeleteFunc(slices.Clone(picked), func(pid int) bool {
		for above := parents[pid]; above != 0; above = parents[above] {
			if slices.Contains(picked, above) {
				return true
			}
		}
		return false
	})
}

type signalSet uint64

func (set signalSet) has(signal syscall.Signal) bool { return set&(1<<(signal-1)) != 0 }

// readStatus counts a blocked signal as handled, since srun and others wait for theirs in a thread.
// Without /proc, or for a process that has ended, it returns zeros.
func readStatus(pid int) (parent int, handled signalSet) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	for line := range strings.Lines(string(status)) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":\t")
		switch name {
		case "PPid":
			parent, _ = strconv.Atoi(value)
		case "SigCgt", "SigBlk":
			mask, _ := strconv.ParseUint(value, 16, 64)
			handled |= signalSet(mask)
		}
	}
	return parent, handled
}
