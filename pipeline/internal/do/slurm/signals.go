package slurm

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/fovea-dag/fovea/pipeline/internal/do/execute"
)

// witnessLag is how long Slurm may take to reach the witness after it has signalled the worker.
const witnessLag = time.Second

// relaySignals makes sure that a command gets each of Slurm's signals once, for as long as this process lives.
// The context ends at SIGTERM.
//
// Slurm sends the SIGTERM that ends a job to all its processes, or at some sites to the worker's process group only;
// that of --signal goes to the worker alone. A witness, which like a command has a session of its own, shows which it was.
func relaySignals(ctx context.Context, supervisor *execute.Supervisor) (context.Context, error) {
	witness := exec.Command("/bin/sh", "-c", "read line")
	witness.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if _, err := witness.StdinPipe(); err != nil { // which closes with the worker
		return nil, err
	}
	if err := witness.Start(); err != nil {
		return nil, err
	}
	witnessEnded := make(chan struct{})
	go func() {
		_ = witness.Wait()
		close(witnessEnded)
	}()

	terms, others := make(chan os.Signal, 1), make(chan os.Signal, 8)
	signal.Reset(syscall.SIGTERM) // the command line would exit at the second
	signal.Notify(terms, syscall.SIGTERM)
	signal.Notify(others, syscall.SIGUSR1, syscall.SIGUSR2)
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for got := range others {
			supervisor.Forward(got.(syscall.Signal))
		}
	}()
	go func() {
		<-terms
		cancel(execute.ErrTerminated)
		select {
		case <-witnessEnded:
		case <-time.After(witnessLag):
			supervisor.Forward(syscall.SIGTERM)
		}
		<-witnessEnded
		time.Sleep(supervisor.Grace)
		supervisor.Kill()
	}()
	return ctx, nil
}
