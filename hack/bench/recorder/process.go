package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

// process is a monitor or an informer that is being measured.
type process struct {
	cmd            *exec.Cmd
	exited         <-chan error
	stdout, stderr bytes.Buffer
}

// usage is what a process took in its whole life.
type usage struct{ megabytes, cpuSeconds, stopSeconds float64 }

func (b *bench) startMonitor(ctx context.Context, cluster *testcluster.Cluster, url string) (*process, error) {
	artifacts, err := os.MkdirTemp(b.dir, "artifacts")
	if err != nil {
		return nil, err
	}
	return b.start(ctx, cluster, url, b.monitor, "run", "--scope", "all", "--output", "json", "--artifact-dir", artifacts)
}

// start returns once the process has the cluster's state.
func (b *bench) start(
	ctx context.Context, cluster *testcluster.Cluster, url, program string, args ...string,
) (*process, error) {
	dir, err := os.MkdirTemp(b.dir, "process")
	if err != nil {
		return nil, err
	}
	kubeconfig, ready := filepath.Join(dir, "kubeconfig"), filepath.Join(dir, "ready")
	if err := cluster.WriteKubeconfig(kubeconfig, url, testcluster.Admin); err != nil {
		return nil, err
	}
	args = append(args, "--kubeconfig", kubeconfig, "--ready-file", ready)
	p := &process{cmd: exec.CommandContext(ctx, program, args...)}
	p.cmd.Stdout, p.cmd.Stderr = &p.stdout, &p.stderr
	p.exited, err = testcluster.StartChild(p.cmd)
	if err != nil {
		return nil, err
	}
	for {
		select {
		case err := <-p.exited:
			return nil, fmt.Errorf("%s ended early: %w\n%s", program, err, &p.stderr)
		case <-time.After(20 * time.Millisecond):
		}
		if _, err := os.Stat(ready); err == nil {
			return p, nil
		}
	}
}

// stop sends SIGTERM and waits. The peak is read from /proc until the end,
// since the one in rusage starts from that of the parent.
func (p *process) stop() (u usage, err error) {
	began := time.Now()
	u.megabytes = p.peak()
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		return u, err
	}
	for {
		select {
		case exit := <-p.exited:
			u.stopSeconds = time.Since(began).Seconds()
			u.cpuSeconds = (p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()).Seconds()
			if code := p.cmd.ProcessState.ExitCode(); code == 2 || code < 0 {
				err = fmt.Errorf("%s: %w\n%s", p.cmd.Path, exit, &p.stderr)
			}
			return u, err
		case <-time.After(time.Millisecond):
			u.megabytes = max(u.megabytes, p.peak())
		}
	}
}

// peak is 0 once the process has gone.
func (p *process) peak() float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	var kilobytes float64
	if _, rest, found := bytes.Cut(status, []byte("VmHWM:")); found {
		_, _ = fmt.Sscan(string(rest), &kilobytes)
	}
	return kilobytes / 1024
}
