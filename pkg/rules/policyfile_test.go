package rules_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"gopkg.in/yaml.v3"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

const frozenPolicy = "testdata/format-v1-policy.yaml"

var _ = Describe("LoadPolicy", func() {
	load := func(content string) (rules.Policy, error) {
		path := filepath.Join(GinkgoT().TempDir(), "policy.yaml")
		Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
		return rules.LoadPolicy(path)
	}

	It("knows the built-in policies", func() {
		Expect(rules.LoadPolicy("")).To(Equal(rules.DefaultPolicy()))
		Expect(rules.LoadPolicy("default")).To(Equal(rules.DefaultPolicy()))
		Expect(rules.LoadPolicy("strict")).To(Equal(rules.StrictPolicy()))
	})

	It("tells a missing file from a misspelt name", func() {
		Expect(rules.LoadPolicy("stirct")).Error().To(
			MatchError(`stirct: no such file or built-in policy: did you mean "strict"?`))
		Expect(rules.LoadPolicy("ci/policy.yaml")).Error().To(MatchError(ContainSubstring("give a policy file")))
	})

	It("reads version 1 of the format", func() {
		want := rules.DefaultPolicy()
		want.TimeLimit.Default, want.TimeLimit.MaxNodes = 25*time.Minute, 120
		want.TimeLimit.Operators = map[string]time.Duration{"machine-config": 2 * time.Hour, "network": 45 * time.Minute}
		want.ScaleUp.Settle, want.ScaleUp.Max = time.Minute, 20*time.Minute
		want.Upgrade.Settle, want.Upgrade.RolloutQuiet = 3*time.Minute, 4*time.Minute
		want.AnnouncesUpgrade.After = 6 * time.Minute
		want.DegradedFlapping.Count, want.DegradedFlapping.Within = 4, 15*time.Minute
		want.CrashLoop.After, want.CrashLoop.NodeSettle = 7*time.Minute, 8*time.Minute
		want.Stages = [][]string{{"etcd", "kube-apiserver"}, {"*"}, {"machine-config"}}
		want.Topologies = []string{"HighlyAvailable", "SingleReplica"}
		want.Rules = map[string]rules.Level{"available": rules.Blocking, "degraded": rules.Informing, "scale-up": rules.Off}
		Expect(rules.LoadPolicy(frozenPolicy)).To(Equal(want))
	})

	It("has a key for every tagged field of a policy", func() {
		want := rules.DefaultPolicy()
		content, err := yaml.Marshal(want)
		Expect(err).NotTo(HaveOccurred())
		Expect(load(string(content))).To(Equal(want))
	})

	It("overrides only what the file names", func() {
		want := rules.DefaultPolicy()
		Expect(load("")).To(Equal(want))
		Expect(load("timeLimit:\nrules:\n")).To(Equal(want))
		want.TimeLimit.Operators["network"] = time.Hour
		Expect(load("timeLimit: {operators: {network: 1h}}")).To(Equal(want))
	})

	It("reads a file as people type it", func() {
		want := rules.DefaultPolicy()
		want.Upgrade.Settle = 0
		want.Topologies = []string{"HighlyAvailable"}
		want.Stages = [][]string{{"etcd"}, {"*"}}
		want.Rules = map[string]rules.Level{"degraded": rules.Informing, "scale-up": rules.Off}
		content := "\ufeffupgrade: {settle: 0}\r\ntopologies: ha\r\nstages: [etcd, '*']\r\n" +
			"rules: {Degraded: Informing}\r\n" +
			"---\r\nrules: {scale_up: false}\r\n"
		Expect(load(content)).To(Equal(want))
	})

	It("reports every fault at once", func() {
		_, err := load(`timelimit: {}
timeLimit:
  default: 30
  maxNodes: 0
  operators: {"kube-*": 1h}
scaleUp: {setle: 1m}
upgrade: {settle: -2m}
rules:
  degrayded: off
  available: blokcing
topologies: [DualReplicas]
stages:
  - [etcd]
  - []
  - [dns, etcd]
---
topologies:
crashLoop: 5m
`)
		Expect(err).To(HaveOccurred())
		Expect(strings.Split(err.Error(), "\n")).To(HaveExactElements(
			HaveSuffix(`policy.yaml:1: unknown key "timelimit": did you mean "timeLimit"?`),
			ContainSubstring(`:3: timeLimit.default: "30" is not a duration`),
			ContainSubstring(`:4: timeLimit.maxNodes: "0" is not allowed`),
			ContainSubstring(`:5: timeLimit.operators: "kube-*" is not an operator's name`),
			HaveSuffix(`:6: scaleUp: unknown key "setle": did you mean "settle"?`),
			ContainSubstring(`:7: upgrade.settle: "-2m" is negative`),
			HaveSuffix(`:9: rules: unknown rule "degrayded": did you mean "degraded"?`),
			HaveSuffix(`:10: rules.available: unknown level "blokcing": did you mean "blocking"?`),
			HaveSuffix(`:11: topologies: unknown topology "DualReplicas": did you mean "DualReplica"?`),
			ContainSubstring(`:13: stages: no stage has "*"`),
			ContainSubstring(`:14: stages: stage 2 is empty`),
			ContainSubstring(`:15: stages: "etcd" is already in stage 1`),
			ContainSubstring(`:17: topologies: has no value`),
			ContainSubstring(`:18: crashLoop: found "5m"`),
		))
	})
})

// A policy that loads must be usable, and survive being written out and read again.
func FuzzLoadPolicy(f *testing.F) {
	frozen, err := os.ReadFile(frozenPolicy)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(frozen)
	f.Add([]byte("upgrade: &a {settle: 0}\nscaleUp: {<<: *a}\n---\nstages: '*'\ntopologies: []"))
	path := filepath.Join(f.TempDir(), "policy.yaml")
	f.Fuzz(func(t *testing.T, content []byte) {
		g := NewWithT(t)
		g.Expect(os.WriteFile(path, content, 0o600)).To(Succeed())
		policy, err := rules.LoadPolicy(path)
		if err != nil {
			g.Expect(err).To(MatchError(HavePrefix(path + ":")))
			return
		}
		g.Expect(policy.Limit("etcd")).To(BeNumerically(">", 0))
		written, err := yaml.Marshal(policy)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(os.WriteFile(path, written, 0o600)).To(Succeed())
		g.Expect(rules.LoadPolicy(path)).To(Equal(policy))
	})
}
