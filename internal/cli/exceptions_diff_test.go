package cli_test

import (
	"encoding/json"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist/diff"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var _ = Describe("exceptions diff", func() {
	printed := func(args ...string) string {
		GinkgoHelper()
		return succeeding(append([]string{"exceptions", "diff"}, args...)...).Stdout
	}
	compared := func(args ...string) (report diff.Report) {
		GinkgoHelper()
		Expect(json.Unmarshal([]byte(printed(append(args, "--output", "json")...)), &report)).To(Succeed())
		return report
	}

	DescribeTable("sees an entry widened, and the other way round narrowed",
		func(narrow, wide, detail string) {
			Expect(compared(listOf(narrow), listOf(wide)).Entries).To(
				Equal([]diff.Entry{{ID: "e", Change: diff.Widened, Detail: detail}}))
			Expect(compared(listOf(wide), listOf(narrow)).Entries).To(HaveExactElements(HaveField("Change", diff.Narrowed)))
		},
		Entry(nil, "reasons: A", "reasons: [A, B]", "reasons from A to A, B"),
		Entry(nil, "reasons: X_Deploying", "reasons: '*_Deploying'", "reasons from X_Deploying to *_Deploying"),
		Entry(nil, "message: x", "", "message from x to (none)"),
		Entry(nil, "maxDuration: 1m", "maxDuration: 2m", "maxDuration from 1m to 2m; maxTotal from 3m to 6m"),
		Entry(nil, "maxDuration: 1m", "maxDuration: 1m, maxTotal: 1h", "maxTotal from 3m to 1h"),
		Entry(nil, "during: upgrade", "", "during from upgrade to (none)"),
		Entry(nil, "", "persistent: true, note: So.", `persistent from false to true; note from "Why." to "So."`),
		Entry(nil, "releases: '<=4.22'", "releases: '<=5.0'", "releases from <=4.22 to <=5.0"),
		Entry(nil, "topologies: dual", "", "topologies from DualReplica to (none)"),
		Entry(nil, "platforms: AWS", "platforms: [AWS, GCP]", "platforms from AWS to AWS or GCP"),
		Entry(nil, "architectures: s390x", "", "architectures from s390x to (none)"),
		Entry(nil, "expires: 2030-01-01", "expires: 2031-01-01", "expires from 2030-01-01 to 2031-01-01"),
	)

	DescribeTable("calls any other difference a change",
		func(before, after string) {
			Expect(compared(listOf(before), listOf(after)).Entries).To(HaveExactElements(HaveField("Change", diff.Changed)))
		},
		Entry(nil, "reasons: A", "reasons: B"), Entry(nil, "reasons: A", "maxDuration: 1m"),
		Entry(nil, "message: x", "message: y"), Entry(nil, "reasons: A", "operator: dns"), Entry(nil, "", "note: So."),
		Entry(nil, "", "byDesign: false, bug: 'https://example.com/1'"),
	)

	It("passes over spelling and order, and has empty lists for nothing", func() {
		Expect(printed(
			listOf("id: a, reasons: [A, B], maxDuration: 90s, releases: '<4.22'", "id: b"),
			listOf("id: b", "id: a, reasons: [B, A], maxDuration: 1m30s, maxTotal: 270s, releases: '<=4.21'"),
			"--output", "json",
		)).To(MatchJSON(`{"entries": [], "newlyExcused": [], "newlyFailing": [], "newlyInconclusive": [],
			"verdicts": [], "runs": 0, "skipped": []}`))
	})

	It("says what becomes of each run", func() {
		gains, loses, same := etcdOutage("A", "3s"), etcdOutage("B", "1m"), etcdOutage("C", "3s")
		Expect(printed(listOf("id: b, reasons: B"), listOf("id: a, reasons: A, maxDuration: 1m"), gains, loses, same)).To(
			Equal(fmt.Sprintf(`Exceptions: 1 added, 1 removed

Entries
  added a: etcd [available] in all releases: A; up to 1m
  removed b: etcd [available] in all releases: B

Verdicts
  fail to pass: %[1]s
  pass to fail: %[2]s

Newly excused
  etcd [available] for 3s from 10:05:00Z (A), by a: %[1]s

Newly failing
  etcd [available] for 1m from 10:05:00Z (B), once excused by b: %[2]s

In 3 runs: 1 finding newly excused, 1 newly failing, 2 verdicts turned
`, gains, loses)))
	})

	It("shows the removal of a built-in entry, on a saved result too", func() {
		run := upgradeWith(func(s *scenario.Scenario) { s.At("5m").Blip("etcd", scenario.Degraded, "A", "3s") })
		saved := savedList(succeeding("check", run, "--output", "json").Stdout)
		for _, input := range []string{run, saved} {
			Expect(compared("../../exceptions", savedList(""), input).NewlyFailing).To(HaveExactElements(And(
				HaveField("Run", input), HaveField("Rule", "degraded"), HaveField("Operator", "etcd"),
				HaveField("Exceptions", []string{"etcd-degraded"}))))
		}
	})

	It("keeps apart a finding that is now only perhaps excused", func() {
		run := upgradeWith(func(s *scenario.Scenario) {
			s.Topology("HighlyAvailable", "HighlyAvailable", "").At("5m").Blip("etcd", scenario.Available, "A", "3s")
		})
		Expect(compared(listOf(""), listOf("platforms: AWS"), run)).To(And(
			HaveField("NewlyFailing", BeEmpty()), HaveField("NewlyInconclusive", HaveLen(1)),
			HaveField("Verdicts", []diff.Verdict{{Run: run, Old: result.Pass, New: result.Inconclusive}})))
	})

	It("keeps outside text as text, and its Markdown within a comment", func() {
		var entries []string
		for i := range 400 {
			entries = append(entries, fmt.Sprintf(`id: e%d, message: "@all \e <b> %s"`, i, strings.Repeat("x", 200)))
		}
		got := printed(listOf(""), listOf(entries...), etcdOutage("::error::\x1b\n# a", "3s"), "--output", "markdown")
		Expect(text.Printable(got)).To(Equal(got))
		Expect(len(got)).To(BeNumerically("<", 65536))
		Expect(got).To(And(ContainSubstring("more in"), ContainSubstring("### Newly failing")))
		Expect(strings.Split(got, "\n")[3:]).To(HaveEach(MatchRegexp("^(|### [A-Za-z ]+|- [*]*`.*`|\\d+ more in .*)$")))
	})

	It("lists a run that it cannot judge, and refuses a bad input", func() {
		list, run, junk := listOf(""), etcdOutage("A", "3s"), savedList("no events here")
		Expect(compared(list, list, run, junk).Skipped).To(HaveLen(1))
		for want, args := range map[string][]string{
			"name the old list": {list}, "absent.yaml": {"absent.yaml", list}, "vshpere": {list, listOf("platforms: vshpere")},
			"absent.jsonl": {list, list, run, "absent.jsonl"}, "no run could be judged": {list, list, junk},
			"each the whole list": {list, list, "--exceptions", list},
		} {
			Expect(invoke(append([]string{"exceptions", "diff"}, args...)...)).To(
				And(HaveField("Err", MatchError(ContainSubstring(want))), HaveField("Stdout", "")))
		}
	})
})
