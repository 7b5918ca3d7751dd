package trial_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator/trial"
)

func TestTrial(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Simulated upgrades")
}

var _ = Describe("simulated upgrades", func() {
	It("get their true verdict whole, and that or none damaged", func() {
		trials, err := trial.Seeds(1, 300, trial.InProcess)
		Expect(err).NotTo(HaveOccurred())
		var wrong []string
		for _, t := range trials {
			if t.Grade.Wrong() {
				wrong = append(wrong, t.String())
			}
		}
		Expect(wrong).To(BeEmpty(), "To look at one: go run ./hack/bench/simulator -seed N -write DIR")
	})
})
