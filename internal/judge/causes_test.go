package judge_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/junit"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

// rolloutTruth is the part of a trace's truth.json that is about causes and nodes.
type rolloutTruth struct {
	BlockedBy map[string]string `json:"blocked_by"`
	Nodes     map[string]struct {
		Pool        string
		Asked, Done time.Time
		DrainBegan  time.Time `json:"drain_began"`
		DrainEnded  time.Time `json:"drain_ended"`
		WentDown    time.Time `json:"went_down"`
		CameBack    time.Time `json:"came_back"`
	}
}

var _ = DescribeTable("A real rollout has its true obstacles and node times", func(name string) {
	data, err := os.ReadFile(filepath.Join(traces, name, "truth.json"))
	Expect(err).NotTo(HaveOccurred())
	var truth rolloutTruth
	Expect(json.Unmarshal(data, &truth)).To(Succeed())
	r := evaluate(rules.DefaultPolicy(), filepath.Join(traces, name, "watch.jsonl.gz"))

	var want, got []string
	for kind, object := range truth.BlockedBy {
		if _, quoted, ok := strings.Cut(object, `"`); ok {
			object = strings.TrimSuffix(quoted, `"`)
		}
		if kind != "why" {
			want = append(want, kind+" "+object)
		}
	}
	for _, o := range r.Obstacles {
		got = append(got, string(o.Kind)+" "+o.Name)
	}
	Expect(got).To(ConsistOf(want))

	near := func(from, to time.Time) OmegaMatcher {
		if to.IsZero() && !from.IsZero() {
			to = r.To
		}
		return BeNumerically("~", to.Sub(from).Seconds(), 8)
	}
	var updates []OmegaMatcher
	for node, times := range truth.Nodes {
		if !times.Asked.IsZero() {
			updates = append(updates, And(
				HaveField("Name", node), HaveField("Pool", times.Pool),
				HaveField("TotalSeconds", near(times.Asked, times.Done)),
				HaveField("DrainSeconds", near(times.DrainBegan, times.DrainEnded)),
				HaveField("DownSeconds", near(times.WentDown, times.CameBack))))
		}
	}
	Expect(r.Nodes).To(ConsistOf(updates))
	Expect(r.Turns).To(HaveLen(31))
},
	Entry(nil, "rollout"), Entry(nil, "cordoned"), Entry(nil, "multi-arch"),
	Entry(nil, "blocked-drain"), Entry(nil, "manifest-blocked"),
)

var _ = It("Every report names what blocked a drain", func() {
	r := evaluate(rules.DefaultPolicy(), filepath.Join(traces, "blocked-drain", "watch.jsonl.gz"))
	var terminal, markdown, xml bytes.Buffer
	Expect(report.Terminal(&terminal, r)).To(Succeed())
	Expect(report.Markdown(&markdown, r)).To(Succeed())
	Expect(junit.Write(&xml, r, junit.Options{})).To(Succeed())
	Expect([]string{terminal.String(), markdown.String(), xml.String()}).To(HaveEach(And(
		ContainSubstring("never finished: held up by budget shop/ledger"), ContainSubstring("so node worker-2 is Degraded"),
		ContainSubstring("oc describe poddisruptionbudget/ledger"),
		ContainSubstring("it wants 1 of 1 pods up"))))
	Expect(terminal.String()).To(ContainSubstring("slowest nodes: worker-2 4m22s (drain 4m20s, not done)"))
})

func inFolder(files map[string]string) *result.Result {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		Expect(os.MkdirAll(filepath.Dir(path), 0o750)).To(Succeed())
		Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	}
	return evaluate(rules.DefaultPolicy(), dir)
}

var _ = It("A log names the manifest that could not be applied for hours", func() {
	r := inFolder(map[string]string{"operator-events.txt": `
May 14 10:00:00.000 W clusterversion/version changed Progressing to True: Working towards 4.21.1
May 14 10:02:00.000 I clusteroperator/config-operator versions: operator 4.20.8 -> 4.21.1
May 14 10:20:00.000 E clusterversion/version changed Failing to True: MultipleErrors: ` +
		`Multiple errors are preventing progress:\n` +
		`* Could not update serviceaccount "openshift-x/y" (600 of 900): the object is invalid\n` +
		`* Cluster operator dns is not available
May 14 13:00:00.000 W clusteroperator/dns condition/Progressing reason/AsExpected status/False changed: 
`})
	Expect(r.Obstacles[0]).To(And(
		HaveField("Kind", result.ObstacleManifest), HaveField("Name", "openshift-x/y"), HaveField("Open", true),
		HaveField("Message", HaveSuffix("(600 of 900): the object is invalid"))))
})

