package rules_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

func TestRules(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Rules")
}

const (
	available   = scenario.Available
	degraded    = scenario.Degraded
	progressing = scenario.Progressing
	target      = "4.21.1"
)

// cluster has an operator in each of five stages, and two in the second.
func cluster() *scenario.Scenario {
	return scenario.New("config-operator", "etcd", "kube-apiserver", "console", "dns", "machine-config")
}

// upgrading is a cluster whose upgrade began at 1m.
func upgrading() *scenario.Scenario { return cluster().At("1m").StartUpgrade(target) }

type option func(*judge.Judge)

func strict(j *judge.Judge)   { j.Policy = rules.StrictPolicy() }
func scopeAll(j *judge.Judge) { j.Scope = recording.ScopeAll }

// verdict is a result, with shorthands.
type verdict struct{ *result.Result }

func judged(s *scenario.Scenario, options ...option) verdict {
	return judgedRecording(s.Recording(), options...)
}

func judgedRecording(rec *recording.Recording, options ...option) verdict {
	j := judge.Judge{Policy: rules.DefaultPolicy()}
	for _, option := range options {
		option(&j)
	}
	return verdict{j.Evaluate(rec).Result}
}

// of returns the case "rule operator".
func (v verdict) of(name string) result.Case {
	GinkgoHelper()
	i := slices.IndexFunc(v.Cases, func(c result.Case) bool { return caseName(c) == name })
	Expect(i).NotTo(Equal(-1), "there is no case %q", name)
	return v.Cases[i]
}

// finding returns a case's only finding.
func (v verdict) finding(name string) result.Finding {
	GinkgoHelper()
	Expect(v.of(name).Findings).To(HaveLen(1))
	return v.of(name).Findings[0]
}

// problems lists each blocking case that failed, and with a "?" each that is
// inconclusive, so that a spec fails on surplus findings as on missing ones. Coverage
// stands for the operators' cases whose only doubt is an upgrade that is cut off.
func (v verdict) problems() []string { return v.listed(true) }

// informed is problems for the informing cases of operators.
func (v verdict) informed() []string {
	return slices.DeleteFunc(v.listed(false), func(name string) bool { return !strings.Contains(name, " ") })
}

func (v verdict) listed(blocking bool) []string {
	var names []string
	for _, c := range v.Cases {
		if c.Blocking == blocking && c.Outcome == result.Fail {
			names = append(names, caseName(c))
		}
		if c.Blocking == blocking && c.Outcome == result.Inconclusive && !v.isCutOff(c) {
			names = append(names, caseName(c)+"?")
		}
	}
	return names
}

func (v verdict) isCutOff(c result.Case) bool {
	if c.Operator == "" || len(c.Causes) != 1 || c.Causes[0].Code == result.CauseGap {
		return false
	}
	return slices.Contains(v.of("coverage").Causes, c.Causes[0]) && strings.Contains(c.Unseen, "the input ")
}

func caseName(c result.Case) string { return strings.TrimSpace(c.Rule + " " + c.Operator) }

func skipped(why string) OmegaMatcher {
	return And(HaveField("Outcome", result.Skip), HaveField("Detail", ContainSubstring(why)))
}

func lasting(from, to string) OmegaMatcher {
	return And(HaveField("From", scenario.Time(from)), HaveField("To", scenario.Time(to)))
}

func bracket(minSeconds, maxSeconds int64) OmegaMatcher {
	return HaveField("Elapsed", Equal(&result.Elapsed{MinSeconds: minSeconds, MaxSeconds: maxSeconds}))
}

var _ = Describe("every rule", func() {
	It("has a sentence of its own, a description and a remedy", func() {
		policy, sentences := rules.DefaultPolicy(), map[string]bool{}
		for _, rule := range policy.Applied() {
			Expect(rule.Description).NotTo(BeEmpty(), rule.Name)
			Expect(rule.Remedy).NotTo(BeEmpty(), rule.Name)
			Expect(rule.Sentence).NotTo(MatchRegexp(`^$|\d`), "a test name must hold no limit")
			sentences[rule.Sentence] = true
		}
		Expect(sentences).To(HaveLen(len(rules.Builtin())))
	})

	It("keeps its name and its sentence, on which CI systems key their history", func() {
		sentences := map[string]string{}
		for _, rule := range rules.Builtin() {
			sentences[rule.Name] = rule.Sentence
		}
		for name, sentence := range map[string]string{
			"available":          "should stay Available throughout an upgrade",
			"degraded":           "should not be Degraded during an upgrade",
			"time-limit":         "should finish its update within the time limit",
			"scale-up":           "should not go Progressing when a node is added",
			"coverage":           "the whole upgrade should have been observed",
			"node-reboot":        "should not go Progressing when nodes reboot",
			"announces-upgrade":  "should go Progressing for its own update",
			"degraded-flapping":  "should not flap Degraded",
			"status-contract":    "should report its conditions and its version",
			"crashloop-reported": "should report a crash-looping operand as Degraded",
			"rollout-time":       "should finish rolling out within the time limit after reporting its version",
			"upgrade-time":       "the upgrade should complete within the time limit",
			"disruption":         "what is probed should stay up throughout an upgrade",
			"node-update":        "nodes and pools should be updated within the time limit",
		} {
			Expect(sentences).To(HaveKeyWithValue(name, sentence))
		}
	})

	It("gives the same cases for a clean run and a failing one with other limits and versions (origin 30425)", func() {
		names := func(v verdict) (all []string) {
			for _, c := range v.Cases {
				all = append(all, caseName(c)+" "+v.Rule(c.Rule).Sentence)
			}
			return all
		}
		clean := judged(upgrading().At("9m").FinishUpgrade())
		failing := judged(cluster().At("1m").StartUpgrade("5.0.0").Flip("etcd", degraded, "A").At("3h"), strict)
		Expect(clean.problems()).To(BeEmpty())
		Expect(failing.Verdict).To(Equal(result.Fail))
		Expect(names(failing)).To(Equal(names(clean)))
	})

	It("reports its findings without failing the run when it only informs (origin 30437)", func() {
		s := upgrading().Blip("etcd", degraded, "A", "3s").At("9m").FinishUpgrade()
		v := judged(s, func(j *judge.Judge) { j.Policy.Rules["degraded"] = rules.Informing })
		Expect(v.Verdict).To(Equal(result.Pass))
		Expect(v.informed()).To(ConsistOf("degraded etcd"))
	})

	It("keeps its cases, as skipped, when it is off", func() {
		s := upgrading().Blip("etcd", degraded, "A", "3s").At("9m").FinishUpgrade()
		v := judged(s, func(j *judge.Judge) { j.Policy.Rules["degraded"] = rules.Off })
		Expect(v.Verdict).To(Equal(result.Pass))
		Expect(v.of("degraded etcd")).To(skipped("turns this rule off"))
	})
})
