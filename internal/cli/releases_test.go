package cli_test

import (
	"compress/gzip"
	"os"
	"time"

	"github.com/go-json-experiment/json"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

var _ = Describe("A file of commit 7254ce2 opens whole", func() {
	const frozen = "testdata/7254ce2/"

	DescribeTable("a result", func(name string) {
		file, err := os.Open(frozen + name)
		Expect(err).NotTo(HaveOccurred())
		defer file.Close()
		content, err := gzip.NewReader(file)
		Expect(err).NotTo(HaveOccurred())
		Expect(json.UnmarshalRead(content, &result.Result{}, json.RejectUnknownMembers(true))).To(Succeed())
		Expect(summedUp(frozen + name).Runs).To(Equal(1))
	},
		Entry("with findings", "result-violations.json.gz"),
		Entry("with obstacles", "result-blocked-drain.json.gz"),
	)

	It("a policy", func() {
		policy, err := rules.LoadPolicy(frozen + "policy.yaml")
		Expect(err).NotTo(HaveOccurred())
		Expect(policy.Upgrade.StalledDrain).To(Equal(2 * time.Minute))
		Expect(policy.UpgradeTime.Default).To(Equal(2 * time.Hour))
		Expect(policy.UpgradeTime.Clusters).To(HaveKeyWithValue("AWS", 95*time.Minute))
		Expect(policy.NodeUpdate).To(And(HaveField("Node", 20*time.Minute), HaveField("Pool", 40*time.Minute)))
		Expect(invoke("rules", "--policy", frozen+"policy.yaml").Stdout).To(ContainSubstring("should stay upgradeable"))
	})

	It("an exception file", func() {
		Expect(exceptionlist.Load(frozen + "exceptions.yaml")).To(
			HaveExactElements(HaveField("During", exceptionlist.DuringUpgrade)))
	})
})
