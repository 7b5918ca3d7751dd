package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const fitCase = "../../testdata/gate-cases/fit"

// healthyBudget is in the namespace shop. meta is more of its metadata.
func healthyBudget(name, selector, meta string) string {
	return fmt.Sprintf(`---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: %s, namespace: shop, %s}
spec: {maxUnavailable: 1, selector: {%s}}
status: {currentHealthy: 2, desiredHealthy: 1, disruptionsAllowed: 1, expectedPods: 2}
`, name, meta, selector)
}

// fitWith returns a copy of the fit cluster, each of whose objects went through edit.
func fitWith(edit func(object string) string) string {
	GinkgoHelper()
	cluster, err := os.ReadFile(filepath.Join(fitCase, "cluster.yaml"))
	Expect(err).NotTo(HaveOccurred())
	budgets, err := os.ReadFile(filepath.Join(fitCase, "budgets.yaml"))
	Expect(err).NotTo(HaveOccurred())
	items := regexp.MustCompile(`(?m)^- .*\n(?: .*\n|\n)*`)
	return folderWith(map[string]string{
		"cluster.yaml": items.ReplaceAllStringFunc(string(cluster), edit), "budgets.yaml": string(budgets),
	})
}

var _ = Describe("status's all-clear", func() {
	const (
		web, front = "matchLabels: {app: web}", "matchLabels: {tier: front}"
		managed    = "ownerReferences: [{apiVersion: example.com/v1, kind: Store, name: a, uid: a, controller: true}]"
	)
	in := func(values string) string {
		return "matchExpressions: [{key: app, operator: In, values: [" + values + "]}]"
	}
	expect := func(exit int, says string, args ...string) {
		GinkgoHelper()
		got := invoke(append([]string{"status"}, args...)...)
		Expect(got.exitCode()).To(Equal(exit), got.Stdout)
		Expect(got.Stdout).To(MatchRegexp(says))
		Expect(got.Stdout).NotTo(ContainSubstring("No obstacle matches"))
	}

	DescribeTable("with two budgets whose pods are unseen", func(a, b, meta string, exit int, says string, f ...string) {
		more := folderWith(map[string]string{"pdb.yaml": healthyBudget("a", a, meta) + healthyBudget("b", b, meta)})
		expect(exit, says, append(f, fitCase, more)...)
	},
		Entry("is withheld if they may overlap", web, front, "", 3, "shop/a.* shop/b may share a pod"),
		Entry("is given once that is accepted", web, front, "", 0, "^FIT", "--accept=budget/shop/a"),
		Entry("is given if operators manage both", web, front, managed, 0, "^FIT"),
		Entry("is given if their values differ", in("a, b"), in("c, d"), "", 0, "^FIT"),
		Entry("is refused if one's values are among the other's", in("a, b"), in("a, b, c"), "", 1, "MultipleBudgets"),
	)

	It("is withheld from a must-gather with one more namespace's budgets", func() {
		more := folderWith(map[string]string{"pdb.yaml": healthyBudget("a", web, "")})
		expect(3, "only for the namespace shop", "../../testdata/gate-cases/node-replaced", more)
	})

	DescribeTable("with a stream of one namespace's budgets", func(namespace string, exit int, says string) {
		line := `{"time": "2026-12-25T11:46:49.276292Z", "type": "ADDED", "object": {"apiVersion": "policy/v1", ` +
			`"kind": "PodDisruptionBudget", "metadata": {"name": "a", "namespace": "` + namespace + `"}}}` + "\n"
		expect(exit, says, "../../testdata/traces/clean/watch.jsonl.gz", folderWith(map[string]string{"pdb.jsonl": line}))
	},
		Entry("is withheld if that is a user's", "shop", 3, "only for the namespace shop"),
		Entry("is given if that is the platform's", "openshift-console", 0, "^FIT"),
	)

	It("is withheld without the control plane's machines", func() {
		expect(3, "lacks master", fitWith(func(object string) string {
			if strings.Contains(object, "\n    name: master") {
				return ""
			}
			return object
		}))
	})

	DescribeTable("is withheld from an object with no status", func(kind, says string) {
		expect(3, says, fitWith(func(object string) string {
			if !strings.Contains(object, "\n  kind: "+kind) {
				return object
			}
			return strings.NewReplacer("\n    conditions:", "\n    a:", "\n    machineCount:", "\n    b:").Replace(object)
		}))
	}, Entry(nil, "ClusterVersion", "has no conditions"), Entry(nil, "MachineConfigPool", "master has no status"))

	It("is refused while a node is being updated, though its pool says Updated", func() {
		expect(1, "pool master is in the middle of a rollout", fitWith(func(object string) string {
			if !strings.Contains(object, "\n    name: master-1") {
				return object
			}
			return strings.Replace(object, "state: Done", "state: Working", 1)
		}))
	})

	DescribeTable("with machines that are newer than all the rest", func(ready string, exit int, says string) {
		created := regexp.MustCompile(`creationTimestamp: .*`)
		expect(exit, says, fitWith(func(object string) string {
			if strings.Contains(object, "\n    name: worker-1") {
				object = strings.Replace(object, "status: 'True'", "status: '"+ready+"'", 1)
				object = regexp.MustCompile(`Time: .*`).ReplaceAllString(object, "Time: '2026-04-12T09:00:00Z'")
			}
			if strings.Contains(object, "\n  kind: Node") || strings.Contains(object, "\n  kind: MachineConfigPool") {
				object = created.ReplaceAllString(object, "creationTimestamp: '2026-04-10T09:00:00Z'")
			}
			return object
		}))
	},
		Entry("is withheld", "True", 3, "newer than the rest"),
		Entry("is refused if one has died", "Unknown", 1, "node worker-1 is not Ready"),
	)
})
