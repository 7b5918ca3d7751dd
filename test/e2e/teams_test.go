package e2e_test

import (
	"context"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

var _ = Describe("A run for one operator", func() {
	BeforeEach(func() { act.Install(testcluster.Installation{}) })

	It("warns at once of a name that it does not see, and keeps a recording that can be judged again", func() {
		m := watch("--operator", "ingres")
		m.awaitOutput(`warning: .*never saw operator ingres \(did you mean ingress\?\)`)
		act.StartUpgrade(next)
		act.Blip("dns", testcluster.Available, "Down", "")
		act.FinishUpgrade()
		Expect(m.exitCode()).To(Equal(2))

		Expect(m.replay("--operator", "ingress").exitCode()).To(Equal(0))
		Expect(m.replay("--operator", "dns").exitCode()).To(Equal(1))
	})
})

var _ = Describe("A binary with rules added", Ordered, ContinueOnFailure, func() {
	var program string
	BeforeAll(func(ctx context.Context) {
		program = filepath.Join(GinkgoT().TempDir(), "addedrules")
		output, err := exec.CommandContext(ctx, "go", "build", "-o", program, "./testdata/addedrules").CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "%s", output)
	})
	BeforeEach(func() { act.Install(testcluster.Installation{}) })
	theirs := func() *monitor {
		m := newMonitor()
		m.program = program
		return m
	}

	It("shows their findings as they come, in every report, and to exceptions suggest", func() {
		m := theirs().watch("--output", "markdown")
		act.StartUpgrade(next)
		act.SetCondition("etcd", "Upgradeable", testcluster.False, "NoQuorum", "")
		m.awaitOutput(`violation +etcd \[upgradeable\] Upgradeable=False`)
		act.SetCondition("etcd", "Upgradeable", testcluster.True, "", "")
		act.FinishUpgrade()
		Expect(m.exitCode()).To(Equal(1))
		Expect(m.printed()).To(MatchRegexp(`(?s)#+ Failed.*upgradeable.*NoQuorum`))
		Expect(readFile(filepath.Join(m.artifacts, "junit_upgrade-conformance.xml"))).To(
			MatchRegexp(`clusteroperator/etcd should stay Upgradeable"[^>]*>\s*<failure`))
		Expect(readFile(filepath.Join(m.artifacts, "upgrade-conformance-summary.html"))).To(
			ContainSubstring("Upgradeable=False (NoQuorum)"))

		saved := filepath.Join(m.artifacts, "recording.jsonl")
		suggest := theirs().start("exceptions", "suggest", saved, "--bug", "https://example.com/1")
		Expect(suggest.exitCode()).To(Equal(0))
		Expect(suggest.printed()).To(MatchRegexp(`rule: upgradeable\s+operator: etcd\s+reasons: \[NoQuorum\]`))
	})

	It("records to the end when one panics, and then exits with 2", func() {
		m := theirs().watch()
		act.StartUpgrade(next)
		act.SetCondition("etcd", "Upsetting", testcluster.True, "", "")
		m.awaitOutput(`warning: rule "fragile", on etcd, panicked at main.go:\d+: upset`)
		act.FinishUpgrade()
		Expect(m.exitCode()).To(Equal(2))

		m.program = binary
		Expect(m.replay().exitCode()).To(Equal(0))
	})
})
