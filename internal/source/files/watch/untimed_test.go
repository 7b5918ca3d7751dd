package watch_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

func bare(verb string, o object) string { return fmt.Sprintf(`{"type":%q,"object":%s}`+"\n", verb, o) }

var _ = Describe("A stream with no times", func() {
	It("is dated by its objects, without leaving the file's order", func() {
		Expect(story(bare("ADDED", dns.turned("True", "-1h")) + bare("ADDED", etcd) +
			bare("MODIFIED", etcd.turned("False", "5m")) + bare("MODIFIED", dns.turned("False", "4m")))).To(HaveExactElements(
			"5m0s initial dns", "5m0s initial etcd", "5m0s changed etcd", "5m0s changed dns",
			ContainSubstring("have no time")))
	})

	It("puts what has no date between its neighbours", func() {
		Expect(story(bare("ADDED", dns) + bare("ADDED", etcd) + bare("MODIFIED", etcd.turned("False", "5m")) +
			bare("DELETED", dns) + bare("MODIFIED", etcd.turned("True", "9m")))).
			To(ContainElements("9m0s deleted dns since 5m0s", ContainSubstring("only by their neighbours")))
	})

	It("has its lists hold by the first write after them, in files of their own or joined", func() {
		operators := bare("ADDED", etcd.turned("True", "-1h")) + bare("MODIFIED", etcd.turned("False", "9m").revised(9))
		nodes := bare("ADDED", worker) + bare("ADDED", node("new").createdAt("5m").revised(5))
		want := []string{"5m0s initial etcd", "5m0s initial worker", "5m0s changed new", "9m0s changed etcd"}
		Expect(story(operators, nodes)[:4]).To(Equal(want))
		Expect(story(operators + nodes)[:4]).To(Equal(want))
	})

	It("starts late if it was listed after another watch's change", func() {
		nodes := bare("ADDED", worker) + bare("MODIFIED", worker.turned("False", "1m"))
		Expect(story(nodes, bare("ADDED", etcd.turned("True", "9m")))).To(ContainElement("9m0s initial etcd"))
	})

	It("starts late if only its resourceVersion says that it was listed after another watch's change", func() {
		nodes := bare("ADDED", worker) + bare("MODIFIED", worker.turned("False", "1m").revised(10)) +
			bare("MODIFIED", worker.turned("True", "4m").revised(30))
		Expect(story(nodes, bare("ADDED", etcd.revised(20)))).To(ContainElement("4m0s initial etcd"))
	})

	It("narrows those bounds by the resourceVersions in other files", func() {
		reworded := etcd.revised(20)
		reworded.reason = "Reworded"
		nodes := bare("ADDED", worker) + bare("MODIFIED", worker.turned("False", "2m").revised(10)) +
			bare("MODIFIED", worker.turned("True", "4m").revised(30)) +
			bare("MODIFIED", worker.turned("False", "9m").revised(40))
		Expect(story(bare("ADDED", etcd)+bare("MODIFIED", reworded), nodes)).To(
			ContainElement("4m0s changed etcd since 2m0s"))
	})

	It("does not date a write by a timestamp that is older than the write before it", func() {
		Expect(story(bare("ADDED", dns) + bare("ADDED", etcd) + bare("MODIFIED", etcd.turned("False", "5m")) +
			bare("MODIFIED", dns.turned("False", "3m").revised(3)) + bare("MODIFIED", etcd.turned("True", "9m").revised(4)))).
			To(ContainElement("9m0s changed dns since 5m0s"))
	})

	DescribeTable("has a gap before a second list, up to the next dated change", func(join func(a, b string) []string) {
		down := etcd.turned("False", "1m")
		first := bare("ADDED", dns) + bare("ADDED", etcd) + bare("MODIFIED", down)
		second := bare("ADDED", dns.turned("True", "6m")) + bare("ADDED", down) + bare("MODIFIED", down.turned("True", "9m"))
		Expect(story(join(first, second)...)[2:6]).To(HaveExactElements("1m0s changed etcd",
			"9m0s changed dns inferred since 1m0s", "9m0s gap ClusterOperator from 1m0s inferred [dns]", "9m0s changed etcd"))
	}, oneOrTwoFiles)

	It("is refused if its objects have no time either", func() {
		Expect(read(`{"type":"ADDED","object":{"kind":"Node","metadata":{"name":"a"}}}`)).Error().To(
			MatchError(ContainSubstring("jq")))
	})
})

var _ = Describe("A pod in a stream", func() {
	const pod = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p","namespace":"n"},` +
		`"status":{"containerStatuses":[{"name":"c","state":{"waiting":{"reason":"REASON"}}}]}}`
	waiting := func(reason string) string { return strings.Replace(pod, "REASON", reason, 1) }

	It("may have any value in an annotation, and none is kept", func() {
		annotated := strings.Replace(waiting("ImagePullBackOff"), `"name":"p"`,
			`"name":"p","annotations":{"scrape":true,"applied":"hunter2"}`, 1)
		Expect(events(added("0s", etcd) + event("1m", "ADDED", annotated))).To(
			Equal(events(added("0s", etcd) + event("1m", "ADDED", waiting("ImagePullBackOff")))))
	})

	It("has events only while it is in trouble", func() {
		stream := added("0s", etcd) + event("0s", "ADDED", waiting("ContainerCreating")) +
			event("1m", "MODIFIED", waiting("ImagePullBackOff")) + event("2m", "DELETED", waiting("ImagePullBackOff"))
		Expect(story(stream)).To(HaveExactElements("0s initial etcd", "1m0s changed p", "2m0s deleted p"))
		Expect(read(stream)).To(HaveField("Events", ContainElement(HaveField("Source",
			Equal(&recording.Source{Kind: recording.KindPod, Present: true, LastEvent: at("2m")})))))
	})
})
