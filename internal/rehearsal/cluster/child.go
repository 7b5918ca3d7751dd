package cluster

import (
	"os/exec"
	"runtime"
)

// StartChild starts cmd in a process group of its own, so that Ctrl-C reaches
// only this process, which can then clean up in order. On Linux the child is
// killed if this process dies. The channel gets the result of cmd.Wait.
func StartChild(cmd *exec.Cmd) (exited <-chan error, err error) {
	cmd.SysProcAttr = childAttributes()
	started, waited := make(chan error), make(chan error, 1)
	go func() {
		// The kernel ties the child to the thread that forked it, not to the process.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			waited <- cmd.Wait()
		}
	}()
	return waited, <-started
}
