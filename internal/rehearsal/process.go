package rehearsal

import (
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

// stopGrace is how long the operator has between SIGTERM and SIGKILL.
const stopGrace = 5 * time.Second

// operatorProcess is COMMAND, with whatever it starts. Its arguments may hold credentials,
// so they are never shown.
type operatorProcess struct {
	command      []string
	surroundings surroundings
	log          *operatorLog
	// onExit is told if it ends without being asked to.
	onExit func(error)

	// stopRunning is nil while it is not running.
	stopRunning func()
}

func (p *operatorProcess) start(release string) error {
	output, input, err := os.Pipe()
	if err != nil {
		return err
	}
	defer input.Close()
	cmd := exec.Command(p.command[0], p.command[1:]...) //nolint:noctx // Its whole group is stopped by signal.
	cmd.Env, cmd.Stdout, cmd.Stderr = p.surroundings.environment(release), input, input
	waited, err := cluster.StartChild(cmd)
	if err != nil {
		_ = output.Close() // Nothing was written.
		return fmt.Errorf("COMMAND cannot be run: %w", err)
	}

	var asked atomic.Bool
	exited, gone := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(exited)
		how := "exit status 0"
		if err := <-waited; err != nil {
			how = err.Error()
		}
		if !asked.Load() {
			p.onExit(setback{why: fmt.Sprintf("the operator exited at %s (%s)", release, how), exited: true})
		}
	}()
	go func() {
		defer close(gone)
		p.log.copy(release, output) // Until its children too have ended.
		<-exited
	}()
	p.stopRunning = func() {
		asked.Store(true)
		group := -cmd.Process.Pid
		_ = syscall.Kill(group, syscall.SIGTERM) // These fail only if all have ended.
		select {
		case <-gone:
		case <-time.After(stopGrace):
		}
		_ = syscall.Kill(group, syscall.SIGKILL)
		_ = output.SetReadDeadline(time.Now().Add(time.Second)) // A child that left the group may hold it open.
		<-gone
		_ = output.Close()
	}
	return nil
}

func (p *operatorProcess) stop() {
	if p.stopRunning != nil {
		p.stopRunning()
		p.stopRunning = nil
	}
}
