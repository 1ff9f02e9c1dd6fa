package execute

import "golang.org/x/sys/unix"

const lastStep = killDescendants

// A process may end at any moment, so here an error only means that there is nothing to tell.

func processes() (pids []int) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, process := range all {
		pids = append(pids, int(process.Proc.P_pid))
	}
	return pids
}

func noneSince(int) bool { return false }

func isZombie(pid int) bool {
	const zombie = 5
	process, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err != nil || process.Proc.P_stat == zombie
}

func programOf(pid int) string {
	process, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return ""
	}
	return unix.ByteSliceToString(process.Proc.P_comm[:])
}

// filesBeingWritten would need libproc, and so cgo.
func filesBeingWritten(int) []string { return nil }
