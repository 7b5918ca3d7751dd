package trial_test

import (
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator/trial"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

func TestTrial(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Simulated upgrades")
}

var _ = Describe("simulated upgrades", func() {
	It("get their true verdict whole, and that or none damaged", func() {
		trials, err := trial.Seeds(1, 200, trial.InProcess)
		Expect(err).NotTo(HaveOccurred())
		var wrong []string
		damaged, decided := 0, 0
		for _, t := range trials {
			if t.Grade.Wrong() {
				wrong = append(wrong, t.String())
			}
			if t.Damage > 0 {
				damaged++
			}
			if t.Damage > 0 && t.Grade == trial.Right {
				decided++
			}
		}
		Expect(wrong).To(BeEmpty(), "To look at one: go run ./hack/bench/simulator -seed N -write DIR")
		Expect(decided).To(BeNumerically(">", damaged/3), "Doubting every damaged run is never wrong, and of no use")
	})

	It("are right on rare ones: an unseen retarget, a rollback within a minute, a late list on a wrong clock", func() {
		for _, seed := range []uint64{828, 5801, 13700, 14368, 15059, 15561} {
			trials, err := trial.Seeds(seed, 1, trial.InProcess)
			Expect(err).NotTo(HaveOccurred())
			for _, t := range trials {
				Expect(t.Grade.Wrong()).To(BeFalse(), t.String())
			}
		}
	})
})

// answering is a checker that gives every run the same one case.
func answering(c result.Case) trial.Checker {
	return func(string) (trial.Answer, error) {
		c.Blocking = true
		return trial.Answer{Result: &result.Result{Verdict: c.Outcome, Cases: []result.Case{c}}}, nil
	}
}

// firstRun returns the first run with that many violations, and a pool to show when its workers finish.
func firstRun(violations int) *simulator.Run {
	for seed := uint64(1); ; seed++ {
		run := simulator.New(seed)
		if len(run.Violations) == violations && strings.Contains(run.Story(), "HighlyAvailable") {
			return run
		}
	}
}

var _ = Describe("grading", func() {
	grade := func(save *simulator.Save, check trial.Checker) trial.Grade {
		GinkgoHelper()
		t, err := trial.Try(save, GinkgoT().TempDir(), check)
		Expect(err).NotTo(HaveOccurred())
		return t.Grade
	}
	passes := answering(result.Case{Rule: "coverage", Outcome: result.Pass})
	doubts := answering(result.Case{Rule: "coverage", Outcome: result.Inconclusive})
	refuses := func(string) (trial.Answer, error) { return trial.Answer{Refusal: "no"}, nil }
	blames := func(c simulator.Case) trial.Checker {
		return answering(result.Case{Rule: c.Rule, Operator: c.Operator, Outcome: result.Fail})
	}

	It("accepts only the truth of a whole save", func() {
		good, bad := firstRun(0).Save(simulator.Stream), firstRun(1).Save(simulator.Stream)
		Expect(grade(good, passes)).To(Equal(trial.Right))
		Expect(grade(good, doubts)).To(Equal(trial.Indecisive))
		Expect(grade(good, refuses)).To(Equal(trial.Indecisive))
		Expect(grade(bad, passes)).To(Equal(trial.FalsePass))
		Expect(grade(bad, doubts)).To(Equal(trial.Missed))
		Expect(grade(bad, blames(bad.Run.Violations[0].Case))).To(Equal(trial.Right))
	})

	It("accepts doubt of a damaged save, but no false pass", func() {
		bad := firstRun(1).Save(simulator.Stream, simulator.Restart)
		Expect(grade(bad, doubts)).To(Equal(trial.Undecided))
		Expect(grade(bad, refuses)).To(Equal(trial.Undecided))
		Expect(grade(bad, passes)).To(Equal(trial.FalsePass))
	})

	It("does not take the right verdict for the wrong operator", func() {
		bad := firstRun(1).Save(simulator.Stream, simulator.Restart)
		innocent := simulator.Case{Rule: "available", Operator: "insights"}
		Expect(grade(bad, blames(innocent))).To(Equal(trial.FalseFailure))
	})
})
