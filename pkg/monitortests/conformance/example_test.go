package conformance_test

import (
	"context"
	"fmt"
	"log"
	"os/exec"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/monitortests"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/monitortests/conformance"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// In a suite, write this at the top level: var _ = conformance.DescribeRun(...).
func ExampleDescribeRun() {
	conformance.DescribeRun("Upgrading to 4.22.1", func(ctx context.Context) *result.Result {
		monitor, err := monitortests.Start(ctx, nil, monitortests.Options{})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(monitor.Stop)

		Expect(exec.CommandContext(ctx, "oc", "adm", "upgrade", "--to", "4.22.1").Run()).To(Succeed())
		Expect(monitor.Wait(ctx)).To(Succeed())

		r, err := monitor.Stop()
		Expect(err).NotTo(HaveOccurred())
		return r
	}, "dns", "ingress")
}

func ExampleDescribeResult() {
	Describe("Last night's upgrade", func() {
		r, err := monitortests.Check(monitortests.Options{}, "artifacts/recording.jsonl")
		Expect(err).NotTo(HaveOccurred())
		conformance.DescribeResult("as recorded", r)
	})
}

func ExamplePassRule() {
	r, err := monitortests.Check(monitortests.Options{}, "../../../testdata/traces/clean/watch.jsonl.gz")
	if err != nil {
		log.Fatal(err)
	}
	g := NewGomega(func(message string, _ ...int) { fmt.Println(message) })

	g.Expect(r).To(conformance.Conform())
	g.Expect(r).To(conformance.PassRule("degraded", "etcd"))
	g.Expect(r).NotTo(conformance.PassRule("available", "dns"))
	g.Expect(r).To(conformance.PassRule("degraded", "ingres"))
	// Output:
	// Expected dns not to pass available, but:
	// dns [available]: pass
	// unknown operator "ingres": did you mean "ingress"?
}
