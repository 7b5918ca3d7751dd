package monitortests_test

import (
	"context"
	"fmt"
	"log"
	"os/exec"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/monitortests"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// This one upgrades the cluster in your kubeconfig, so go test only compiles it.
func ExampleStart() {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Hour)
	defer cancel()
	monitor, err := monitortests.Start(ctx, nil, monitortests.Options{ArtifactDir: "artifacts"})
	if err != nil {
		log.Print(err)
		return
	}

	err = exec.CommandContext(ctx, "oc", "adm", "upgrade", "--to", "4.22.1").Run()
	if err == nil {
		err = monitor.Wait(ctx)
	}
	if err != nil {
		log.Print(err) // What was seen is still worth judging.
	}

	r, err := monitor.Stop()
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(r.Verdict)
}

func ExampleCheck() {
	opts := monitortests.Options{Exceptions: exceptions.Options{NoBuiltin: true}}
	r, err := monitortests.Check(opts, "../../testdata/traces/violations/watch.jsonl.gz")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("verdict:", r.Verdict)
	for _, c := range r.Cases {
		if c.Blocking && c.Outcome == result.Fail {
			fmt.Println(c.Operator, c.Rule, c.Findings[0].Duration().Round(time.Second))
		}
	}
	// Output:
	// verdict: fail
	// console available 2s
	// etcd degraded 12s
	// cloud-credential time-limit 35m40s
	// dns scale-up 38s
	// node-tuning scale-up 38s
}
