package cli

import (
	"context"
	"os/exec"
	"syscall"
)

// shellCommand passes the command as it was typed, since cmd has its own rules for quotes.
func shellCommand(ctx context.Context, command string) *exec.Cmd {
	process := exec.CommandContext(ctx, "cmd")
	process.SysProcAttr = &syscall.SysProcAttr{
		CmdLine: `cmd /S /C "` + command + `"`, CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP,
	}
	return process
}
