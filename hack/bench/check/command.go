package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/hack/bench/peak"
)

// command is one thing that is timed, with its fastest run and its peak memory.
type command struct {
	name, input string
	args        []string
	// exit is the status that shows it did its job.
	exit int

	wall, cpu    time.Duration
	size, memory float64
}

func (c *command) run() error {
	info, err := os.Stat(c.input)
	if err != nil {
		return err
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(context.Background(), c.args[0], c.args[1:]...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "ARTIFACT_DIR="), &stderr
	began := time.Now()
	err = cmd.Run()
	wall, state := time.Since(began), cmd.ProcessState
	if state == nil {
		return fmt.Errorf("%s: %w", c.name, err)
	}
	if state.ExitCode() != c.exit {
		return fmt.Errorf("%s: exit status %d instead of %d\n%s", c.name, state.ExitCode(), c.exit, &stderr)
	}
	if c.wall == 0 || wall < c.wall {
		c.wall, c.cpu = wall, state.UserTime()+state.SystemTime()
	}
	c.size, c.memory = float64(info.Size()), max(c.memory, peak.Memory(state))
	return nil
}
