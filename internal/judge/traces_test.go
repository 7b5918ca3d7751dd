package judge_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

func TestJudge(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Judge")
}

const traces = "../../testdata/traces"

func evaluate(policy rules.Policy, path string) *result.Result {
	GinkgoHelper()
	rec, err := files.Load([]string{path}, nil)
	Expect(err).NotTo(HaveOccurred())
	j := judge.Judge{Policy: policy}
	return j.Evaluate(rec).Result
}

// problems lists the blocking cases that neither passed nor were skipped.
func problems(r *result.Result) (names []string) {
	for _, c := range r.Cases {
		if c.Blocking && c.Outcome != result.Pass && c.Outcome != result.Skip {
			names = append(names, string(c.Outcome)+" "+c.Rule+" "+c.Operator)
		}
	}
	return names
}

var _ = Describe("traces of the real cluster-version operator", func() {
	trace := func(name string) string { return filepath.Join(traces, name, "watch.jsonl.gz") }

	DescribeTable("give exactly their verdict",
		func(name string, want ...string) {
			Expect(problems(evaluate(rules.DefaultPolicy(), trace(name)))).To(ConsistOf(want))
		},
		Entry(nil, "clean"),
		Entry(nil, "retarget"),
		Entry(nil, "violations", "fail available console", "fail degraded etcd", "fail time-limit cloud-credential",
			"fail scale-up dns", "fail scale-up node-tuning"),
		Entry(nil, "rollout"),
		Entry(nil, "cordoned"),
		Entry(nil, "multi-arch"),
	)

	DescribeTable("are inconclusive where something else blocks the upgrade, and blame no operator",
		func(name string) {
			r := evaluate(rules.DefaultPolicy(), trace(name))
			Expect(r.Verdict).To(Equal(result.Inconclusive))
			Expect(r.Cases).NotTo(ContainElement(And(HaveField("Blocking", true), HaveField("Suspect", true))))
		},
		Entry(nil, "blocked-drain"), Entry(nil, "manifest-blocked"),
	)

	It("fail monitoring's 26 minutes under strict", func() {
		Expect(problems(evaluate(rules.StrictPolicy(), trace("violations")))).To(ContainElement("fail time-limit monitoring"))
	})

	DescribeTable("bracket each operator's true duration closely",
		func(name string) {
			data, err := os.ReadFile(filepath.Join(traces, name, "truth.json"))
			Expect(err).NotTo(HaveOccurred())
			var truth struct {
				Turns []struct {
					Operator        string
					Began, Finished time.Time
				}
			}
			Expect(json.Unmarshal(data, &truth)).To(Succeed())
			took := map[string]float64{}
			for _, turn := range truth.Turns { // The longest turn is the one reported.
				took[turn.Operator] = max(took[turn.Operator], turn.Finished.Sub(turn.Began).Seconds())
			}
			Expect(took).To(HaveLen(31))
			for _, c := range evaluate(rules.DefaultPolicy(), trace(name)).Cases {
				if c.Rule == "time-limit" {
					want := took[c.Operator]
					Expect(c.Elapsed.MinSeconds).To(And(BeNumerically("<=", want+3), BeNumerically(">=", want-60)), c.Operator)
					Expect(c.Elapsed.MaxSeconds).To(And(BeNumerically(">=", want-3), BeNumerically("<=", want+60)), c.Operator)
				}
			}
		},
		Entry(nil, "clean"), Entry(nil, "violations"), Entry(nil, "retarget"),
	)
})

var _ = DescribeTable("traces of the real dns and storage-version-migrator operators fail exactly",
	func(name string, scope recording.Scope, want ...string) {
		rec, err := files.Load([]string{filepath.Join("../../testdata/operator-traces", name, "watch.jsonl.gz")}, nil)
		Expect(err).NotTo(HaveOccurred())
		j := judge.Judge{Policy: rules.DefaultPolicy(), Scope: scope}
		j.Policy.Rules["node-reboot"] = rules.Blocking
		Expect(problems(j.Evaluate(rec).Result)).To(ConsistOf(want))
	},
	Entry(nil, "scale-up-with-the-bug", recording.ScopeAll, "fail scale-up dns"),
	Entry(nil, "scale-up-fixed", recording.ScopeAll),
	Entry(nil, "upgrade-with-the-bugs", recording.ScopeUpgrade, "fail available kube-storage-version-migrator",
		"fail degraded dns", "fail node-reboot dns", "fail node-reboot kube-storage-version-migrator"),
	Entry(nil, "reboot-with-no-upgrade", recording.ScopeAll, "fail available kube-storage-version-migrator",
		"fail node-reboot dns", "fail node-reboot kube-storage-version-migrator"),
)
