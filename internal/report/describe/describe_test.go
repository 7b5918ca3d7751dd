package describe_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func TestDescribe(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Describe")
}

var (
	from = time.Date(2026, 3, 2, 11, 34, 48, 0, time.UTC)
	to   = from.Add(12 * time.Second)
)

var _ = DescribeTable("The headline", func(f result.Finding, want string) {
	Expect(describe.Finding(&f)).To(Equal(want))
},
	Entry("of an open outage",
		result.Finding{From: from, To: to, Condition: "Degraded=True", Reasons: []string{"A", "B"}, Open: true},
		"Degraded=True (A, B) at 11:34:48Z for 12s, still open"),
	Entry("of a moment with no reason",
		result.Finding{From: from, To: from, Condition: "Available=False", Reasons: []string{""}, PreExisting: true},
		"Available=False at 11:34:48Z, pre-existing"),
	Entry("of an inference",
		result.Finding{From: from, To: to, Condition: "Available=False", Reasons: []string{"", "A\x1b\nB"}, Inferred: true},
		`Available=False (no reason, A\x1b B) at 11:34:48Z for 12s, inferred across a gap`),
	Entry("with no condition", result.Finding{From: from, To: to, Message: "Over the limit."},
		"Over the limit, at 11:34:48Z for 12s"),
)

var _ = Describe("The details", func() {
	full := result.Finding{
		Condition: "Progressing=True", Context: "worker-3 was joining", Message: "two\nlines",
		Segments:   []result.Segment{{Message: "two\nlines"}, {From: to, Status: "True", Reason: "B", Message: "later"}},
		ExcusedBy:  []result.Excuse{{ID: "a", Bug: "https://bugs.example/1", Note: "Known."}, {ID: "b"}},
		NearMisses: []result.NearMiss{{ID: "c", Field: "platforms", Detail: "AWS is not listed"}},
		Evidence:   []result.Evidence{{From: from, To: to, Summary: "node worker-1 rebooted"}},
	}

	It("give everything else that is known", func() {
		Expect(describe.Details(&full, 100)).To(HaveExactElements(
			"context: worker-3 was joining",
			"message: two lines",
			"then at 11:35:00Z: True (B): later",
			"excused by a (https://bugs.example/1): Known.",
			"excused by b (by design)",
			"exception c nearly matched, but for platforms: AWS is not listed",
			"at the same time: node worker-1 rebooted, at 11:34:48Z for 12s"))
	})

	It("leave out messages on request", func() {
		Expect(describe.Details(&full, 0)).NotTo(ContainElement(MatchRegexp("lines|later")))
	})

	It("do not repeat the headline", func() {
		Expect(describe.Details(&result.Finding{Message: "Over the limit."}, 100)).To(BeEmpty())
	})

	It("say what they cut", func() {
		f := result.Finding{
			Condition: "Degraded=True", Message: strings.Repeat("x", 1000), Evidence: slices.Repeat(full.Evidence, 20),
		}
		f.Message = "what failed: " + f.Message + ": why"
		Expect(describe.Details(&f, 100)).To(And(HaveLen(10), ContainElements(
			MatchRegexp(`^message: what failed: x+ \[cut: \d+ more bytes\] x+: why$`), "and 12 more overlapping events")))
	})
})
