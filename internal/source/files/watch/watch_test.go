package watch_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

var etcd, dns, worker = operator("etcd"), operator("dns"), node("worker")

var _ = Describe("A stream", func() {
	It("gives an event only when a kept field changed", func() {
		stream := added("0s", etcd) + modified("1s", etcd.rewritten()) + modified("2s", etcd.turned("False", "2s")) +
			deleted("3s", etcd)
		Expect(story(stream)).To(HaveExactElements("0s initial etcd", "2s changed etcd", "3s deleted etcd"))
	})

	DescribeTable("passes over a line, yet counts its time", func(line func() string) {
		rec, err := read(added("0s", etcd) + line())
		Expect(err).NotTo(HaveOccurred())
		Expect(rec.Events).To(HaveExactElements(HaveField("Operator.Name", "etcd"), HaveField("Type", recording.SourceEvent),
			recording.Event{Time: at("1h"), Type: recording.Heartbeat}))
	},
		Entry("a bookmark", func() string { return bookmark("1h", etcd) }),
		Entry("another kind", func() string { return added("1h", thing("machine.openshift.io/v1beta1", "Machine", "m")) }),
		Entry("another group's Node", func() string {
			return added("1h", thing("config.openshift.io/v1", "Node", "cluster"))
		}),
		Entry("another ClusterVersion", func() string {
			return added("1h", thing("config.openshift.io/v1", "ClusterVersion", "other"))
		}),
		Entry("another Infrastructure", func() string {
			return added("1h", thing("config.openshift.io/v1", "Infrastructure", "other"))
		}),
	)

	DescribeTable("takes the members in any order", func(layout string) {
		line := strings.NewReplacer(
			"TIME", `"time":"2026-03-02T11:00:00+01:00"`, "TYPE", `"type":"ADDED"`, "OBJECT", etcd.String(),
		).Replace(layout)
		Expect(story(line)).To(HaveExactElements("0s initial etcd"))
	},
		Entry("sorted", `{"object":OBJECT,TIME,TYPE}`),
		Entry("with more after the object", `{TIME,TYPE,"object":OBJECT,"cluster":{"name":"x"}}`),
		Entry("with spaces", ` { TIME , TYPE , "object" : OBJECT } `),
	)

	DescribeTable("takes a time as date(1) writes it", func(spelled string) {
		Expect(story(strings.Replace(added("0s", etcd), "2026-03-02T10:00:00Z", spelled, 1))).To(
			HaveExactElements("500ms initial etcd"))
	},
		Entry(nil, "2026-03-02 11:00:00.5+01:00"),
		Entry(nil, "2026-03-02T05:00:00.500-0500"),
		Entry(nil, "2026-03-02T10:00:00,500000000+00:00"),
	)

	It("keeps an object's states in order when the clock is set back", func() {
		down := etcd.turned("False", "10s")
		rec, err := read(added("0s", etcd) + modified("10s", down) + modified("8s", down.turned("True", "11s")))
		Expect(err).NotTo(HaveOccurred())
		Expect(rec.Events[2]).To(And(HaveField("Time", at("10s")), HaveField("Operator.Available.Status", recording.True)))
	})

	It("leaves out a torn last line and says so", func() {
		Expect(story(added("0s", etcd) + modified("1s", etcd)[:90])).
			To(HaveExactElements("0s initial etcd", "0s gap ClusterOperator from 0s open []",
				"0s note The last line of a (line 2) is cut off and was left out."))
	})

	It("is refused if nothing in it counts", func() {
		Expect(read(bookmark("0s", etcd))).Error().To(
			MatchError(ContainSubstring("a: no whole event is about a ClusterOperator")))
	})

	const head = `{"time":"2026-03-02T10:00:00Z","type":"ADDED"`
	DescribeTable("gives the place, cause and fix of a broken line", func(line, cause, fix string) {
		Expect(read(added("0s", etcd) + "\n" + line + "\n" + added("1s", dns))).Error().
			To(MatchError(And(HavePrefix("a:3: "), ContainSubstring(cause), ContainSubstring(fix))))
	},
		Entry("cut short", head+`,"object":{"kind"`, "cut short", "restore the line"),
		Entry("not JSON", "Warning: \x1b[31mdeprecated", "invalid character", "restore the line"),
		Entry("an array", "[]", "not a JSON object", "restore the line"),
		Entry("two events", head+`,"object":{"kind":"X"}}`+head+`,"object":{"kind":"X"}}`,
			"after top-level value", "restore the line"),
		Entry("broken inside a kind that is passed over", head+`,"object":{"apiVersion":"v1","kind":"X",oops}}`,
			"invalid character", "restore the line"),
		Entry("no time", `{"type":"ADDED","object":{"kind":"X"}}`, `no "time"`, "jq"),
		Entry("a time with no zone", `{"time":"2026-03-02 10:00:00","type":"ADDED"}`,
			`"2026-03-02 10:00:00"`, "with its zone"),
		Entry("an unknown type", `{"time":"2026-03-02T10:00:00Z","type":"UPSERT"}`, `"UPSERT"`, "must be ADDED"),
		Entry("no object", head+`}`, "missing", "restore the line"),
		Entry("no kind", head+`,"object":{}}`, `no "kind"`, "restore the line"),
		Entry("no name", head+`,"object":{"kind":"Node"}}`, "metadata.name", "restore the line"),
		Entry("a field of the wrong type", head+`,"object":{"kind":"Node","status":{"conditions":3}}}`,
			"status.conditions", "restore the line"),
		Entry("too deep", head+`,"object":`+strings.Repeat("[", 20_000), "limit of 10000 levels", "restore the line"),
		Entry("too long", strings.Repeat("x", recording.MaxLine+1), "limit of 16 MB", "one event a line"),
	)
})

