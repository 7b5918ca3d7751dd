package exceptionlist_test

import (
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var noon = time.Date(2020, 3, 1, 12, 0, 0, 0, time.UTC)

// outage lasts a minute in an upgrade to 4.21, with a segment for each
// "reason" or "reason=message".
func outage(segments ...string) result.Finding {
	f := result.Finding{From: noon, To: noon.Add(time.Minute), Releases: []string{"4.21"}}
	for _, segment := range segments {
		reason, message, _ := strings.Cut(segment, "=")
		f.Segments = append(f.Segments, result.Segment{Reason: reason, Message: message})
		for part := range strings.SplitSeq(reason, "::") {
			if !slices.Contains(f.Reasons, part) {
				f.Reasons = append(f.Reasons, part)
			}
		}
	}
	return f
}

func changed(change func(*result.Finding)) result.Finding {
	f := outage("A")
	change(&f)
	return f
}

func lasting(d time.Duration) result.Finding {
	return changed(func(f *result.Finding) { f.To = f.From.Add(d) })
}

func startingAt(t time.Time) result.Finding {
	return changed(func(f *result.Finding) { f.From, f.To = t, t.Add(time.Minute) })
}

func during(releases ...string) result.Finding {
	return changed(func(f *result.Finding) { f.Releases = releases })
}

func judge(list exceptionlist.List, cluster result.Cluster, findings ...result.Finding) *result.Result {
	r := &result.Result{
		Cluster: cluster,
		Cases:   []result.Case{{Rule: "available", Operator: "etcd", Blocking: true, Findings: findings}},
	}
	list.Apply(r)
	return r
}

func marked(f result.Finding, entries ...string) result.Finding {
	GinkgoHelper()
	return judge(mustParse(entries...), result.Cluster{}, f).Cases[0].Findings[0]
}

func beExcused() types.GomegaMatcher {
	return And(HaveField("Exception", "e"), HaveField("NearMisses", BeEmpty()))
}

func miss(field, detail string) types.GomegaMatcher {
	return And(HaveField("Exception", ""), HaveField("ExcusedBy", BeEmpty()),
		HaveField("NearMisses", ConsistOf(And(HaveField("Field", field), HaveField("Detail", ContainSubstring(detail))))))
}

func beFarOff() types.GomegaMatcher {
	return And(HaveField("Exception", ""), HaveField("NearMisses", BeEmpty()))
}

var _ = DescribeTable("one entry against one finding",
	func(keys string, f result.Finding, want types.GomegaMatcher) { Expect(marked(f, keys)).To(want) },
	Entry("another operator", "operator: dns", outage("A"), beFarOff()),
	Entry("another rule", "rule: degraded", outage("A"), beFarOff()),
	Entry("two fields off", "maxDuration: 1s, releases: 4.20", outage("A"), beFarOff()),
	Entry("a bound and the reason off", "maxDuration: 1s, reasons: B", outage("A"), beFarOff()),
	Entry("the reason and the message off", "reasons: B, message: x", outage("A=y"), beFarOff()),

	Entry("a glob", "reasons: tnf-*_JobRunning", outage("tnf-setup-job_JobRunning"), beExcused()),
	Entry("a glob is anchored", "reasons: Deploying", outage("X_Deploying"),
		miss("reasons", `does not cover "X_Deploying"`)),
	Entry("* spans slashes", "", outage("apps/v1"), beExcused()),
	Entry("an escaped space", `reasons: 'Not\ ready'`, outage("Not ready"), beExcused()),
	Entry("* covers the empty reason", "", outage(""), beExcused()),
	Entry(`"" covers the empty reason`, `reasons: ""`, outage(""), beExcused()),
	Entry(`"" covers no other`, `reasons: ""`, outage("A"), miss("reasons", `"A"`)),
	Entry("a name does not cover the empty reason", "reasons: A", outage("A", ""), miss("reasons", `no entry covers ""`)),
	Entry("a finding with no reason at all", "reasons: A", outage(), miss("reasons", `""`)),
	Entry("reasons with no segments", "reasons: A, message: flapped",
		changed(func(f *result.Finding) { f.Segments, f.Message = nil, "flapped 3 times" }), beExcused()),
	Entry("a reason whose segment was dropped", "reasons: A",
		changed(func(f *result.Finding) { f.Reasons = []string{"A", "B"} }), miss("reasons", `"B"`)),
	Entry("a message that was dropped", "message: '.*'",
		changed(func(f *result.Finding) { f.Reasons = []string{"A", "B"} }), miss("message", `that of "B" is unknown`)),

	Entry("a part of every message", "message: 'wait(ing|ed)'", outage("A=is waiting", "B=waited long"), beExcused()),
	Entry("a later message", "message: waiting", outage("A=waiting", "A=disk\x1b lost"),
		miss("message", `"disk\x1b lost"`)),

	Entry("exactly maxDuration", "maxDuration: 10m", lasting(10*time.Minute), beExcused()),
	Entry("a moment more", "maxDuration: 10m", lasting(10*time.Minute+1), miss("maxDuration", "lasted just over 10m")),
	Entry("much more", "maxDuration: 10m", lasting(time.Hour), miss("maxDuration", "lasted 1h, and the entry allows 10m")),

	Entry("in an upgrade", "during: Upgrade", outage("A"), beExcused()),
	Entry("at rest", "during: upgrade", changed(func(f *result.Finding) { f.OutsideUpgrade = true }),
		miss("during", "no upgrade window")),
	Entry("at rest, for any time", "", changed(func(f *result.Finding) { f.OutsideUpgrade = true }), beExcused()),

	Entry("open", "", openFor(time.Hour), miss("persistent", "never cleared")),
	Entry("pre-existing", "", changed(func(f *result.Finding) { f.PreExisting = true }),
		miss("persistent", "pre-existing")),
	Entry("persistent", "persistent: true",
		changed(func(f *result.Finding) { f.Open, f.PreExisting = true, true }), beExcused()),

	Entry("the last moment of the last day", "expires: 2020-03-01", startingAt(noon.Add(12*time.Hour-1)), beExcused()),
	Entry("the next day", "expires: 2020-03-01", startingAt(noon.Add(12*time.Hour)),
		miss("expires", "the finding is of 2020-03-02")),
	Entry("the next day, but not in UTC", "expires: 2020-03-01",
		startingAt(noon.In(time.FixedZone("", 14*3600))), beExcused()),
	Entry("pre-existing since before the expiry", "expires: 2020-03-01, persistent: true",
		changed(func(f *result.Finding) { f.PreExisting, f.To = true, noon.AddDate(0, 1, 0) }),
		miss("expires", "2020-04-01")),

	Entry("4.20 is 4.20", "releases: 4.20", during("4.20"), beExcused()),
	Entry("4.20 is not 4.2", "releases: 4.20", during("4.2"), miss("releases", "is for 4.20, and the release is 4.2")),
	Entry("4.9 is before 4.10", "releases: '<4.10'", during("4.9"), beExcused()),
	Entry("both ends of a range", "releases: '>= 4.21, <5.0'", during("4.21", "4.99"), beExcused()),
	Entry("an open lower end", "releases: '>4.21'", during("4.21"), miss("releases", "4.21")),
	Entry("an open upper end", "releases: '>=4.21 <5.0'", during("5.0"), miss("releases", "release is 5.0")),
	Entry("one of two hops", "releases: '<=4.21'", during("4.21", "4.22"), miss("releases", "release is 4.22")),
	Entry("alternatives", "releases: [4.20, v4.22]", during("4.22"), beExcused()),
	Entry("an unknown release", "releases: '>=4.1'", during(), miss("releases", "release is unknown")),
)

var _ = DescribeTable("an entry for some clusters",
	func(keys string, cluster result.Cluster, want types.GomegaMatcher) {
		Expect(judge(mustParse(keys), cluster, outage("A")).Cases[0].Findings[0]).To(want)
	},
	Entry("one of mixed architectures", "architectures: s390x",
		result.Cluster{Architectures: []string{"amd64", "s390x"}}, beExcused()),
	Entry("other architectures", "architectures: s390x",
		result.Cluster{Architectures: []string{"amd64", "arm64"}}, miss("architectures", "is amd64 and arm64")),
	Entry("an unknown architecture", "architectures: amd64", result.Cluster{}, miss("architectures", "unknown")),
	Entry("an unknown topology", "topologies: HighlyAvailable", result.Cluster{}, miss("topologies", "unknown")),
	Entry("an unknown platform is not None", "platforms: None", result.Cluster{}, miss("platforms", "unknown")),
)

var _ = Describe("several entries", func() {
	It("each cover a reason only with their own message", func() {
		entries := []string{"id: a, reasons: A, message: one", "id: b, reasons: B, message: two"}
		Expect(marked(outage("A=one", "B=two"), entries...).ExcusedBy).To(
			HaveExactElements(HaveField("ID", "a"), HaveField("ID", "b")))
		Expect(marked(outage("A=two", "B=one"), entries...).Exception).To(BeEmpty())
	})

	It("are not all named when one will do", func() {
		f := marked(outage("A::B"),
			"id: a, reasons: A", "id: both, byDesign: false, bug: 'https://example.com/1'", "id: later")
		Expect(f.ExcusedBy).To(
			Equal([]result.Excuse{{ID: "both", Bug: "https://example.com/1", Note: "Why."}}))
	})

	It("give the three nearest misses, nearest first", func() {
		f := marked(outage("A::B"),
			"id: unrelated, reasons: C", "id: old, releases: 4.20", "id: half, reasons: A", "id: short, maxDuration: 1s")
		Expect(f.NearMisses).To(
			HaveExactElements(HaveField("ID", "short"), HaveField("ID", "half"), HaveField("ID", "old")))
	})

	It("may each miss for their own part", func() {
		f := marked(outage("A::B"), "id: a, reasons: A, expires: 2019-01-01", "id: b, reasons: B, maxDuration: 1s")
		Expect(f.NearMisses).To(
			HaveExactElements(HaveField("Field", "expires"), HaveField("Field", "maxDuration")))
	})
})

var _ = Describe("Apply", func() {
	It("excuses only the hop that an entry is for", func() {
		r := judge(mustParse("releases: 4.21"), result.Cluster{}, during("4.21"), during("4.22"))
		Expect(r.Cases[0].Findings).To(HaveExactElements(beExcused(), miss("releases", "4.22")))
		Expect(r.Verdict).To(Equal(result.Fail))
	})

	It("matches a finding with no reasons by its message", func() {
		list, err := parse("exceptions: {id: e, rule: time-limit, operator: dns, message: took 3.m, " +
			"byDesign: true, note: Why.}")
		Expect(err).NotTo(HaveOccurred())
		findings := []result.Finding{{Message: "took 36m"}, {Message: "took 2h"}}
		r := &result.Result{Cases: []result.Case{{Rule: "time-limit", Operator: "dns", Findings: findings}}}
		list.Apply(r)
		Expect(r.Cases[0].Findings).To(HaveExactElements(beExcused(), miss("message", "took 2h")))
	})

	It("leaves a skipped case alone, and an unseen one inconclusive", func() {
		r := &result.Result{Cases: []result.Case{
			{Rule: "available", Operator: "etcd", Outcome: result.Skip, Findings: []result.Finding{outage("A")}},
			{Rule: "available", Operator: "etcd", Blocking: true, Unseen: "a gap", Findings: []result.Finding{outage("A")}},
		}}
		mustParse("").Apply(r)
		Expect(r.Cases[0].Findings).To(Equal([]result.Finding{outage("A")}))
		Expect(r.Verdict).To(Equal(result.Inconclusive))
	})

	It("replaces the marks of an earlier list", func() {
		r := judge(mustParse(""), result.Cluster{}, outage("A"))
		Expect(r.Verdict).To(Equal(result.Pass))
		exceptionlist.List{}.Apply(r)
		Expect(r.Cases[0].Findings).To(Equal([]result.Finding{outage("A")}))
		Expect(r.Verdict).To(Equal(result.Fail))
	})
})

var _ = Describe("cases from openshift/origin's pull requests", func() {
	outcome := func(list exceptionlist.List, cluster result.Cluster, f result.Finding) result.Outcome {
		return judge(list, cluster, f).Cases[0].Outcome
	}

	It("31138: an entry for DualReplica does not excuse HighlyAvailable", func() {
		list := mustParse("reasons: [tnf-*_JobRunning], topologies: [DualReplica]")
		const reason = "tnf-setup-job_JobRunning"
		Expect(outcome(list, result.Cluster{Topology: "DualReplica"}, outage(reason))).To(Equal(result.Excused))
		Expect(outcome(list, result.Cluster{Topology: "HighlyAvailable"}, outage(reason))).To(Equal(result.Fail))
	})

	It("28743: an entry for vSphere excuses neither AWS nor, for sure, an unknown platform", func() {
		list := mustParse("platforms: [VSphere]")
		Expect(outcome(list, result.Cluster{Platform: "VSphere"}, outage("NoReplicasAvailable"))).To(Equal(result.Excused))
		Expect(outcome(list, result.Cluster{Platform: "AWS"}, outage("NoReplicasAvailable"))).To(Equal(result.Fail))
		Expect(outcome(list, result.Cluster{}, outage("NoReplicasAvailable"))).To(Equal(result.Inconclusive))
	})

	It("30541: every part of every reason needs an entry", func() {
		list := mustParse("id: a, reasons: A", "id: b, reasons: B")
		Expect(outcome(list, result.Cluster{}, outage("A::B"))).To(Equal(result.Excused))
		Expect(outcome(list, result.Cluster{}, outage("A::C"))).To(Equal(result.Fail))
		Expect(outcome(list, result.Cluster{}, outage("A", "C"))).To(Equal(result.Fail))
	})
})
