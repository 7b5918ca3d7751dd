package e2e_test

import (
	"context"
	"path/filepath"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"
)

// deployedName is that of the namespace, the service account and the Job.
const deployedName = "upgrade-monitor"

func deployPath(name string) string {
	GinkgoHelper()
	path, err := filepath.Abs(filepath.Join("../../deploy", name))
	Expect(err).NotTo(HaveOccurred())
	return path
}

// decodeDeployed fails on a key that T lacks.
func decodeDeployed[T any](name string) (decoded T) {
	GinkgoHelper()
	Expect(yaml.UnmarshalStrict([]byte(readFile(deployPath(name))), &decoded)).To(Succeed())
	return decoded
}

func applyDeployed(ctx context.Context, names ...string) {
	GinkgoHelper()
	for _, name := range names {
		Expect(cluster.API.Apply(ctx, []byte(readFile(deployPath(name))))).To(Succeed())
	}
}

// asServiceAccount installs the role and its binding, and gives the monitor a
// token that the server issued to the Job's service account.
func (m *monitor) asServiceAccount(ctx context.Context) *monitor {
	GinkgoHelper()
	applyDeployed(ctx, "clusterrole.yaml", "in-cluster/setup.yaml")
	accounts := cluster.API.Core.ServiceAccounts(deployedName)
	issued, err := accounts.CreateToken(ctx, deployedName, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	Expect(err).NotTo(HaveOccurred())
	config := cluster.Kubeconfig(cluster.API.URL, watcher)
	config.AuthInfos[string(watcher)].Token = issued.Status.Token
	Expect(clientcmd.WriteToFile(*config, m.kubeconfig)).To(Succeed())
	return m
}

// startBash is like start, for a script that runs the binary.
func (m *monitor) startBash(args ...string) *monitor {
	GinkgoHelper()
	m.onPath("upgrade-monitor", binary)
	m.program = "bash"
	m.start(args...)
	// Killing bash alone would leave the monitor running.
	group, exited := m.cmd.Process.Pid, m.exited
	DeferCleanup(func() {
		select {
		case <-exited:
		default:
			Expect(syscall.Kill(-group, syscall.SIGKILL)).To(Or(Succeed(), MatchError(syscall.ESRCH)))
		}
	})
	return m
}
