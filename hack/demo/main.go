// Command demo acts out a short upgrade, with a few violations and a blocked drain,
// on a real API server while the real binary watches. It exits 0 only if the monitor
// reports exactly those violations, and names the drain's budget and its clearing.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

// demoTimeout bounds the demo once the servers are up.
const demoTimeout = 3 * time.Minute

func main() {
	binary := flag.String("monitor", "bin/upgrade-monitor", "the upgrade-monitor `binary`")
	parent := flag.String("artifact-dir", "_artifacts", "the `folder` under which each demo keeps its artifacts")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := demo(ctx, *binary, filepath.Join(*parent, time.Now().Format("demo-20060102-150405")))
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func demo(ctx context.Context, binary, artifacts string) (err error) {
	say("Starting etcd and kube-apiserver with OpenShift's CRDs")
	cluster, err := testcluster.Start(ctx, testcluster.Options{Logf: say})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()

	ctx, cancel := context.WithTimeout(ctx, demoTimeout)
	defer cancel()
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	act := cluster.API.Actor(abort)
	act.Install(testcluster.Installation{Version: fromVersion})

	app := &shop{}
	server := httptest.NewServer(app)
	defer server.Close()

	monitor, err := startMonitor(ctx, cluster, binary, artifacts, server.URL)
	if err != nil {
		return err
	}
	defer monitor.close()
	for _, scene := range upgrade(act, app) {
		if err := scene.play(ctx, &monitor.progress); err != nil {
			return err
		}
	}
	exitCode, err := monitor.wait(ctx)
	if err != nil {
		return err
	}
	if err := verify(exitCode, filepath.Join(artifacts, "result.json")); err != nil {
		return fmt.Errorf("%w\nthe artifacts are in %s", err, artifacts)
	}
	fmt.Println()
	say("The monitor found what was acted out and nothing else, and exited 1 as it should")
	say("The artifacts are in %s", artifacts)
	say("To judge the recording again, with no cluster:\n"+
		"    %s check %s --policy %s --no-builtin-exceptions --exceptions %s",
		binary, filepath.Join(artifacts, "recording.jsonl"),
		filepath.Join(artifacts, policyName), filepath.Join(artifacts, exceptionsName))
	return nil
}

// say narrates. Every line without its prefix is the monitor's own.
func say(format string, args ...any) { fmt.Printf("==> "+format+"\n", args...) }

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
