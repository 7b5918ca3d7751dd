package cli_test

import (
	"encoding/json"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist/audit"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
)

// matchedIn matches an entry's usage by its counts and the start of each proposal.
func matchedIn(runs, inScope int, proposals ...string) types.GomegaMatcher {
	var wanted []types.GomegaMatcher
	for _, proposal := range proposals {
		wanted = append(wanted, WithTransform(func(p audit.Proposal) string { return string(p.Action) + ": " + p.Detail }, HavePrefix(proposal)))
	}
	return And(HaveField("RunsMatched", runs), HaveField("RunsInScope", inScope), HaveField("Proposals", HaveExactElements(wanted)))
}

var _ = Describe("exceptions audit", func() {
	printed := func(list string, args ...string) string {
		GinkgoHelper()
		return succeeding(append([]string{"exceptions", "audit", noBuiltin, "--exceptions", list}, args...)...).Stdout
	}
	usage := func(list string, args ...string) []audit.Usage {
		GinkgoHelper()
		var report audit.Report
		Expect(json.Unmarshal([]byte(printed(list, append(args, "--output", "json")...)), &report)).To(Succeed())
		return report.Entries
	}
	quiet := func() string { return upgradeWith(func(*scenario.Scenario) {}) }
	unfinished := func(operator string) string {
		s := scenario.New("etcd", "dns")
		return savedRecording(s.At("1m").StartUpgrade("4.21.1").Blip(operator, scenario.Available, "A", "3s").At("5m").Recording())
	}

	It("says 1 of 10, and keeps the entry (openshift/origin 30552)", func() {
		runs := append(slices.Repeat([]string{quiet()}, 9), etcdOutage("A", "3s"))
		Expect(printed(listOf(""), runs...)).To(Equal(`ID  MATCHED  LAST MATCH            LONGEST
e   1 of 10  2026-03-02 10:05:03Z  3s

1 exception against 10 runs: 1 matched, 0 did not, 0 had no run in scope
`))
	})

	It("gives the last match and the longest, whatever the order of the runs", func() {
		list, short, long := listOf(""), etcdOutage("A", "3s"), etcdOutage("A", "1m")
		Expect(printed(list, long, short, "--output", "json")).To(MatchJSON(`{"runs": 2, "entries": [{
			"id": "e", "rule": "available", "operator": "etcd", "source": "` + list + `:2", "runsInScope": 2, "runsMatched": 2,
			"lastMatch": "2026-03-02T10:06:00Z", "lastMatchRun": "` + long + `", "longestSeconds": 60, "proposals": []}]}`))
	})

	It("proposes to remove an entry that had its chances", func() {
		Expect(printed(listOf("reasons: B"), quiet(), etcdOutage("A", "3s"))).To(MatchRegexp(`remove e \(.*list.yaml:2\): it matched nothing in 2 runs in scope`))
	})

	DescribeTable("proposes nothing when no run is in scope",
		func(keys string, flags ...string) {
			Expect(usage(listOf(keys), append(flags, quiet())...)).To(HaveExactElements(matchedIn(0, 0)))
		},
		Entry("another release", "releases: 4.22"),
		Entry("the release that was left", "releases: 4.20"),
		Entry("another topology", "topologies: dual"),
		Entry("another platform, by flag", "platforms: AWS", "--platform", "gcp"),
		Entry("another architecture", "architectures: s390x"),
		Entry("after its expiry", "expires: 2026-03-01"),
		Entry("an operator that was not there", "operator: console"),
		Entry("a rule that had no occasion", "rule: scale-up"),
		Entry("a rule that is not enforced", "", "--topology", "sno"),
	)

	It("leaves out a run whose platform is unknown", func() {
		run := upgradeWith(func(s *scenario.Scenario) { s.Topology("HighlyAvailable", "HighlyAvailable", "") })
		Expect(printed(listOf("platforms: VSphere"), run)).To(And(ContainSubstring("e   no run in scope"), Not(ContainSubstring("remove"))))
	})

	It("leaves out a run with no upgrade, if the entry is for upgrades", func() {
		atRest := savedRecording(scenario.New("etcd").At("30m").Recording())
		Expect(usage(listOf("id: a, during: upgrade", "id: b"), atRest, "--scope", "all")).To(
			HaveExactElements(matchedIn(0, 0), matchedIn(0, 1, "remove")))
	})

	It("counts a finding that could still clear in time as a match of unknown length", func() {
		run := upgradeWith(func(s *scenario.Scenario) { s.At("19m").Flip("etcd", scenario.Available, "A") })
		Expect(usage(listOf("maxDuration: 24h"), run)).To(HaveExactElements(matchedIn(1, 1)))
	})

	It("counts a run in which only another operator could not be judged", func() {
		run := upgradeWith(func(s *scenario.Scenario) { s.At("19m").Flip("dns", scenario.Available, "A") })
		Expect(usage(listOf("id: a, operator: dns, maxDuration: 24h", "id: b"), run)).To(
			HaveExactElements(matchedIn(1, 1), matchedIn(0, 1, "remove")))
	})

	It("counts a run that was seen in part only if it shows the violation", func() {
		Expect(usage(listOf(""), unfinished("dns"))).To(HaveExactElements(matchedIn(0, 0)))
		Expect(usage(listOf(""), unfinished("etcd"))).To(HaveExactElements(matchedIn(1, 1)))
	})

	It("credits every entry that covers a finding or a part of it", func() {
		Expect(usage(listOf("id: a, reasons: A", "id: twin, reasons: A", "id: b, reasons: B"), etcdOutage("A::B::C", "3s"))).To(HaveEach(matchedIn(1, 1)))
	})

	It("credits an entry with its own hop alone", func() {
		Expect(usage(listOf("releases: 4.21"), twoHops())).To(HaveExactElements(HaveField("LongestSeconds", 3.0)))
	})

	DescribeTable("with outages of 2m for A and 1m for B, and a quiet run",
		func(keys string, want types.GomegaMatcher) {
			Expect(usage(listOf(keys), etcdOutage("A", "2m"), etcdOutage("B", "1m"), quiet())).To(HaveExactElements(want))
		},
		Entry("keeps an entry that fits", "reasons: [A, B], maxDuration: 8m", matchedIn(2, 3)),
		Entry("drops reasons never seen", "reasons: [A, B, C]", matchedIn(2, 3, `tighten: drop from reasons "C": not seen in 3 runs in scope, of which it matched 2`)),
		Entry("lowers a far higher limit", "maxDuration: 10m", matchedIn(2, 3, "tighten: lower maxDuration from 10m to 3m: the longest was 2m in 3 runs")),
		Entry("does not remove an entry that was outgrown", "maxDuration: 30s", matchedIn(0, 3, "review: in 2 of 3 runs in scope a finding was too long")),
	)

	It("does not lower a limit by an outage whose end was not seen", func() {
		run := upgradeWith(func(s *scenario.Scenario) { s.At("19m").Flip("etcd", scenario.Available, "A") })
		Expect(usage(listOf("persistent: true, maxDuration: 24h"), run)).To(HaveExactElements(matchedIn(1, 1)))
	})

	It("stops at a run that it cannot read", func() {
		Expect(invoke("exceptions", "audit", quiet(), "absent.jsonl")).To(And(HaveField("Stdout", ""), HaveField("Err", MatchError(ContainSubstring("absent.jsonl")))))
	})
})
