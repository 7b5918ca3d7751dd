package cli_test

import (
	"bytes"
	"os"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli"
)

var _ = Describe("rules", func() {
	printed := func(args ...string) string {
		GinkgoHelper()
		var out bytes.Buffer
		cmd := cli.New()
		cmd.SetOut(&out)
		cmd.SetArgs(append([]string{"rules"}, args...))
		Expect(cmd.Execute()).To(Succeed())
		return out.String()
	}

	It("shows the policy's levels and limits", func() {
		Expect(printed()).To(And(
			ContainSubstring("node-reboot (informing)"),
			ContainSubstring("longer than 30m (machine-config: 1h30m)"),
		))
		Expect(printed("--policy", "strict")).To(
			And(ContainSubstring("node-reboot (blocking)"), ContainSubstring("longer than 20m")))
	})

	It("is what docs/rules.md says", func() {
		Expect(os.ReadFile("../../docs/rules.md")).To(BeEquivalentTo(printed("--output", "markdown")), "run `make generate`")
	})
})
