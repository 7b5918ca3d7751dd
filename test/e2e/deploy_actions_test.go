package e2e_test

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

type workflowStep struct {
	Name, Run string
	Env       map[string]string
	With      struct{ Path string }
}

var _ = Describe("deploy: the GitHub Actions workflow", func() {
	DescribeTable("passes actionlint, scripts included", func(ctx context.Context, workflow string) {
		shellcheck := "-shellcheck=" + tool(ctx, testcluster.ShellCheck)
		actionlint := exec.CommandContext(ctx, tool(ctx, testcluster.Actionlint), shellcheck, "-pyflakes=", workflow)
		output, err := actionlint.CombinedOutput()
		Expect(err).NotTo(HaveOccurred(), "%s", output)
	},
		Entry("for users", "../../deploy/github-actions/upgrade.yaml"),
		Entry("and so does the project's own", "../../.github/workflows/ci.yaml"),
	)

	It("upgrades, fails with the verdict, and leaves a summary and the artifacts", func(ctx context.Context) {
		var workflow struct {
			Jobs struct {
				Upgrade struct{ Steps []workflowStep }
			}
		}
		Expect(yaml.Unmarshal([]byte(readFile(deployPath("github-actions/upgrade.yaml"))), &workflow)).To(Succeed())
		steps := workflow.Jobs.Upgrade.Steps
		act.Install(testcluster.Installation{})
		offerUpdate(next)
		m := newMonitor().withOC(ctx)
		m.artifacts = filepath.Join(m.dir, steps[len(steps)-1].With.Path)
		temp := GinkgoT().TempDir()
		summary := filepath.Join(temp, "summary.md")
		expressions := strings.NewReplacer(
			"${{ secrets.KUBECONFIG }}", readFile(m.kubeconfig), "${{ inputs.version }}", next, "${{ inputs.policy }}", m.policy)
		startStep := func(name string) *monitor {
			var step workflowStep
			Expect(steps).To(ContainElement(HaveField("Name", name), &step))
			m.env = []string{"RUNNER_TEMP=" + temp, "GITHUB_STEP_SUMMARY=" + summary}
			for key, value := range step.Env {
				m.env = append(m.env, key+"="+expressions.Replace(value))
			}
			return m.startBash("-e", "-c", step.Run)
		}

		Expect(startStep("Write the kubeconfig").exitCode()).To(BeZero())
		Expect(os.Stat(filepath.Join(temp, "kubeconfig"))).To(HaveField("Mode()", fs.FileMode(0o600)))
		Expect(startStep("Upgrade and judge").awaitRequestedUpdate(ctx).Version).To(Equal(next))
		act.StartUpgrade(next)
		act.Blip("dns", testcluster.Available, "Down", "")
		act.FinishUpgrade()

		m.expectOnlyFailure("available/dns")
		Expect(readFile(summary)).To(
			And(ContainSubstring("FAIL"), ContainSubstring("dns"), Not(ContainSubstring("Requested update"))))
	})
})
