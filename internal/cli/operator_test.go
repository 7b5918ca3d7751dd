package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var _ = Describe("--operator", func() {
	const bug = "--bug=https://example.com/1"
	bothBroken := func() string {
		return upgradeWith(func(s *scenario.Scenario) {
			s.At("5m").Blip("etcd", scenario.Available, "A", "1s").Blip("dns", scenario.Available, "B", "1s")
		})
	}
	resultOf := func(got invocation) result.Result {
		GinkgoHelper()
		var r result.Result
		Expect(json.Unmarshal([]byte(got.Stdout), &r)).To(Succeed())
		return r
	}

	It("lets only those operators decide, and reach JUnit with coverage", func() {
		run, dir := etcdOutage("A", "1s"), GinkgoT().TempDir()
		r := resultOf(succeeding("check", run, "--operator", "DNS", "--artifact-dir", dir, "--output", "json"))
		Expect(r.Operators).To(ConsistOf("dns"))
		Expect(r.Cases).To(HaveEach(Or(HaveField("Operator", "dns"), HaveField("Rule", "coverage"))))
		Expect(os.ReadFile(filepath.Join(dir, "junit_upgrade-conformance.xml"))).To(And(
			ContainSubstring("clusteroperator/dns"), ContainSubstring("should have been observed"),
			Not(ContainSubstring("clusteroperator/etcd"))))

		Expect(invoke("check", run, "--operator", "dns", "--operator", "etcd").Err).To(MatchError(cli.ExitFailed))
	})

	It("has coverage answer for their cases alone", func() {
		run := upgradeWith(func(s *scenario.Scenario) {
			s.Topology("HighlyAvailable", "HighlyAvailable", "").At("5m").Blip("etcd", scenario.Available, "A", "1s")
		})
		check := func(operator string) error {
			return invoke("check", run, "--exceptions", listOf("platforms: AWS"), "--operator", operator).Err
		}
		Expect(check("etcd")).To(MatchError(cli.ExitInconclusive))
		Expect(check("dns")).To(Succeed())
	})

	It("does not pass a run that was cut short", func() {
		run := savedRecording(scenario.New("etcd", "dns").At("1m").StartUpgrade("4.21.1").Done("etcd").At("5m").Recording())
		Expect(invoke("check", run, "--operator", "etcd").Err).To(MatchError(cli.ExitInconclusive))
	})

	It("refuses a name that the run never saw, and no report passes, even with coverage off", func() {
		run, policy := etcdOutage("A", "1s"), savedList("rules: {coverage: off}")
		got := invoke("check", run, "--operator", "etdc", "--policy", policy, "--output", "json")
		Expect(got.Err).To(MatchError("--operator: the run never saw operator etdc (did you mean etcd?)"))
		Expect(resultOf(got).Verdict).To(Equal(result.Inconclusive))

		got = invoke("exceptions", "suggest", run, bug, "--operator", "etdc")
		Expect(got).To(And(HaveField("Err", MatchError(ContainSubstring("did you mean etcd?"))), HaveField("Stdout", "")))
	})

	DescribeTable("refuses what is no name, before reading anything", func(name string) {
		Expect(invoke("check", "absent", "--operator", name).Err).To(MatchError(ContainSubstring("write one name")))
	}, Entry("empty, as from an unset variable", ""), Entry("a list", "etcd,dns"))

	It("confines suggest, which otherwise says that its entries span operators", func() {
		Expect(succeeding("exceptions", "suggest", bothBroken(), bug).Stderr).To(ContainSubstring("for 2 operators (dns"))
		got := succeeding("exceptions", "suggest", bothBroken(), bug, "--operator", "dns")
		Expect(got.Stdout).To(And(ContainSubstring("operator: dns"), Not(ContainSubstring("etcd"))))
		Expect(got.Stderr).NotTo(ContainSubstring("--operator"))
	})
})

var _ = Describe("an operator that the run does not have", func() {
	clean := func() string { return upgradeWith(func(*scenario.Scenario) {}) }

	It("gets a note where the user names it", func() {
		policy := savedList("timeLimit: {operators: {etdc: 1h, dns: 1h}}")
		got := succeeding("check", clean(), "--policy", policy, "--exceptions", listOf("id: a", "id: b, operator: dnss"))
		Expect(got.Stdout).To(And(
			ContainSubstring("The policy names operators that this run does not have: etdc (did you mean etcd?)."),
			ContainSubstring("Your exceptions name operators that this run does not have: dnss (did you mean dns?).")))
	})

	It("gets none for the default limits and the built-in list", func() {
		Expect(succeeding("check", clean(), "--policy", "strict").Stdout).NotTo(ContainSubstring("does not have"))
	})
})

var _ = DescribeTable("lint, on an entry for etcd", func(file string, want OmegaMatcher) {
	path := filepath.Join(GinkgoT().TempDir(), file)
	Expect(os.Rename(listOf("reasons: A"), path)).To(Succeed())
	Expect(succeeding("exceptions", "lint", path).Stdout).To(want)
},
	Entry("warns in another operator's file", "image-registry.yaml",
		ContainSubstring(`:2: warning: entry "e" is for etcd, in the file of image-registry`)),
	Entry("is content in its own", "etcd.yml", ContainSubstring("0 warnings")),
	Entry("is content in nobody's", "our-team.yaml", ContainSubstring("0 warnings")),
)
