//go:build unix

package cli

import (
	"context"
	"os/exec"
	"syscall"
)

// shellCommand has a process group of its own, so that Ctrl-C spares it and its timeout ends its children too.
func shellCommand(ctx context.Context, command string) *exec.Cmd {
	process := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
	return process
}
