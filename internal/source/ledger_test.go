package source_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

func TestSource(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Source")
}

func minute(n int) time.Time { return time.Date(2026, 3, 2, 10, n, 0, 0, time.UTC) }

func node(name string, revision uint64, bootID string) source.Object {
	n := &recording.Node{Meta: recording.Meta{Name: name, UID: name}, BootID: bootID}
	return source.Object{State: recording.Event{Node: n}, Revision: revision}
}

func event(t recording.Type, name string) OmegaMatcher {
	return And(HaveField("Type", t), HaveField("Node.Name", name))
}

var _ = Describe("A ledger", func() {
	var ledger *source.Ledger
	BeforeEach(func() {
		ledger = source.NewLedger(recording.KindNode)
		Expect(ledger.OpenGap("not listed yet", minute(0))).To(BeEmpty())
		Expect(ledger.Adopt(node("a", 10, "1"), minute(0))).To(ConsistOf(event(recording.Initial, "a")))
		ledger.Adopt(node("b", 11, "1"), minute(0))
		ledger.LastSync = minute(1)
	})
	observe := func(o source.Object) []recording.Event { return ledger.Observe(source.Change{Object: o}, minute(2)) }
	relist := func(objects ...source.Object) (events []recording.Event, gap *recording.Gap) {
		ledger.OpenGap("broken", minute(2))
		d, how := ledger.Compare(objects, 0), recording.Unchanged
		if d.Restored {
			how = recording.Lost
		}
		events = ledger.Recover(ledger.Infer(d), minute(9))
		return events, ledger.CloseGap(how, minute(9)).Gap
	}

	It("makes an event only of a newer write that changes a kept field", func() {
		Expect(observe(node("a", 20, "1"))).To(BeEmpty())
		Expect(observe(node("a", 15, "2"))).To(BeEmpty())
		Expect(observe(node("a", 21, "2"))).To(
			ConsistOf(And(event(recording.Changed, "a"), HaveField("Revision", uint64(21)))))
	})

	It("takes a deletion that carries the last state's revision, and nothing old after it", func() {
		Expect(ledger.Observe(source.Change{Object: node("a", 10, "1"), Deleted: true}, minute(2))).
			To(ConsistOf(And(event(recording.Deleted, "a"), HaveField("Revision", BeZero()))))
		Expect(observe(node("a", 10, "1"))).To(BeEmpty())
	})

	It("opens a gap once, from its last sync", func() {
		Expect(ledger.OpenGap("broken", minute(3))).To(ConsistOf(HaveField("Gap.From", minute(1))))
		Expect(ledger.OpenGap("again", minute(4))).To(BeEmpty())
	})

	It("closes a gap at no cost if objects were only rewritten", func() {
		events, gap := relist(node("a", 30, "1"), node("b", 11, "1"))
		Expect(events).To(BeEmpty())
		Expect(gap.Closure).To(Equal(recording.Unchanged))
	})

	It("infers changes, replacements and deletions, each within the gap", func() {
		replaced := node("a", 30, "1")
		replaced.State.Node.UID, replaced.Written = "other", minute(5)
		events, gap := relist(node("c", 40, "1"), replaced)
		Expect(events).To(HaveExactElements(
			And(event(recording.Deleted, "a"), HaveField("Time", minute(5))),
			And(event(recording.Changed, "a"), HaveField("Time", minute(5))),
			And(event(recording.Changed, "c"), HaveField("Time", minute(9))),
			And(event(recording.Deleted, "b"), HaveField("Time", minute(9)))))
		Expect(events).To(HaveEach(And(HaveField("Origin", recording.Inferred), HaveField("NotBefore", minute(1)))))
		Expect(gap).To(And(HaveField("Closure", recording.PartlyInferred), HaveField("Inferred", []string{"a", "b", "c"})))
	})

	DescribeTable("takes for a restore", func(a source.Object) {
		_, gap := relist(a, node("b", 11, "1"))
		Expect(gap.Closure).To(Equal(recording.Lost))
		Expect(observe(node("a", a.Revision+1, "3"))).To(HaveLen(1))
	}, Entry("an older revision", node("a", 5, "1")), Entry("another state at the same revision", node("a", 10, "2")))

	Describe("that inherits a state from another release", func() {
		BeforeEach(func() {
			e := node("a", 0, "1").State
			e.Type, e.Revision = recording.Changed, 12
			e.Node.Ready = recording.Condition{Status: recording.True, Since: minute(0), Message: "token: [redacted]"}
			ledger.Inherit(&e)
		})
		// listed has a field that the other release did not keep, and a text that it redacted.
		listed := func(revision uint64, bootID string) source.Object {
			a := node("a", revision, bootID)
			a.State.Node.ConfigReason = "new"
			a.State.Node.Ready = recording.Condition{Status: recording.True, Since: minute(0), Message: "token: expired"}
			return a
		}

		It("makes up no restore and no change", func() {
			Expect(ledger.Compare([]source.Object{listed(12, "1")}, 0).Restored).To(BeFalse())
			Expect(observe(listed(20, "1"))).To(BeEmpty())
			Expect(observe(listed(21, "2"))).To(HaveLen(1))
		})

		It("misses no change, even in a field that the state lacks", func() {
			Expect(observe(listed(20, "1"))).To(HaveLen(1))
		})

		DescribeTable("still sees a restore", func(undo func(*recording.Node)) {
			a := listed(12, "1")
			undo(a.State.Node)
			Expect(ledger.Compare([]source.Object{a}, 0).Restored).To(BeTrue())
		},
			Entry("in the UID", func(n *recording.Node) { n.UID = "other" }),
			Entry("in the boot ID", func(n *recording.Node) { n.BootID = "0" }),
			Entry("in a transition", func(n *recording.Node) { n.Ready.Since = minute(-5) }),
		)
	})
})
