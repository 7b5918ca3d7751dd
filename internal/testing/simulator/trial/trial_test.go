package trial_test

import (
	"path/filepath"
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

	DescribeTable("are right in rare runs, where", func(seeds ...int) {
		for _, seed := range seeds {
			trials, err := trial.Seed(uint64(seed), trial.InProcess)
			Expect(err).NotTo(HaveOccurred())
			Expect(trials).To(HaveEach(HaveField("Faults", BeEmpty())))
		}
	},
		Entry("an operator is left Progressing by an earlier target", 1005457, 1010984, 1024438, 1024773, 1028603),
		Entry("the input ends while a new operator starts", 1012765, 1028785, 1036989, 2015344, 2039099, 754052656485),
		Entry("a report is taken back out of sight", 1012697, 3028492),
		Entry("an operator is deleted before the first list", 1012721, 2025046, 2059951, 3040879, 3054855),
		Entry("the operators' file ends, and the ClusterVersion tells of them", 1013981, 2011932, 2045803),
		Entry("the operators' file ends after two bookmarks", 55860844986),
		Entry("a log begins just after its upgrade, or lacks the next", 3050127, 754052593567, 3037076),
		Entry("a log lies wholly within an upgrade", 300670271214, 300670327848, 165693399167),
		Entry("a log lacks an upgrade's completion", 298790707293, 300670278501),
		Entry("a window is too short to hold a fault", 37370276501),
		Entry("an earlier stage is worked through out of sight", 1026480),
		Entry("the ClusterVersion is quiet, and only machine-config shows work left", 1031759),
		Entry("a later upgrade is out of sight", 1016685, 2017271, 2028494, 2043834, 2067611, 3035953, 754052599758),
		Entry("an earlier upgrade is out of sight", 1021687, 1029536),
		Entry("only the upgrade's test says that it is over", 1032661),
		Entry("an operator is awaited again for its health", 3013962, 3054815, 55860848638, 754052592953),
		Entry("a log ends before an operand catches up", 2046526),
		Entry("a log has an update of images alone", 2061806),
		Entry("the image before such an update is out of sight", 812616262417, 165693382300, 55860848828),
		Entry("a log begins as a new operator starts, or lacks a new target", 812616223633, 812616230755),
		Entry("the operators' clock is off, and has one sample", 2061633),
		Entry("a stream with no times is started again", 2001155, 2054766, 812616229382),
		Entry("the pools or the nodes go out of sight", 810892, 811443, 2025111, 3013806, 3018601),
		Entry("a list with no times is younger than its timestamps", 300670257019, 300670314387, 4076938, 812616214450),
		Entry("a late list with no times is followed by a break", 924963428711, 353133510085, 1001695),
		Entry("a pool's undated work may be that of a node which nobody watched", 924963415364),
		Entry("a lone operator's turn may have been held up by the others", 37370244716),
		Entry("a stream with no times is torn just after a second list", 127078867209, 127078877595),
		Entry("a second list begins with a new operator", 298790708257),
		Entry("a reason changes in one break, and the outage ends in the next", 37370259740),
		Entry("one writer shows a clock to be far off", 812616206374, 3033999, 37370219151),
		Entry("a stage may have begun while the ClusterVersion was out of sight", 37370269086, 300670268253),
		Entry("a log is cut before an operator's events, or among them", 37370242120, 812616278220, 754052619031),
		Entry("an operator is made again before a late list", 165693384343, 37370277335),
		Entry("a pod is scheduled before the drained node is back", 2009719, 2024449, 2026102),
	)

	It("only gain doubt when a part of their files is left out", func() {
		var reversed []string
		for seed := uint64(1); seed <= 42; seed++ {
			format := simulator.Formats[seed%uint64(len(simulator.Formats))]
			found, err := trial.Reversals(simulator.New(seed), format, GinkgoT().TempDir(), trial.InProcess)
			Expect(err).NotTo(HaveOccurred())
			reversed = append(reversed, found...)
		}
		Expect(reversed).To(BeEmpty(), "To look at one: go run ./hack/bench/simulator -seed N -write DIR -damage NAME")
	})
})

// answering is a checker that gives every run the same one blocking case.
func answering(c result.Case) trial.Checker {
	return func(string) (trial.Answer, error) {
		c.Blocking = true
		return trial.Answer{Result: &result.Result{Verdict: c.Outcome, Cases: []result.Case{c}}}, nil
	}
}

