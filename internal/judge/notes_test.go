package judge_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

var _ = It("A rule about a condition that no operator reports gets a note", func() {
	path := filepath.Join(GinkgoT().TempDir(), "policy.yaml")
	Expect(os.WriteFile(path, []byte(`conditionRules:
  - {name: right, condition: BackedUp, status: "False", level: blocking}
  - {name: slip, condition: BakedUp, status: "False", level: blocking}
`), 0o600)).To(Succeed())
	policy, err := rules.LoadPolicy(path)
	Expect(err).NotTo(HaveOccurred())
	j := judge.Judge{Policy: policy}
	s := upgrading().SetType("etcd", "BackedUp", recording.True, "", "").At("5m")
	Expect(j.Evaluate(s.Recording()).Notes).To(ContainElement(ContainSubstring("no operator reported: BakedUp.")))
})
