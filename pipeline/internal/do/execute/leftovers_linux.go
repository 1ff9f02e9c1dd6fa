package execute

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

const lastStep = killSessions

// A process may end at any moment, so here an error only means that there is nothing to tell.

func processes() (pids []int) {
	proc, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer proc.Close()
	names, _ := proc.Readdirnames(0)
	for _, name := range names {
		if name[0] <= '9' {
			pid, _ := strconv.Atoi(name)
			pids = append(pids, pid)
		}
	}
	return pids
}

// noneSince reports that no process started since a leader is in its session,
// if those are few enough to ask. Listing a busy machine's takes longer than a short job.
func noneSince(leader int) bool {
	text, _ := os.ReadFile("/proc/sys/kernel/ns_last_pid")
	last, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	if last < leader || last > leader+100 {
		return false
	}
	for pid := leader + 1; pid <= last; pid++ {
		if session, _ := unix.Getsid(pid); session == leader {
			return false
		}
	}
	return true
}

func isZombie(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err != nil || bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" Z"))
}

func programOf(pid int) string {
	name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", pid))
	return strings.TrimSpace(string(name))
}

func filesBeingWritten(pid int) (paths []string) {
	links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	for _, link := range links {
		if info, err := os.Lstat(link); err == nil && info.Mode()&0o200 != 0 { // a link's mode is that of the open
			path, _ := os.Readlink(link)
			paths = append(paths, path)
		}
	}
	return paths
}
