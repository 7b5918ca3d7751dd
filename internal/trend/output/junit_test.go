package output_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"

	junitreader "github.com/GoogleCloudPlatform/testgrid/metadata/junit"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/nightly"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend/output"
)

var _ = Describe("JUnit", func() {
	It("skips the tests of an operator that the baseline lacks", func() {
		random := rand.New(rand.NewPCG(1, 2))
		before := nightly.Job{Baseline: true}.Runs(random, 20)
		for i := range before {
			kept := &before[i].Kept
			kept.Cells, kept.Turns = kept.Cells[2:], kept.Turns[1:]
		}
		dir := GinkgoT().TempDir()
		Expect(output.WriteArtifacts(dir, nightly.Compare(before, nightly.Job{}.Runs(random, 20)), "suite")).To(Succeed())

		content, err := os.ReadFile(filepath.Join(dir, output.JUnitFile))
		Expect(err).NotTo(HaveOccurred())
		suites, err := junitreader.Parse(content)
		Expect(err).NotTo(HaveOccurred())
		var skipped []string
		for _, test := range suites.Suites[0].Results {
			if test.Skipped != nil {
				skipped = append(skipped, test.Name)
			}
		}
		Expect(skipped).To(And(HaveLen(3), HaveEach(ContainSubstring(nightly.Operator(0)))))
	})
})
