package e2e_test

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/testing/cluster"
)

// registryObserver and registryStep are the keys of ci-operator's that we use.
type registryObserver struct {
	Name string `json:"name"`
	registryPod
}

type registryStep struct {
	As           string                       `json:"as"`
	CLI          string                       `json:"cli"`
	Dependencies []struct{ Name, Env string } `json:"dependencies"`
	registryPod
}

type registryPod struct {
	From          string                                          `json:"from"`
	Commands      string                                          `json:"commands"`
	Timeout       metav1.Duration                                 `json:"timeout"`
	GracePeriod   metav1.Duration                                 `json:"grace_period"`
	Resources     corev1.ResourceRequirements                     `json:"resources"`
	Env           []struct{ Name, Default, Documentation string } `json:"env"`
	Documentation string                                          `json:"documentation"`
}

// startRegistryPod runs the script of a folder of the step registry, with the
// parameters' defaults but for the policy.
func (m *monitor) startRegistryPod(folder, name string, pod registryPod) {
	GinkgoHelper()
	Expect(name).To(Equal(strings.ReplaceAll(folder, "/", "-")), "the registry names things after their folder")
	Expect(pod.Commands).To(Equal(name + "-commands.sh"))
	for _, parameter := range pod.Env {
		m.env = append(m.env, parameter.Name+"="+parameter.Default)
	}
	m.env = append(m.env, "KUBECONFIG="+m.kubeconfig, "ARTIFACT_DIR="+m.artifacts, "SHARED_DIR="+m.dir, "UPGRADE_MONITOR_POLICY="+m.policy)
	m.startBash(deployPath(path.Join("ci-operator", folder, pod.Commands)))
}

var _ = Describe("deploy: ci-operator's", func() {
	Describe("step", func() {
		var m *monitor

		BeforeEach(func() {
			act.Install(testcluster.Installation{})
			step := decodeDeployed[struct{ Ref registryStep }]("ci-operator/upgrade-monitor/upgrade-monitor-ref.yaml").Ref
			m = newMonitor()
			for _, image := range step.Dependencies {
				m.env = append(m.env, image.Env+"=example.invalid/"+image.Name)
			}
			m.startRegistryPod("upgrade-monitor", step.As, step.registryPod)
			Expect(m.ocArguments()).To(HavePrefix("adm upgrade --to-image example.invalid/release:latest "))
			act.StartUpgrade(next)
		})

		It("asks for the upgrade and fails with the verdict", func() {
			act.Blip("dns", testcluster.Available, "Down", "")
			act.FinishUpgrade()
			Expect(m.expectOnlyFailure("available/dns").Reasons).To(ConsistOf("Down"))
		})

		It("writes its reports when the job is aborted", func() {
			Expect(m.stop(syscall.SIGTERM)).To(Equal(exitInconclusive))
			m.expectTooLittleSeen(exitInconclusive)
		})
	})

	It("observer waits for the kubeconfig and the cluster, and judges when it is stopped", func() {
		observer := decodeDeployed[struct{ Observer registryObserver }]("ci-operator/upgrade-monitor/observer/upgrade-monitor-observer-observer.yaml").Observer
		m := newMonitor()
		Expect(os.Remove(m.kubeconfig)).To(Succeed())
		m.startRegistryPod("upgrade-monitor/observer", observer.Name, observer.registryPod)
		m.awaitOutput("kubeconfig")
		act.Install(testcluster.Installation{})
		m.as(watcher).awaitOutput("recording to")
		act.Upgrade(next)
		m.outlastsWindow()
		Expect(m.stop(syscall.SIGTERM)).To(Equal(exitConforms))
		m.expectPass()
	})
})

type workflowStep struct {
	Name, Run string
	Env       map[string]string
	With      struct{ Path string }
}

var _ = Describe("deploy: the GitHub Actions workflow", func() {
	It("upgrades, fails with the verdict, and leaves a summary and the artifacts", func() {
		var workflow struct {
			Jobs struct {
				Upgrade struct{ Steps []workflowStep }
			}
		}
		Expect(yaml.Unmarshal([]byte(readFile(deployPath("github-actions/upgrade.yaml"))), &workflow)).To(Succeed())
		steps := workflow.Jobs.Upgrade.Steps
		act.Install(testcluster.Installation{})
		m := newMonitor()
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
		Expect(startStep("Upgrade and judge").ocArguments()).To(Equal("adm upgrade --to " + next + "\n"))
		act.StartUpgrade(next)
		act.Blip("dns", testcluster.Available, "Down", "")
		act.FinishUpgrade()

		m.expectOnlyFailure("available/dns")
		Expect(readFile(summary)).To(And(ContainSubstring("FAIL"), ContainSubstring("dns"), Not(ContainSubstring("Requested an update"))))
	})
})
