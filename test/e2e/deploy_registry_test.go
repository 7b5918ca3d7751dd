package e2e_test

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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
	Observers    []string                     `json:"observers"`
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

	script string
}

// registryName is what the registry requires the contents of a folder to be called.
func registryName(folder string) string { return strings.ReplaceAll(folder, "/", "-") }

func (p *registryPod) loadScript(folder, name string) {
	GinkgoHelper()
	Expect(name).To(Equal(registryName(folder)))
	Expect(p.Commands).To(Equal(name + "-commands.sh"))
	p.script = readFile(deployPath(path.Join("ci-operator", folder, p.Commands)))
}

func loadStep(folder string) registryStep {
	GinkgoHelper()
	refFile := path.Join("ci-operator", folder, registryName(folder)+"-ref.yaml")
	step := decodeDeployed[struct{ Ref registryStep }](refFile).Ref
	step.loadScript(folder, step.As)
	return step
}

func loadObserver() registryObserver {
	GinkgoHelper()
	const folder = "upgrade-monitor/observer"
	file := path.Join("ci-operator", folder, registryName(folder)+"-observer.yaml")
	observer := decodeDeployed[struct{ Observer registryObserver }](file).Observer
	observer.loadScript(folder, observer.Name)
	return observer
}

// prowPod is a pod as ci-operator and its entrypoint-wrapper set it up.
type prowPod struct {
	*monitor
	// mount is kept up to date with what the job's steps share. sharedDir and the
	// monitor's kubeconfig are copies, which are not.
	mount, sharedDir string
}

func newProwPod() *prowPod {
	p := &prowPod{monitor: newMonitor(), mount: GinkgoT().TempDir(), sharedDir: GinkgoT().TempDir()}
	p.env = []string{
		"KUBECONFIG=" + p.kubeconfig, "KUBECONFIGMINIMAL=" + filepath.Join(p.mount, "kubeconfig-minimal"),
		"SHARED_DIR=" + p.sharedDir, "ARTIFACT_DIR=" + p.artifacts, "UPGRADE_MONITOR_POLICY=" + p.policy, "TMPDIR=" + p.dir,
	}
	return p
}

// launch runs the script. Variables that are set by then win over the defaults.
func (p *prowPod) launch(pod registryPod, variables ...string) {
	GinkgoHelper()
	var defaults []string
	for _, parameter := range pod.Env {
		defaults = append(defaults, parameter.Name+"="+parameter.Default)
	}
	p.env = append(append(defaults, p.env...), variables...)
	script := strings.ReplaceAll(pod.script, "/var/run/secrets/ci.openshift.io/multi-stage", p.mount)
	p.startBash("-c", "#!/bin/bash\nset -eu\n"+script)
}

// share makes a file appear in the mount in one step, as the kubelet does.
func (p *prowPod) share(name, content string) {
	GinkgoHelper()
	Expect(os.Rename(writeFile(p.mount, name+".new", content), filepath.Join(p.mount, name))).To(Succeed())
}
