package cli_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
)

var _ = Describe("--require", func() {
	trace := func(name string) string { return "../../testdata/operator-traces/" + name + "/watch.jsonl.gz" }
	check := func(input string, flags ...string) invocation {
		return invoke(append([]string{"check", input, "--scope", "all", "--no-builtin-exceptions"}, flags...)...)
	}

	It("makes a skip inconclusive, and says why", func() {
		run := upgradeWith(func(*scenario.Scenario) {})
		Expect(check(run).Err).To(Succeed())
		got := check(run, "--require", "scale-up")
		Expect(got.Err).To(MatchError(cli.ExitInconclusive))
		Expect(got.Stdout).To(ContainSubstring("scale-up is required, and was skipped: no worker node was added"))
	})

	It("does not let the findings of a skipped case fail it", func() {
		run := etcdOutage("A", "1s")
		Expect(check(run, "--topology", "SingleReplica").Err).To(Succeed())
		Expect(check(run, "--topology", "SingleReplica", "--require", "available").Err).To(MatchError(cli.ExitInconclusive))
	})

	It("lets a rule exempt an operator, unless that one is chosen", func() {
		run, flags := "../../testdata/traces/clean/watch.jsonl.gz", []string{"--require=node-reboot"}
		Expect(check(run, flags...).Err).To(Succeed())
		Expect(check(run, append(flags, "--operator=machine-config")...).Err).To(MatchError(cli.ExitInconclusive))
	})

	DescribeTable("on real operators", func(name string, want OmegaMatcher, flags ...string) {
		Expect(check(trace(name), flags...).Err).To(want)
	},
		Entry("leaves a pass", "scale-up-fixed", Succeed(), "--require=scale-up"),
		Entry("leaves a failure", "scale-up-with-the-bug", MatchError(cli.ExitFailed), "--require=scale-up"),
		Entry("counts the skip of an informing rule", "scale-up-fixed", MatchError(cli.ExitInconclusive),
			"--require=scale-up", "--require=node-reboot"),
		Entry("leaves an informing rule's findings informing", "reboot-with-no-upgrade", Succeed(),
			"--require=node-reboot", "--operator=dns"),
		Entry("keeps a rule about the whole run beside --operator", "scale-up-fixed", MatchError(cli.ExitInconclusive),
			"--require=upgrade-time", "--operator=dns"),
		Entry("refuses a slip", "scale-up-fixed", MatchError(ContainSubstring("scale-up")), "--require=scale-upp"),
	)
})
