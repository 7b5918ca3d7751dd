package cli

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// command is the user's COMMAND. Its arguments may hold credentials, so they
// are never shown.
type command struct {
	process *exec.Cmd
	// done is closed once it has exited, and err says how.
	done     chan struct{}
	err      error
	exitedAt time.Time
}

// newCommand finds the program, so that a typing mistake shows before anything starts.
func newCommand(args []string) (*command, error) {
	if _, err := exec.LookPath(args[0]); err != nil {
		return nil, fmt.Errorf("COMMAND cannot be run: %w", err)
	}
	process := exec.Command(args[0], args[1:]...) //nolint:noctx // The user's own, stopped by signal.
	return &command{process: process, done: make(chan struct{})}, nil
}

func (c *command) start(stdout, stderr io.Writer) {
	c.process.Stdin, c.process.Stdout, c.process.Stderr = os.Stdin, stdout, stderr
	c.process.WaitDelay = time.Second // For children of its own that keep its output open.
	c.err = c.process.Start()
	if c.err != nil {
		close(c.done)
		return
	}
	go func() {
		defer close(c.done)
		if err := c.process.Wait(); !c.process.ProcessState.Success() {
			c.err, c.exitedAt = err, time.Now()
		}
	}()
}

// Exited reports whether it has ended, or could not start.
func (c *command) Exited() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// Failure says how it failed, or "" if it hasn't.
func (c *command) Failure() string {
	if c == nil || !c.Exited() || c.err == nil {
		return ""
	}
	return c.err.Error()
}

// failureBefore is Failure, unless the signal that came at that time explains
// it: Ctrl-C reaches COMMAND straight from the terminal, and may do so first.
func (c *command) failureBefore(signalled time.Time) string {
	if failure := c.Failure(); failure != "" && signalled.Sub(c.exitedAt) > time.Second/2 {
		return failure
	}
	return ""
}

// signal passes a signal on.
func (c *command) signal(s os.Signal) {
	if c != nil && c.process.Process != nil && c.process.Process.Signal(s) != nil {
		_ = c.process.Process.Kill() // Windows has no signals. Anywhere else, it has exited.
	}
}

// reap gives it until the deadline to exit, and then kills it.
func (c *command) reap(deadline time.Time) {
	if c == nil || c.process.Process == nil {
		return
	}
	select {
	case <-c.done:
	case <-time.After(time.Until(deadline)):
		_ = c.process.Process.Kill() // It may have exited just now.
	}
}
