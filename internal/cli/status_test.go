package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/status"
)

func statusOf(inputs ...string) (s status.Status) {
	GinkgoHelper()
	got := invoke(append([]string{"status", "--output", "json"}, inputs...)...)
	Expect(json.Unmarshal([]byte(got.Stdout), &s)).To(Succeed(), got.Stderr)
	obstructed := got.exitCode() == 1
	Expect(obstructed).To(Equal(len(s.Obstacles) > 0))
	return s
}

func ocSnapshot(name string) (folder, ocSays string) {
	folder = filepath.Join("../../../shared/data/snapshots", name)
	said, err := os.ReadFile(filepath.Join(folder, "oc-adm-upgrade-status.txt"))
	if err != nil {
		Skip("oc's snapshots are not in ../shared/data")
	}
	return folder, string(said)
}

const (
	bareOperator = "apiVersion: config.openshift.io/v1\nkind: ClusterOperator\n" +
		"metadata: {name: etcd, creationTimestamp: '2026-03-02T10:00:00Z'}\n"
	bareNode = "apiVersion: v1\nkind: Node\nmetadata: {name: worker-0}\n"

	logWithoutMachineConfig = "" +
		"Mar 02 10:00:00.000 W clusterversion/version changed Progressing to True: Working towards 4.21.1\n" +
		"Mar 02 10:05:00.000 I clusteroperator/etcd versions: operator 4.20.8 -> 4.21.1\n"
)