var _ = Describe("An ADDED event", func() {
	It("is listed, however far apart the kinds' lists and however young the object", func() {
		stream := added("0s", etcd) + modified("1s", etcd.turned("False", "1s")) +
			added("4s", node("young").createdAt("3s")) + added("9s", worker)
		Expect(story(stream)).To(HaveExactElements(
			"0s initial etcd", "1s changed etcd", "4s initial young", "9s initial worker"))
	})

	It("is a creation once its kind has changed", func() {
		Expect(story(added("0s", worker) + modified("1s", worker) + added("2s", node("new").createdAt("2s")))).
			To(ContainElement("2s changed new"))
	})

	It("is a creation one second after the list", func() {
		Expect(story(added("0s", worker) + added("1s", node("new").createdAt("1s")))).To(ContainElement("1s changed new"))
	})

	It("is listed if it is old, though a change came first", func() {
		Expect(story(added("0s", dns) + modified("0.1s", dns.rewritten()) + added("0.2s", etcd))).
			To(HaveExactElements("0s initial dns", "200ms initial etcd"))
	})

	DescribeTable("is told apart on any clock, with no change to its kind before it", func(ahead string) {
		cluster := func(offset string) string { return at(offset).Add(at(ahead).Sub(epoch)).Sub(epoch).String() }
		operators := added("0s", etcd) + modified("1m", etcd.turned("False", cluster("1m")))
		nodes := added("1s", worker) + added("1.1s", node("young").createdAt(cluster("0s"))) +
			added("6s", node("soon").createdAt(cluster("6s"))) + added("20m", node("late").createdAt(cluster("20m")))
		Expect(story(nodes, operators)).To(HaveExactElements(
			"0s initial etcd", "1s initial worker", "1.1s initial young",
			"6s changed soon", "1m0s changed etcd", "20m0s changed late"))
	}, Entry("the same", "0s"), Entry("ahead", "7m"), Entry("behind", "-7m"))

	It("is a creation after an empty list, and listed after a late start", func() {
		Expect(story(added("0s", etcd), added("5m", worker.createdAt("5m")))).To(ContainElement("5m0s changed worker"))
		Expect(story(added("0s", etcd), added("5m", worker.createdAt("2m")))).To(ContainElement("5m0s initial worker"))
	})

	It("is only initial state, however late the list", func() {
		Expect(story(added("0s", worker), added("5m", etcd))).To(HaveExactElements("0s initial worker", "5m0s initial etcd"))
	})

	It("is still listed after another watch's error", func() {
		Expect(story(added("0s", worker) + expired("0.1s") + added("0.2s", node("other")))).To(
			ContainElement("200ms initial other"))
	})

	It("is a replacement if only the name is known", func() {
		replaced := dns.createdAt("1m").rewritten()
		replaced.uid = "other"
		Expect(story(added("0s", dns) + added("1m", replaced))).
			To(HaveExactElements("0s initial dns", "1m0s deleted dns", "1m0s changed dns"))
	})

	It("is not needed: an object that is first seen changing is not new", func() {
		Expect(story(modified("0s", worker))).To(
			HaveExactElements("0s initial worker", ContainSubstring("The first list lacks Node worker")))
	})
})

