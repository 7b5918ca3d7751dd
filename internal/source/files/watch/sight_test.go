package watch_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

func list(offset string, objects ...object) string {
	var lines strings.Builder
	for _, o := range objects {
		lines.WriteString(added(offset, o))
	}
	return lines.String()
}

func events(files ...string) []recording.Event {
	GinkgoHelper()
	rec, err := read(files...)
	Expect(err).NotTo(HaveOccurred())
	return rec.Events
}

const tornLine = `{"time":"2026-03-02T1`

var _ = Describe("A second list", func() {
	down := etcd.turned("False", "1m")
	first := func() string { return list("0s", dns, etcd) + modified("1m", down) }

	DescribeTable("closes a gap from the last event seen", func(join func(a, b string) []string) {
		Expect(story(join(first()+bookmark("2m", etcd), list("5m", dns, down.turned("True", "3m")))...)[3:]).To(
			HaveExactElements("5m0s changed etcd inferred since 2m0s", "5m0s gap ClusterOperator from 2m0s inferred [etcd]"))
	}, oneOrTwoFiles)

	DescribeTable("costs nothing if no kept field moved", func(join func(a, b string) []string) {
		Expect(story(join(first(), list("5m", dns.rewritten(), down))...)[3:]).
			To(HaveExactElements("5m0s gap ClusterOperator from 1m0s unchanged []"))
	}, oneOrTwoFiles)

	DescribeTable("is a restore if it goes back, and what follows counts", func(join func(a, b string) []string) {
		Expect(story(join(first(), list("5m", dns, etcd)+modified("6m", etcd.turned("False", "6m")))...)[3:]).To(
			HaveExactElements("5m0s changed etcd inferred since 1m0s", "5m0s gap ClusterOperator from 1m0s lost []",
				"6m0s changed etcd"))
	}, oneOrTwoFiles)

	DescribeTable("leaves the gap open if it is cut short, "+
		"until a whole one comes", func(join func(a, b string) []string) {
		moved := dns.turned("True", "3m")
		Expect(story(join(first(), list("5m", moved))...)[3:]).
			To(HaveExactElements("5m0s gap ClusterOperator from 1m0s open []", "5m0s changed dns inferred since 1m0s"))
		Expect(story(join(first(), list("5m", moved)+list("7m", moved, down))...)).
			To(ContainElement("7m0s gap ClusterOperator from 1m0s inferred [dns]"))
	}, oneOrTwoFiles)

	It("leaves the gap open if it lacks an object, which need not have been deleted", func() {
		Expect(story(list("0s", operator("aro"), dns, etcd) + list("5m", dns, etcd))[3:]).
			To(HaveExactElements("5m0s gap ClusterOperator from 0s open []"))
	})

	It("is told from a creation just before it, and begins with any new name that comes first", func() {
		fresh := node("new").createdAt("1m")
		Expect(story(list("0s", node("a"), worker) + added("1m", fresh) + list("65s", node("a"), fresh, worker))[2:]).
			To(HaveExactElements("1m0s changed new", "1m5s gap Node from 1m0s unchanged []"))
		Expect(story(list("0s", dns, etcd) + list("9s", operator("aro").createdAt("5s"), dns, etcd))[2:]).
			To(HaveExactElements("9s changed aro inferred since 0s", "9s gap ClusterOperator from 0s inferred [aro]"))
	})

	It("is no gap while another watch goes on", func() {
		up := down.turned("True", "3m")
		second := list("2m", dns, down) + modified("181s", up) + modified("9m", dns.turned("False", "9m"))
		Expect(story(first()+modified("3m", up)+expired("4m"), second)[2:]).
			To(HaveExactElements("1m0s changed etcd", "3m0s changed etcd", "9m0s changed dns"))
	})

	It("is more of the first if it has other objects", func() {
		Expect(story(list("0s", dns), list("1s", etcd))).To(HaveExactElements("0s initial dns", "1s initial etcd"))
	})

	It("is needed in a further file, since a part between the two may be missing", func() {
		rest := modified("2m", down.turned("True", "2m"))
		Expect(story(first(), rest)[3:]).To(
			HaveExactElements("1m0s gap ClusterOperator from 1m0s open []", "2m0s changed etcd"))
	})
})

var _ = Describe("A torn file", func() {
	torn := func() string { return list("0s", etcd, worker) + bookmark("2m", worker) + tornLine }

	It("leaves a gap in each of its kinds, from its last whole event", func() {
		Expect(story(torn())).To(ContainElements(
			"2m0s gap ClusterOperator from 2m0s open []", "2m0s gap Node from 2m0s open []"))
	})

	It("is known for one wherever its YAML is cut", func() {
		event := func(verb string, o object) string { return "object: " + o.String() + "\ntype: " + verb + "\n" }
		first := "type: ADDED\nobject: " + etcd.String() + "\n---\n"
		last := event("MODIFIED", etcd.turned("False", "1m"))
		for cut := 1; cut < len(last)-1; cut++ {
			Expect(story(first+last[:cut])).To(ContainElement(ContainSubstring("gap ClusterOperator")), last[:cut])
		}
		Expect(story(first + strings.TrimSpace(last))).To(And(ContainElement("1m0s changed etcd"), HaveLen(3)))
	})

	It("is known for one if its YAML has the type first, and stops before the object's status", func() {
		first := "type: ADDED\nobject: " + etcd.String() + "\n---\n"
		for _, last := range []string{"type: MODIFIED\n", "type: MODIFIED\nobject:\n  kind: ClusterOperator\n"} {
			Expect(story(first+last)).To(ContainElement(ContainSubstring("gap ClusterOperator")), last)
		}
	})

	It("leaves none in a kind that another file carries on", func() {
		Expect(story(torn(), list("1m", worker)+bookmark("9m", worker))).NotTo(ContainElement(ContainSubstring("gap Node")))
		Expect(story(torn(), list("5m", worker))).To(And(
			ContainElement("5m0s gap Node from 2m0s unchanged []"), Not(ContainElement("2m0s gap Node from 2m0s open []"))))
	})
})

