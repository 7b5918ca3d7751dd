package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

const policyName, exceptionsName = "demo-policy.yaml", "demo-exceptions.yaml"

var (
	//go:embed policy.yaml
	policy []byte
	//go:embed exceptions.yaml
	exceptions []byte
)

// monitor is the real binary, printing to the demo's own output.
type monitor struct {
	cmd *exec.Cmd
	// scratch holds what must stay out of the artifacts, such as the kubeconfig.
	scratch  string
	exited   <-chan error
	progress transcript
}

// startMonitor returns once the monitor is recording.
func startMonitor(ctx context.Context, cluster *testcluster.Cluster, binary, artifacts, shop string) (*monitor, error) {
	scratch, err := os.MkdirTemp("", "upgrade-monitor-demo-")
	if err != nil {
		return nil, err
	}
	m := &monitor{scratch: scratch}
	if err := m.start(ctx, cluster, binary, artifacts, shop); err != nil {
		m.close()
		return nil, fmt.Errorf("starting the monitor: %w", err)
	}
	return m, nil
}

func (m *monitor) start(ctx context.Context, cluster *testcluster.Cluster, binary, artifacts, shop string) error {
	kubeconfig, readyFile := filepath.Join(m.scratch, "kubeconfig"), filepath.Join(m.scratch, "ready")
	policyFile, exceptionsFile := filepath.Join(artifacts, policyName), filepath.Join(artifacts, exceptionsName)
	if err := os.MkdirAll(artifacts, 0o755); err != nil {
		return err
	}
	err := errors.Join(
		os.WriteFile(policyFile, policy, 0o644),
		os.WriteFile(exceptionsFile, exceptions, 0o644),
		cluster.WriteKubeconfig(kubeconfig, cluster.API.URL, testcluster.Admin),
	)
	if err != nil {
		return err
	}

	say("Running %s, with a policy that gives console 3s to update, "+
		"a probe, a deadline, and a hook that prints one event", binary)
	// The built-in exceptions change over time, and the demo's outcome must not.
	m.cmd = exec.CommandContext(ctx, binary, "run",
		"--kubeconfig", kubeconfig, "--artifact-dir", artifacts, "--ready-file", readyFile,
		"--policy", policyFile, "--no-builtin-exceptions", "--exceptions", exceptionsFile,
		"--probe", "shop="+shop, "--deadline", "3m", "--on-event", `grep '"type":"disruption"' || true`)
	m.cmd.Stdout, m.cmd.Stderr = os.Stdout, &m.progress
	m.exited, err = testcluster.StartChild(m.cmd)
	if err != nil {
		return err
	}
	for {
		if _, err := os.Stat(readyFile); err == nil {
			return nil
		}
		select {
		case err := <-m.exited:
			return errors.Join(errors.New("it ended early"), err)
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// wait returns the exit code of a monitor that stopped by itself.
func (m *monitor) wait(ctx context.Context) (int, error) {
	err := <-m.exited // The context kills it.
	if ctx.Err() != nil {
		return 0, fmt.Errorf("waiting for the monitor to stop: %w", context.Cause(ctx))
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode(), nil
	}
	return 0, err
}

func (m *monitor) close() {
	if m.cmd != nil && m.cmd.Process != nil {
		_ = m.cmd.Process.Kill() // It fails only if the monitor has ended.
	}
	_ = os.RemoveAll(m.scratch)
}