var _ = Describe("An ERROR event", func() {
	var listed string
	BeforeEach(func() { listed = added("0s", dns) + added("0s", etcd) })
	afterList := func(files ...string) []string { return story(files...)[2:] }

	It("is a gap, from the last event seen, which the relist closes by inference", func() {
		stream := listed + bookmark("1m", etcd) + expired("5m") +
			added("6m", operator("aro").createdAt("2m")) + list("6m", dns, etcd.turned("False", "3m")) +
			modified("7m", etcd.turned("True", "7m").revised(3))
		Expect(afterList(stream)).To(HaveExactElements(
			"5m0s gap ClusterOperator from 1m0s open []",
			"6m0s changed aro inferred since 1m0s",
			"6m0s changed etcd inferred since 1m0s",
			"6m0s gap ClusterOperator from 1m0s inferred [aro etcd]",
			"7m0s changed etcd"))
	})

	It("loses nothing if the relist has the same revisions", func() {
		Expect(afterList(listed + expired("1s") + expired("2s") + added("3s", dns) + added("3s", etcd))).
			To(HaveExactElements("1s gap ClusterOperator from 0s open []", "3s gap ClusterOperator from 0s unchanged []"))
	})

	DescribeTable("stays open", func(rest func() string) {
		lines := afterList(listed + expired("5m") + rest())
		Expect(lines).To(ContainElement("5m0s gap ClusterOperator from 0s open []"))
		Expect(lines).NotTo(ContainElement(MatchRegexp("inferred|unchanged|deleted")))
	},
		Entry("at the end", func() string { return "" }),
		Entry("if changes go on with no relist", func() string {
			return modified("6m", etcd.rewritten()) + added("7m", operator("aro"))
		}),
		Entry("if the input ends within the relist", func() string { return added("6m", dns) }),
		Entry("if the relist lacks an object that still exists", func() string {
			return added("6m", dns) + modified("7m", etcd)
		}),
	)

	It("touches only the kinds in its own file", func() {
		Expect(afterList(listed, added("1s", worker)+expired("5m"))).To(
			HaveExactElements("1s initial worker", "5m0s gap Node from 1s open []"))
	})

	It("is charged to every kind in its file, since it names none", func() {
		Expect(afterList(listed + added("1s", worker) + expired("5m") + added("6m", worker))).To(HaveExactElements(
			"1s initial worker", "5m0s gap ClusterOperator from 0s open []",
			"5m0s gap Node from 1s open []", "6m0s gap Node from 1s unchanged []"))
	})

	It("spares a kind that goes on, only if another is listed again", func() {
		before, goesOn := listed+added("1s", worker)+expired("5m"), bookmark("7m", etcd)
		blind := ContainElement(ContainSubstring("gap ClusterOperator"))
		Expect(afterList(before + added("6m", worker) + goesOn)).NotTo(blind)
		Expect(afterList(before + goesOn)).To(blind)
	})
})