// firstRun returns the first self-managed run of several nodes that the function accepts.
func firstRun(accepts func(*simulator.Run) bool) *simulator.Run {
	for seed := uint64(1); ; seed++ {
		run := simulator.New(seed)
		if strings.Contains(run.Story(), "HighlyAvailable") && accepts(run) {
			return run
		}
	}
}

// plain accepts a run with that many violations, and nothing else that a result would have to show.
func plain(violations int) func(*simulator.Run) bool {
	return func(run *simulator.Run) bool {
		return len(run.Violations) == violations && len(run.Informing) == 0 && !run.Undecidable() &&
			!strings.Contains(run.Story(), "OBSTACLE")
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
	// informs passes the run, and gives one informing case.
	informs := func(c simulator.Case, outcome result.Outcome) trial.Checker {
		cases := []result.Case{{Rule: c.Rule, Operator: c.Operator, Outcome: outcome}}
		return func(string) (trial.Answer, error) {
			return trial.Answer{Result: &result.Result{Verdict: result.Pass, Cases: cases}}, nil
		}
	}

	It("accepts only the truth of a whole save", func() {
		good, bad := firstRun(plain(0)).Save(simulator.Stream), firstRun(plain(1)).Save(simulator.Stream)
		Expect(grade(good, passes)).To(Equal(trial.Right))
		Expect(grade(good, doubts)).To(Equal(trial.Indecisive))
		Expect(grade(good, refuses)).To(Equal(trial.Indecisive))
		Expect(grade(bad, passes)).To(Equal(trial.FalsePass))
		Expect(grade(bad, doubts)).To(Equal(trial.Missed))
		Expect(grade(bad, blames(bad.Run.Violations[0].Case))).To(Equal(trial.Right))
	})

	It("accepts doubt of a damaged save, but no false pass", func() {
		for _, damage := range []simulator.Damage{simulator.Restart, simulator.OneOperator, simulator.KindLeftOut} {
			bad := firstRun(plain(1)).Save(simulator.Stream, damage)
			Expect(grade(bad, doubts)).To(Equal(trial.Undecided))
			Expect(grade(bad, refuses)).To(Equal(trial.Undecided))
			Expect(grade(bad, passes)).To(Equal(trial.FalsePass))
		}
	})

	It("does not take the right verdict for the wrong operator", func() {
		bad := firstRun(plain(1)).Save(simulator.Stream, simulator.Restart)
		innocent := simulator.Case{Rule: "available", Operator: "insights"}
		Expect(grade(bad, blames(innocent))).To(Equal(trial.FalseFailure))
	})

	It("never accepts a pass of an upgrade that stalls", func() {
		stalled := firstRun(func(run *simulator.Run) bool {
			return run.Undecidable() && strings.Contains(run.Story(), "never reports")
		}).Save(simulator.Stream, simulator.StaleEvent)
		Expect(grade(stalled, passes)).To(Equal(trial.FalsePass))
		Expect(grade(stalled, doubts)).To(Equal(trial.Right))
	})

	It("accepts doubt of an informing rule, but no false pass or failure", func() {
		run := firstRun(func(run *simulator.Run) bool {
			return len(run.Violations) == 0 && len(run.Informing) == 1 && run.Informing[0].Proof == simulator.Certain
		})
		save, broken := run.Save(simulator.Stream, simulator.StaleEvent), run.Informing[0].Case
		Expect(grade(save, informs(broken, result.Fail))).To(Equal(trial.Right))
		Expect(grade(save, informs(broken, result.Inconclusive))).To(Equal(trial.Right))
		Expect(grade(save, informs(broken, result.Pass))).To(Equal(trial.CasePassed))
		broken.Operator = "insights"
		Expect(grade(save, informs(broken, result.Fail))).To(Equal(trial.FalseFailure))
	})

	It("finds a verdict and a case that less input reverses", func() {
		run := firstRun(plain(1))
		broken := result.Case{Rule: run.Violations[0].Rule, Operator: run.Violations[0].Operator}
		failsOnlyWhole := func(dir string) (trial.Answer, error) {
			broken.Outcome = result.Pass
			if filepath.Base(dir) == "undamaged" {
				broken.Outcome = result.Fail
			}
			return answering(broken)(dir)
		}
		Expect(trial.Reversals(run, simulator.Stream, GinkgoT().TempDir(), failsOnlyWhole)).To(ContainElements(
			HaveSuffix("one-operator: the verdict went from fail to pass"),
			HaveSuffix("one-operator: %s went from fail to pass", run.Violations[0].Case)))
	})
})
