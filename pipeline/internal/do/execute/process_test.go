package execute

import (
	"bufio"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fovea-dag/fovea/internal/testenv"
)

// The way of macOS works on Linux too, so it is tried everywhere.
func TestKillingDescendantsReachesOtherProcessGroups(t *testing.T) {
	testenv.Program(t, "pgrep")
	command := exec.Command("bash", "-c", `set -m; (sleep 60 & echo started; wait) & wait`)
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	output, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	leader := command.Process.Pid
	defer command.Wait() //nolint:errcheck // it is killed
	defer killSession(leader)
	if _, err := bufio.NewReader(output).ReadString('\n'); err != nil || len(members(leader)) != 3 {
		t.Fatal(members(leader), err)
	}

	supervisor := exec.Command("bash", "-c", supervise+killDescendants)
	supervisor.Stdin = strings.NewReader("+" + strconv.Itoa(leader) + "\n")
	said, _ := supervisor.CombinedOutput() // its status is that of its last kill
	for deadline := time.Now().Add(10 * time.Second); len(members(leader)) > 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%v survive:\n%s", members(leader), said)
		}
	}
}