var _ = It("A must-gather names the budget that a drain is stuck on, and no pod that a drain leaves", func() {
	pod := func(name, more string) string {
		return "---\n{apiVersion: v1, kind: Pod, metadata: {namespace: shop, name: " + name +
			", labels: {app: ledger}" + more + "}, " +
			"spec: {nodeName: w}, status: {phase: Running, conditions: [{type: Ready, status: 'True'}]}}\n"
	}
	r := inFolder(map[string]string{
		"cluster-scoped-resources/config.openshift.io/clusteroperators.yaml": `apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata: {name: dns, creationTimestamp: '2026-03-02T10:00:00Z'}
`,
		"cluster-scoped-resources/core/nodes/w.yaml": `apiVersion: v1
kind: Node
metadata: {name: w, annotations: {machineconfiguration.openshift.io/desiredDrain: drain-new}}
status: {conditions: [{type: Ready, status: 'True'}]}
`,
		"namespaces/shop/policy/poddisruptionbudgets.yaml": `apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {namespace: shop, name: ledger}
spec: {minAvailable: 100%, selector: {matchExpressions: [{key: app, operator: In, values: [ledger]}]}}
status: {disruptionsAllowed: 0, expectedPods: 3, currentHealthy: 3, desiredHealthy: 3}
`,
		"namespaces/shop/core/pods.yaml": "kind: Namespace\n" + pod("ledger", "") +
			pod("static", ", annotations: {kubernetes.io/config.mirror: x}") +
			pod("agent", ", ownerReferences: [{kind: DaemonSet, name: agent, controller: true}]"),
	})
	Expect(named(r.Obstacles)).To(Equal([]string{
		"budget shop/ledger NeverAllowsEviction", "pod shop/ledger EvictionRefused", "node w DrainStuck",
	}))
})

// ocWarnings turn a warning of "oc adm upgrade status" into the obstacle that says the same.
var ocWarnings = map[*regexp.Regexp]string{
	regexp.MustCompile(`^Cluster Operator (\S+) is \w+ \((.*)\)$`):    `^operator $1 $2$$`,
	regexp.MustCompile(`^Cluster Version .* failing .* \((.*)\)$`):    `^release \S+ $1$$`,
	regexp.MustCompile(`^Outdated nodes in a paused pool '(.*)'.*`):   `^pool $1 Paused$$`,
	regexp.MustCompile(`^Previous update to (\S+) never completed.*`): `^release $1 UpdateIncomplete$$`,
	regexp.MustCompile(`^Node (\S+) is degraded$`):                    `^node $1 Degraded$$`,
	regexp.MustCompile(`^Node (\S+) is not ready$`):                   `^node $1 (NotReady|RebootStuck)$$`,
}

var _ = It("Every warning of oc's on its own examples is an obstacle", func() {
	outputs, _ := filepath.Glob("../../../shared/data/snapshots/*/oc-adm-upgrade-status.txt")
	if len(outputs) == 0 {
		Skip("the real snapshots are not in ../shared/data")
	}
	warnings := 0
	for _, output := range outputs {
		said, err := os.ReadFile(output)
		Expect(err).NotTo(HaveOccurred())
		ours := named(evaluate(rules.DefaultPolicy(), filepath.Dir(output)).Obstacles)
		for _, match := range regexp.MustCompile(`(?m)^Message: (.*)`).FindAllStringSubmatch(string(said), -1) {
			want := "no obstacle is known for " + regexp.QuoteMeta(match[1])
			for warning, obstacle := range ocWarnings {
				if warning.MatchString(match[1]) {
					want = warning.ReplaceAllString(match[1], obstacle)
				}
			}
			Expect(ours).To(ContainElement(MatchRegexp(want)), output)
			warnings++
		}
	}
	Expect(warnings).NotTo(BeZero())
	AddReportEntry("warnings", warnings)
})

var _ = It("Markdown keeps a long message whole, and the terminal keeps its end", func() {
	message := "sync failed: " + strings.Repeat("retrying, ", 300) + "quota exceeded"
	s := upgrading().Set("etcd", scenario.Degraded, recording.True, "Sync", message)
	r := judged(s.At("9m").Recording()).Result
	var terminal, markdown bytes.Buffer
	Expect(report.Terminal(&terminal, r)).To(Succeed())
	Expect(report.Markdown(&markdown, r)).To(Succeed())
	Expect(markdown.String()).To(ContainSubstring("message: " + message))
	Expect(terminal.String()).To(MatchRegexp(`message: sync failed: .*\[cut: .* quota exceeded\n`))
})

var _ = It("An update on top of an unfinished installation is called that, with the day on which that began", func() {
	s := cluster().EditVersion(func(v *recording.ClusterVersion) {
		v.History = []recording.HistoryEntry{
			{Version: "4.21.1", Started: scenario.Time("0s")}, {Version: "4.20.8", Started: scenario.Time("0s")},
		}
	})
	var terminal bytes.Buffer
	Expect(report.Terminal(&terminal, judged(s.At("25h").RecordingFrom("1m")).Result)).To(Succeed())
	Expect(terminal.String()).To(And(
		ContainSubstring("[coverage] the installation never completed"),
		MatchRegexp(`InstallIncomplete, since \d{4}-\d\d-\d\d `)))
})

var _ = It("A finding's evidence leads with the eviction and the drain that came just before it", func() {
	r := evaluate(rules.DefaultPolicy(), "../../testdata/operator-traces/upgrade-with-the-bugs/watch.jsonl.gz")
	var failed []result.Case
	Expect(r.Cases).To(ContainElement(And(HaveField("Rule", "available"), HaveField("Outcome", result.Fail)), &failed))
	Expect(failed[0].Findings).To(HaveLen(2))
	for i, node := range []string{"worker-1", "worker-2"} {
		Expect(failed[0].Findings[i].Evidence[:2]).To(HaveExactElements(
			HaveField("Summary", HaveSuffix(" on "+node+": evicted")), HaveField("Summary", "node "+node+": draining")))
	}
})
