package output_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	junitreader "github.com/GoogleCloudPlatform/testgrid/metadata/junit"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/nightly"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend/output"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

// testsOf returns the names of the report's JUnit tests that did not pass.
func testsOf(r *trend.Report) (skipped, failed []string) {
	dir := GinkgoT().TempDir()
	Expect(output.WriteArtifacts(dir, r, "suite")).To(Succeed())
	content, err := os.ReadFile(filepath.Join(dir, output.JUnitFile))
	Expect(err).NotTo(HaveOccurred())
	suites, err := junitreader.Parse(content)
	Expect(err).NotTo(HaveOccurred())
	for _, test := range suites.Suites[0].Results {
		if test.Failure != nil {
			failed = append(failed, test.Name)
		} else if test.Skipped != nil {
			skipped = append(skipped, test.Name)
		}
	}
	return skipped, failed
}

func runsOf(r *result.Result, count int) []trend.Run {
	run := trend.Run{Kept: trend.Summarizer{Policy: new(rules.DefaultPolicy())}.Summarize(r)}
	return slices.Repeat([]trend.Run{run}, count)
}

var _ = Describe("JUnit", func() {
	var random *rand.Rand
	BeforeEach(func() { random = rand.New(rand.NewPCG(1, 2)) })

	It("skips the tests of an operator that the baseline lacks", func() {
		before := nightly.Job{Baseline: true}.Runs(random, 20)
		for i := range before {
			kept := &before[i].Kept
			kept.Cells, kept.Turns = kept.Cells[2:], kept.Turns[1:]
		}
		skipped, _ := testsOf(nightly.Compare(before, nightly.Job{}.Runs(random, 20)))
		Expect(skipped).To(And(HaveLen(3), HaveEach(ContainSubstring(nightly.Operator(0)))))
	})

	It("fails one test if more upgrades hang", func() {
		hung := runsOf(&result.Result{Upgrades: []result.Upgrade{{}}}, 10)
		before := nightly.Job{Baseline: true}.Runs(random, 20)
		_, failed := testsOf(nightly.Compare(before, nightly.Job{}.Runs(random, 10), hung))
		Expect(failed).To(HaveExactElements(HaveSuffix("upgrades should finish as often as in the baseline")))
	})

	It("fails one test if more runs fail, each in another case", func() {
		var night []trend.Run
		for i := range 10 {
			night = append(night, nightly.Job{Degraded: append(make([]float64, i), 1)}.Runs(random, 1)...)
		}
		_, failed := testsOf(nightly.Compare(nightly.Job{Baseline: true}.Runs(random, 20), night))
		Expect(failed).To(HaveExactElements(HaveSuffix("runs should pass as often as in the baseline")))
	})

	It("keeps a team's rule apart from its own tests, whatever the rule is called", func() {
		r := &result.Result{Cases: []result.Case{{Rule: "no-slower", Operator: "dns", Outcome: result.Pass}}}
		skipped, _ := testsOf(trend.New(runsOf(r, 1), nil, trend.Options{}))
		Expect(skipped).To(ContainElement(HaveSuffix("dns should not fail no-slower more often than in the baseline")))
	})
})