var _ = Describe("status", func() {
	DescribeTable("on a trace", func(trace string, exit int, words ...string) {
		got := invoke("status", filepath.Join("../../testdata/traces", trace, "watch.jsonl.gz"))
		Expect(got.exitCode()).To(Equal(exit))
		for _, said := range words {
			Expect(got.Stdout).To(MatchRegexp(said))
		}
	},
		Entry("names what blocks a drain, the cause first", "blocked-drain", 1,
			`^OBSTRUCTED`, `In the way\n  budget shop/ledger .*\n +so pod shop/ledger.*\n +so node worker-2 `,
			`worker 2 of 4, draining worker-2 for 4m`),
		Entry("says that the pools have not begun", "manifest-blocked", 1,
			`27 of 31 done\n  console updating`, `worker 0 of 4, not begun`),
		Entry("finds a cordoned node in the way of the next upgrade", "cordoned", 1, `^NOT FIT`, `node worker-0 is cordoned`),
		Entry("says how long the last upgrade took", "rollout", 0,
			`^FIT`, `4.20.8 to 4.21.1, .*took 4m40s; the control plane took 2m15s`),
		Entry("calls a move to multi-arch that", "multi-arch", 0, `Move of 4.20.8 to multi-arch`),
	)

	DescribeTable("agrees with oc on the phase and the target", func(name string) {
		folder, oc := ocSnapshot(name)
		s := statusOf(folder)
		if strings.Contains(oc, "not updating") {
			Expect(s).To(And(HaveField("Phase", status.Idle), HaveField("Obstacles", BeEmpty())))
			return
		}
		Expect(s.Phase).To(Equal(status.Upgrading))
		Expect(oc).To(MatchRegexp(`(Target Version: +|Update to )%s `, regexp.QuoteMeta(s.Upgrade.ToVersion)))
	},
		Entry(nil, "4.14.1-degraded"),
		Entry(nil, "4.14.1-paused-worker-pool"),
		Entry(nil, "4.15.0-ec2-early"),
		Entry(nil, "4.16.0-ec2-control-plane-updated-pdb-prohibits-draining"),
		Entry(nil, "4.16.0-single-node"),
		Entry(nil, "not-upgrading"),
		Entry(nil, "to-multi-arch"),
	)

	It("says what the files leave unchecked", func() {
		file := filepath.Join(GinkgoT().TempDir(), "cv.yaml")
		Expect(os.WriteFile(file, []byte(`
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version}
status:
  history:
    - {state: Completed, version: 4.20.9, startedTime: "2026-03-02T10:00:00Z", completionTime: "2026-03-02T11:05:00Z"}
    - {state: Completed, version: 4.20.8, startedTime: "2026-01-01T10:00:00Z", completionTime: "2026-01-01T10:30:00Z"}
`), 0o600)).To(Succeed())
		Expect(invoke("status", file).Stdout).To(And(
			HavePrefix("INCONCLUSIVE: too little was seen to tell what is in the way of an upgrade from 4.20.9\n"),
			ContainSubstring("oc get poddisruptionbudgets --all-namespaces -o yaml"),
			ContainSubstring("4.20.8 to 4.20.9, began 2026-03-02 10:00:00Z, the control plane took 1h5m\n"),
		))
		var kinds []string
		for _, u := range statusOf(file).Unchecked {
			kinds = append(kinds, string(u.Kind))
		}
		Expect(kinds).To(ConsistOf(
			"ClusterVersion", "ClusterOperator", "MachineConfigPool", "Node", "PodDisruptionBudget", "Alert"))
	})

	DescribeTable("as a gate", func(name string, flags []string, exit int, says string) {
		got := invoke(append([]string{"status", filepath.Join("../../testdata/gate-cases", name)}, flags...)...)
		Expect(got.exitCode()).To(Equal(exit))
		Expect(fmt.Sprint(got.Stdout, got.Err)).To(MatchRegexp(says))
	},
		Entry("still lists what it accepts, and who manages it", "risk-accepted", []string{"--accept=budget/*"}, 0,
			`^FIT.*1 accepted(?s:.*)Accepted\n  budget shop/orders-primary .*managed by the operator of Cluster orders`),
		Entry("accepts nothing else", "risk-accepted", []string{"--accept=budget/other/*"}, 1, "No obstacle matches"),
		Entry("accepts a budget with the pod that it lacks", "budget-at-its-limit", []string{"--accept=budget/shop/web"}, 0,
			"pod shop/web-1"),
		Entry("accepts no symptom with its cause", "nodes-never-return", []string{"--accept=node/*"}, 1, "^OBSTRUCTED"),
		Entry("accepts a risk by its name", "target-not-recommended", []string{"--to=4.21.1", "--accept=risk/ExampleRisk"}, 0,
			"risk ExampleRisk"),
		Entry("leaves out another version's risk", "target-not-recommended", []string{"--to=4.20.9"}, 0, "^FIT.* to 4.20.9"),
		Entry("refuses to go back", "fit", []string{"--to=4.20.7"}, 1, "Rollback"),
		Entry("refuses to skip a major release", "fit", []string{"--to=6.0.0"}, 1, "SkipsMinor"),
		Entry("refuses to skip a minor release", "fit", []string{"--to=4.22.0"}, 1, "SkipsMinor"),
		Entry("does not trust a must-gather's budgets", "node-replaced", nil, 3, "lacks users'"),
		Entry("refuses what is no version", "fit", []string{"--to=latest"}, 2, "not a version"),
		Entry("refuses an unknown kind", "fit", []string{"--accept=pdb/shop/*"}, 2, "the kinds are budget,"),
		Entry("refuses a broken glob", "fit", []string{"--accept=budget/[a"}, 2, "not a glob"),
	)

	It("quotes the MachineConfigNode of a stalled drain", func() {
		mcn := folderWith(map[string]string{"mcn.yaml": `apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigNode
metadata: {name: worker-1}
status: {conditions: [{type: Drained, status: Unknown, message: 'Error: the webhook denied the request'}]}
`})
		Expect(statusOf("../../testdata/gate-cases/webhook-refuses", mcn).Obstacles[1]).To(And(
			HaveField("CausedBy", "pod/vms/virt-launcher-gpu"), HaveField("Message", HaveSuffix("denied the request"))))
	})

	DescribeTable("gives the hint for a table of", func(table string) {
		file := filepath.Join(folderWith(map[string]string{"out.txt": table}), "out.txt")
		Expect(invoke("status", file).Err).To(MatchError(ContainSubstring(`add "-o yaml"`)))
	},
		Entry("nodes", "NAME       STATUS   ROLES    AGE   VERSION\nworker-0   Ready    worker   9d    v1.33.4\n"),
		Entry("pools", "NAME     CONFIG       UPDATED   UPDATING\nworker   rendered-1   True      False\n"),
		Entry("budgets", "NAMESPACE   NAME   MIN AVAILABLE   MAX UNAVAILABLE\nshop        web    1               N/A\n"),
	)

	It("takes a URL", func() {
		server := httptest.NewServer(http.FileServer(http.Dir("../../testdata/traces")))
		DeferCleanup(server.Close)
		Expect(statusOf(server.URL + "/cordoned/watch.jsonl.gz").Obstacles).To(ConsistOf(HaveField("Name", "worker-0")))
	})

	DescribeTable("recommends no flag of check's", func(files map[string]string, note string) {
		notes := statusOf(folderWith(files)).Notes
		Expect(notes).To(And(ContainElement(ContainSubstring(note)), HaveEach(Not(MatchRegexp(`--\w`)))))
	},
		Entry("with no ClusterVersion", map[string]string{"co.yaml": bareOperator}, "no ClusterVersion"),
		Entry("with a log and nodes", map[string]string{"log.txt": logWithoutMachineConfig, "n.yaml": bareNode}, "peak"),
	)

	Describe("on a log of an unfinished upgrade", func() {
		onLog := func(log string) string {
			return invoke("status", folderWith(map[string]string{"log.txt": log})).Stdout
		}

		It("counts machine-config, though that never appears", func() {
			Expect(onLog(logWithoutMachineConfig)).To(ContainSubstring("Operators: 1 seen to be done, of at least 2\n"))
		})

		It("calls no operator updating that shows no sign of it", func() {
			const idle = "Mar 02 12:30:00.000 W clusteroperator/machine-config " +
				"condition/Degraded reason/AsExpected status/False changed: \n"
			Expect(onLog(logWithoutMachineConfig + idle)).
				To(And(ContainSubstring("1 seen to be done, of at least 2\n"), Not(ContainSubstring("updating"))))
		})
	})

	It("does not take files for the cluster that a flag names", func() {
		Expect(invoke("status", "--context", "prod", "saved.yaml").Err).To(
			MatchError(ContainSubstring("--context is for a cluster")))
	})
})