var _ = Describe("A kind's source", func() {
	It("says when it was last seen, and where its files end early", func() {
		operators := list("0s", etcd) + bookmark("1m", etcd) + added("2m", thing("v1", "Secret", "s"))
		Expect(events(operators, list("0s", worker)+bookmark("9m", worker))).To(ContainElements(
			HaveField("Source", Equal(&recording.Source{
				Kind: recording.KindOperator, Present: true, LastEvent: at("1m"), FileEnds: at("2m"),
			})),
			HaveField("Source", Equal(&recording.Source{Kind: recording.KindNode, Present: true, LastEvent: at("9m")}))))
	})

	It("is incomplete with no first list, if it is the operators", func() {
		Expect(events(modified("0s", etcd))).To(ContainElement(HaveField("Incomplete", true)))
		Expect(events(modified("0s", worker))).To(HaveEach(HaveField("Incomplete", false)))
	})
})

var _ = Describe("A line that is repeated", func() {
	down := etcd.turned("False", "1m")
	up := down.turned("True", "2m")
	lines := func() []string {
		return []string{
			added("0s", dns), added("0s", etcd), modified("1m", down), modified("2m", up),
			deleted("3m", up), bookmark("9m", dns),
		}
	}

	DescribeTable("later changes nothing", func(line func() string) {
		whole := strings.Join(lines(), "")
		Expect(story(whole + line())).To(Equal(story(whole)))
	},
		Entry("a change", func() string { return modified("150s", down) }),
		Entry("a change after the deletion", func() string { return modified("4m", up) }),
	)

	It("from the list cannot be told from a new list, and so is a gap", func() {
		Expect(story(strings.Join(lines()[:4], "") + added("150s", etcd) + bookmark("9m", dns))).To(And(
			ContainElement(ContainSubstring("gap ClusterOperator")), Not(ContainElement(ContainSubstring("deleted")))))
	})

	It("at once changes nothing", func() {
		var twice strings.Builder
		for _, line := range lines() {
			twice.WriteString(line + line)
		}
		Expect(story(twice.String())).To(Equal(story(strings.Join(lines(), ""))))
	})

	It("is told from a state that comes too late to be placed", func() {
		Expect(events(added("0s", etcd) + modified("2m", up) + modified("3m", down))).
			To(ContainElement(HaveField("Incomplete", true)))
	})
})

var _ = Describe("The saver's clock", func() {
	// flip is a change at the cluster's time when, saved by a clock that is off.
	flip := func(o object, when, off string, revision int) string {
		saved := at(when).Add(at(off).Sub(epoch)).Sub(epoch).String()
		return modified(saved, o.turned("False", when).revised(revision))
	}
	operators := func(off string) string {
		return list(off, dns, etcd) + flip(dns, "1m", off, 10) + flip(etcd, "3m", off, 30)
	}

	It("is corrected where it is steadily off", func() {
		Expect(story(operators("50.4s"))).To(HaveExactElements("400ms initial dns", "400ms initial etcd",
			"1m0.4s changed dns", "3m0.4s changed etcd", ContainSubstring("50s ahead of")))
	})

	It("is left alone within two seconds", func() {
		Expect(story(operators("2s"))).To(HaveExactElements(
			"2s initial dns", "2s initial etcd", "1m2s changed dns", "3m2s changed etcd"))
	})

	It("is not judged by one writer", func() {
		Expect(story(list("0s", worker) + flip(worker, "2m", "5m", 20))).To(ContainElement("7m0s changed worker"))
	})

	It("is judged by one writer that would be off by more than a cluster could bear", func() {
		Expect(story(list("2h", worker) + flip(worker, "2m", "2h", 20))).To(ContainElement("2m0s changed worker"))
	})

	It("is taken to hold for a file that does not show it", func() {
		Expect(story(operators("50s"), list("50s", worker))).To(ContainElement("0s initial worker"))
	})

	It("is not moved because another file's write came late", func() {
		late := list("5m", dns, etcd) + flip(dns, "6m", "0s", 5) + flip(etcd, "9m59s", "4s", 10) +
			flip(operator("console"), "11m", "0s", 30)
		late = added("5m", operator("console")) + late
		nodes := added("0s", worker) + added("10m", node("new").createdAt("10m").revised(20))
		Expect(story(late, nodes)).To(ContainElement("10m0s changed new"))
	})

	It("is each file's own where the order of writes says so", func() {
		Expect(story(operators("0s"), list("5m", worker)+flip(worker, "2m", "5m", 20))).To(
			ContainElement("2m0s changed worker"))
	})

	It("is not a file's own where only its writer is off", func() {
		Expect(story(operators("0s"), list("0s", worker)+flip(worker, "-3m", "5m", 20))).To(
			ContainElement("2m0s changed worker"))
	})
})

var _ = It("A transition that is far older than its event follows lines that are missing", func() {
	seen := list("0s", dns, etcd) + modified("1m", dns.turned("False", "1m")) + modified("2m", etcd.turned("False", "2m"))
	Expect(story(seen + modified("9m", etcd.turned("False", "2m").turned("True", "4m")))).To(
		ContainElement("9m0s changed etcd inferred since 2m0s"))
})
