package files_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

var sampleSnapshot = []string{
	"5m0s initial dns Available=True Degraded=False 4.20.8",
	"5m0s initial etcd Available=True Degraded=True 4.20.8",
	"5m0s initial version Partial(4.21.1) Completed(4.20.8)",
}

func asJSON(document string) string { return string(must(yaml.YAMLToJSON([]byte(document)))) + "\n" }

func nodeYAML(name, heartbeat string) string {
	return "apiVersion: v1\nkind: Node\nmetadata: {name: " + name + "}\n" +
		"status:\n  conditions: [{type: Ready, status: 'True', lastHeartbeatTime: '" + heartbeat + "'}]\n"
}

var _ = Describe("A snapshot", func() {
	var operators, version string
	BeforeEach(func() { operators, version = sample("operators.yaml"), sample("clusterversion.yaml") })

	It("is judged by what is bad now", func() {
		Expect(must(pipe(operators + "---\n" + version)).Header.Fidelity).To(Equal(recording.Snapshot))
		Expect(failures(judged(pipe(operators + "---\n" + version)))).To(ConsistOf("degraded etcd"))
	})

	DescribeTable("reads the same", func(content func() string) {
		Expect(story(pipe(content()))).To(Equal(sampleSnapshot))
	},
		Entry("as joined YAML", func() string { return operators + version }),
		Entry("as a terminal session", func() string {
			return "[me@host ~]$ oc get co -o yaml\n" + operators +
				"me@host:~$ oc get clusterversion version -o yaml\nWarning: old client\n" + version + "$ "
		}),
		Entry("with indented items", func() string {
			items, rest, _ := strings.Cut(operators, "\nkind: List")
			return strings.Replace(strings.ReplaceAll(items, "\n", "\n  "), "\n  items:", "\nitems:", 1) +
				"\nkind: List" + rest + version
		}),
		Entry("as joined JSON", func() string { return asJSON(operators) + asJSON(version) }),
		Entry("as an array", func() string { return asJSON(operators) + "[" + asJSON(version) + "]" }),
		Entry("as a list whose items have no kind", func() string {
			return strings.NewReplacer("apiVersion: v1", "apiVersion: config.openshift.io/v1", "  kind: ClusterOperator\n", "",
				"kind: List", "kind: ClusterOperatorList").Replace(operators) + version
		}),
		Entry("with each object twice, among other kinds", func() string {
			return "kind: ConfigMap\ndata: [broken\n---\n" + operators + version + operators + version
		}),
	)

	It("takes the newest state of an object, and says so", func() {
		newer := strings.NewReplacer(`"700"`, `"701"`, "4.20.8\n- api", "4.21.1\n- api").Replace(operators)
		Expect(story(pipe(newer + operators))).To(ContainElement(HaveSuffix("etcd Available=True Degraded=True 4.21.1")))
		Expect(notes(pipe(newer + operators))).To(
			And(ContainSubstring("several states of ClusterOperator etcd;"), ContainSubstring("no ClusterVersion")))
	})

	DescribeTable("is dated", func(name, content, want string) {
		Expect(story(load(fileSet{"co.yaml": operators, name: content}.folder()))).To(HaveEach(HavePrefix(want + " ")))
	},
		Entry("by a node's heartbeat", "node.yaml", nodeYAML("a", "2026-03-02T13:00:00+01:00"), "2h0m0s"),
		Entry("by a node, days after the operators", "node.yaml", nodeYAML("a", "2026-03-06T10:00:00Z"), "96h0m0s"),
		Entry("by a must-gather's start", "timestamp",
			"2026-03-05 11:00:00.5 +0100 CET m=+0.1\n2026-03-05 11:09:00.5 +0100 CET m=+540.1\n", "72h0m0s"),
	)

	It("has the pods that are in trouble, each once", func() {
		events := must(pipe(operators + sample("pods.yaml") + sample("pods.yaml"))).Events
		Expect(events).To(
			ContainElement(HaveField("Source", Equal(&recording.Source{Kind: recording.KindPod, Present: true}))))
		var pods []recording.Event
		Expect(events).To(ContainElement(HaveField("Pod", Not(BeNil())), &pods))
		Expect(pods).To(ConsistOf(HaveField("Pod", And(
			HaveField("Name", "guard-x1"), HaveField("NonCritical", true),
			HaveField("Troubles", ConsistOf(HaveField("Kind", recording.CrashLoop)))))))
	})

	DescribeTable("is refused with its file and line", func(content func() string, message string) {
		Expect(pipe(content())).Error().To(MatchError(MatchRegexp("^standard input:" + message)))
	},
		Entry("for broken YAML", func() string {
			return "$ oc get co\n" + strings.Replace(operators, "name: dns", "name: dns: x", 1)
		}, `37: not valid YAML`),
		Entry("for broken JSON", func() string {
			return "\n" + strings.Replace(asJSON(operators), `"dns"`, "\n\ndns", 1)
		}, `4: not valid JSON`),
		Entry("for a value of the wrong type", func() string {
			return strings.Replace(operators, "name: dns", "name: [dns]", 1)
		}, `33: broken ClusterOperator.*metadata.name.*must be text`),
		Entry("for YAML that is cut off", func() string { return upTo("    versions:", operators) }, `29: .*cut off`),
		Entry("for JSON that is cut off", func() string { return asJSON(operators)[:300] }, `1: .*cut off`),
		Entry("for deep YAML", func() string {
			return version + "spec: " + strings.Repeat("[", 20_000)
		}, `\d+: .*limit of 10000 levels`),
		Entry("for deep JSON", func() string {
			return `{"kind":"List","items":` + strings.Repeat("[", 20_000)
		}, `1: .*limit of 10000 levels`),
		Entry("for a long line of YAML", func() string {
			return version + "spec: " + strings.Repeat("x", 17<<20)
		}, `21: .*limit of 16 MB`),
		Entry("for a large JSON value", func() string {
			return `{"kind":"` + strings.Repeat("x", 40<<20)
		}, `1: .*limit of 16 MB`),
		Entry("for aliases that explode", func() string {
			bomb := version + "a: &a [x, x, x, x, x, x, x, x, x]\n"
			for name := 'b'; name < 'k'; name++ {
				bomb += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+", ", 9) + "]\n"
			}
			return bomb
		}, `25: aliases expand to more than the limit`),
	)
})
