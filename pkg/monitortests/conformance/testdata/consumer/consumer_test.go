// Package consumer_test is a suite in someone else's module. Some of its specs
// are meant to fail: the test that runs it reads its report.
package consumer_test

import (
	"context"
	"os"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/monitortests"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/monitortests/conformance"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func TestConsumer(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Consumer")
}

var _ = Describe("Files", func() {
	r, err := monitortests.Check(monitortests.Options{Exceptions: exceptions.Options{NoBuiltin: true}}, os.Getenv("TRACE"))
	Expect(err).NotTo(HaveOccurred())
	conformance.DescribeResult("saved", r)
})

var _ = conformance.DescribeRun("live", func(ctx context.Context) *result.Result {
	opts := monitortests.Options{Policy: "policy.yaml", Exceptions: exceptions.Options{NoBuiltin: true}}
	monitor, err := monitortests.Start(ctx, nil, opts)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(monitor.Stop)

	// This asks for the upgrade.
	Expect(os.WriteFile("ready", nil, 0o600)).To(Succeed())
	Expect(monitor.Wait(ctx)).To(Succeed())

	r, err := monitor.Stop()
	Expect(err).NotTo(HaveOccurred())
	return r
}, "etcd", "dns", "etcd", "absent")

var _ = conformance.DescribeResult("outcomes", concluded(
	result.Case{Rule: "r", Operator: "unseen", Blocking: true, Unseen: "history was lost"},
	result.Case{Rule: "r", Operator: "suspect", Blocking: true, Unseen: "it changed unseen", Suspect: true},
	result.Case{Rule: "coverage", Outcome: result.Skip, Detail: "the policy turns this rule off"},
	result.Case{Rule: "r", Operator: "informing-unseen", Unseen: "history was lost"},
	result.Case{Rule: "r", Operator: "informing", Findings: []result.Finding{{Message: "flapped"}}},
	result.Case{Rule: "r", Operator: "excused", Blocking: true, Findings: []result.Finding{{Exception: "known"}}},
	result.Case{Rule: "r", Operator: "skipped", Blocking: true, Outcome: result.Skip, Detail: "a single node"},
))

var (
	_ = conformance.DescribeResult("no result", nil)
	_ = conformance.DescribeRun("no run", func(context.Context) *result.Result { return nil })
	_ = conformance.DescribeRun("added", func(context.Context) *result.Result {
		return concluded(result.Case{
			Rule: "upgradeable", Operator: "etcd", Blocking: true, Findings: []result.Finding{{Message: "A"}},
		})
	})
)

func concluded(cases ...result.Case) *result.Result {
	r := &result.Result{Cases: cases}
	r.Conclude()
	return r
}
