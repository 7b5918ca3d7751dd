package main

import (
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/reporters"
	"github.com/onsi/ginkgo/v2/types"
	. "github.com/onsi/gomega"
)

func TestSkips(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Skips")
}

var _ = Describe("the count of skips", func() {
	passed := types.SpecReport{LeafNodeType: types.NodeTypeIt, State: types.SpecStatePassed}
	skipped := types.SpecReport{
		LeafNodeType: types.NodeTypeIt, State: types.SpecStateSkipped, Failure: types.Failure{Message: "no data"},
	}
	saved := func(specs ...types.SpecReport) string {
		path := filepath.Join(GinkgoT().TempDir(), "report.json")
		Expect(reporters.GenerateJSONReport(types.Report{SpecReports: specs}, path)).To(Succeed())
		return path
	}

	It("adds up each reason across packages, and leaves no report behind", func() {
		paths := []string{saved(passed, skipped), "a/package/with/no/specs", saved(skipped)}
		var out strings.Builder
		Expect(run(strings.NewReader(strings.Join(paths, "\n")), &out, false)).To(Succeed())
		Expect(out.String()).To(Equal("2 of 3 specs skipped\n    2  no data\n"))
		Expect(paths).To(HaveEach(Not(BeAnExistingFile())))
	})

	It("fails on a skip, and only then, if it is asked to", func() {
		Expect(run(strings.NewReader(saved(passed, skipped)), GinkgoWriter, true)).NotTo(Succeed())
		Expect(run(strings.NewReader(saved(passed)), GinkgoWriter, true)).To(Succeed())
	})
})
