package cli_test

import (
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist/audit"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
)

// matchedIn matches an entry's usage by its counts and the start of each proposal.
func matchedIn(runs, inScope int, proposals ...string) types.GomegaMatcher {
	var wanted []types.GomegaMatcher
	worded := func(p audit.Proposal) string { return string(p.Action) + ": " + p.Detail }
	for _, proposal := range proposals {
		wanted = append(wanted, WithTransform(worded, HavePrefix(proposal)))
	}
	return And(
		HaveField("RunsMatched", runs),
		HaveField("RunsInScope", inScope),
		HaveField("Proposals", HaveExactElements(wanted)),
	)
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
		s.At("1m").StartUpgrade("4.21.1").Blip(operator, scenario.Available, "A", "3s")
		return savedRecording(s.At("5m").Recording())
	}

	// nightly saves a folder of as many different runs, in which etcd has these outages.
	nightly := func(runs int, lasting string, reasons ...string) string {
		return folderOfRuns(runs, func(i int, s *scenario.Scenario) {
			if len(reasons) > 0 {
				s.At("5m").Blip("etcd", scenario.Available, reasons[i%len(reasons)], lasting)
			}
		})
	}

	It("says 1 of 10, and keeps the entry (openshift/origin 30552)", func() {
		runs := []string{nightly(9, ""), etcdOutage("A", "3s")}
		Expect(printed(listOf(""), runs...)).To(Equal(`No proposals.

ID  MATCHED  LAST MATCH            LONGEST
e   1 of 10  2026-03-02 10:05:03Z  3s

1 exception against 10 runs: 1 matched, 0 did not, 0 had no run in scope
`))
	})

	It("gives the last match and the longest, whatever the order of the runs", func() {
		list, short, long := listOf(""), etcdOutage("A", "3s"), etcdOutage("A", "1m")
		Expect(printed(list, long, short, "--output", "json")).To(MatchJSON(`{"runs": 2, "skipped": [], "entries": [{
			"id": "e", "rule": "available", "operator": "etcd", "source": "` + list + `:2", "runsInScope": 2, "runsMatched": 2,
			"runsSeenInFull": 2, "lastMatch": "2026-03-02T10:06:00Z", "lastMatchRun": "` + long + `", ` +
			`"longestSeconds": 60, "proposals": []}]}`))
	})

	It("proposes to remove an entry that had its chances", func() {
		Expect(printed(listOf("reasons: B"), nightly(28, ""), etcdOutage("A", "3s"))).To(MatchRegexp(
			`remove e \(.*list.yaml:2\): it matched nothing in 29 runs in scope; ` +
				`with 95% confidence it shows in at most 10% of runs`))
	})

	It("leads with its proposals, and has no row for an entry that matched nothing", func() {
		Expect(printed(listOf("id: idle, reasons: B", "id: short, maxDuration: 1s", "id: used"), etcdOutage("A", "3s"))).To(
			And(HavePrefix("Proposals\n  review short"), ContainSubstring("used  1 of 1"), Not(ContainSubstring("idle"))))
	})

	It("minds the total, both where it was passed and where a lower maxDuration would lower it", func() {
		runs := folderOfRuns(19, func(_ int, s *scenario.Scenario) { blips(s, 5, "40s") })
		Expect(usage(listOf("maxDuration: 1m"), runs)).To(HaveExactElements(matchedIn(19, 19, "review: in 19 of 19")))
		Expect(usage(listOf("maxDuration: 1h"), runs)).To(
			HaveExactElements(matchedIn(19, 19, "tighten: lower maxDuration from 1h to 1m, with maxTotal 5m")))
	})

	It("withholds what too few runs support, and says how many more it would take", func() {
		list, runs := listOf("id: a, reasons: B", "id: b, reasons: [A, C], maxDuration: 10m"), nightly(18, "2s", "A")
		Expect(usage(list, runs)).To(HaveExactElements(
			And(matchedIn(0, 18), HaveField("Withheld", HaveExactElements(HaveField("RunsShort", 11)))),
			And(matchedIn(18, 18),
				HaveField("Withheld", HaveExactElements(HaveField("RunsShort", 11), HaveField("RunsShort", 1))))))
		Expect(printed(list, runs)).To(ContainSubstring("Withheld for too few runs: 3 proposals"))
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
		Expect(printed(listOf("platforms: VSphere"), run)).To(
			And(ContainSubstring("1 had no run in scope"), Not(ContainSubstring("remove"))))
	})

	It("leaves out a run with no upgrade, if the entry is for upgrades", func() {
		atRest := savedRecording(scenario.New("etcd").At("30m").Recording())
		Expect(usage(listOf("id: a, during: upgrade", "id: b"), atRest, "--scope", "all")).To(
			HaveExactElements(matchedIn(0, 0), matchedIn(0, 1)))
	})

	It("counts a finding that could still clear in time as a match of unknown length", func() {
		run := upgradeWith(func(s *scenario.Scenario) { s.At("19m").Flip("etcd", scenario.Available, "A") })
		Expect(usage(listOf("maxDuration: 24h"), run)).To(HaveExactElements(matchedIn(1, 1)))
	})

	It("counts a run in which only another operator could not be judged", func() {
		run := upgradeWith(func(s *scenario.Scenario) { s.At("19m").Flip("dns", scenario.Available, "A") })
		Expect(usage(listOf("id: a, operator: dns, maxDuration: 24h", "id: b"), run)).To(
			HaveExactElements(matchedIn(1, 1), And(matchedIn(0, 1), HaveField("RunsSeenInFull", 1))))
	})

	It("counts an upgrade that never finished, but takes its silence for no evidence", func() {
		Expect(usage(listOf(""), unfinished("dns"), unfinished("etcd"))).To(HaveExactElements(matchedIn(1, 2)))
		Expect(usage(listOf(""), unfinished("dns"), nightly(28, ""))).To(HaveExactElements(
			And(matchedIn(0, 29), HaveField("RunsSeenInFull", 28))))
	})

	It("credits every entry that covers a finding or a part of it", func() {
		list := listOf("id: a, reasons: A", "id: twin, reasons: A", "id: b, reasons: B")
		Expect(usage(list, etcdOutage("A::B::C", "3s"))).To(HaveEach(matchedIn(1, 1)))
	})

	It("credits an entry with its own hop alone", func() {
		Expect(usage(listOf("releases: 4.21"), twoHops())).To(HaveExactElements(HaveField("LongestSeconds", 3.0)))
	})

	DescribeTable("with 20 outages of 2m for A or B, and 10 quiet runs",
		func(keys string, want types.GomegaMatcher) {
			Expect(usage(listOf(keys), nightly(20, "2m", "A", "B"), nightly(10, ""))).To(HaveExactElements(want))
		},
		Entry("keeps an entry that fits", "reasons: [A, B], maxDuration: 8m", matchedIn(20, 30)),
		Entry("drops reasons never seen", "reasons: [A, B, C]",
			matchedIn(20, 30, `tighten: drop from reasons "C": not seen in 30 runs in scope, `+
				`of which it matched 20; with 95% confidence`)),
		Entry("lowers a far higher limit", "maxDuration: 10m",
			matchedIn(20, 30, "tighten: lower maxDuration from 10m to 3m: "+
				"the longest was 2m in 30 runs in scope, of which it matched 20; the next match has a 5% chance of being longer")),
		Entry("does not remove an entry that was outgrown", "maxDuration: 30s",
			matchedIn(0, 30, "review: in 20 of 30 runs in scope a finding was too long")),
	)

	It("does not lower a limit by an outage whose end was not seen", func() {
		run := upgradeWith(func(s *scenario.Scenario) { s.At("19m").Flip("etcd", scenario.Available, "A") })
		list := listOf("persistent: true, maxDuration: 24h")
		Expect(usage(list, run, nightly(20, "2s", "A"))).To(HaveExactElements(matchedIn(21, 21)))
	})

	It("goes on past what it cannot judge, and counts a run once", func() {
		run := etcdOutage("A", "3s")
		Expect(printed(listOf(""), savedList("no events here"), "absent.jsonl", run, run)).To(And(
			ContainSubstring("1 of 1"), ContainSubstring("Skipped 3 inputs (broken: 1, nothing to judge: 1, duplicate: 1)")))
	})

	It("holds a result.json against this list, whatever judged it", func() {
		result := savedList(invoke("check", etcdOutage("A", "3s"), noBuiltin, "--output", "json").Stdout)
		Expect(usage(listOf(""), result)).To(HaveExactElements(matchedIn(1, 1)))
	})

	It("fails if there is no run at all", func() {
		Expect(invoke("exceptions", "audit", "absent.jsonl")).To(
			And(HaveField("Stdout", ""), HaveField("Err", MatchError(ContainSubstring("absent.jsonl")))))
	})
})
