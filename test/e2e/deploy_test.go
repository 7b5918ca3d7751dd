package e2e_test

import (
	"context"
	"os"
	"path/filepath"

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
	issued, err := cluster.API.Core.ServiceAccounts(deployedName).CreateToken(ctx, deployedName, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	Expect(err).NotTo(HaveOccurred())
	config := cluster.Kubeconfig(cluster.API.URL, watcher)
	config.AuthInfos[string(watcher)].Token = issued.Status.Token
	Expect(clientcmd.WriteToFile(*config, m.kubeconfig)).To(Succeed())
	return m
}

// startBash is like start, for a script that runs the binary. Its PATH has the
// binary, and an oc that only writes its arguments to ocArguments.
func (m *monitor) startBash(args ...string) *monitor {
	GinkgoHelper()
	tools := GinkgoT().TempDir()
	Expect(os.Symlink(binary, filepath.Join(tools, "upgrade-monitor"))).To(Succeed())
	Expect(os.Chmod(writeFile(tools, "oc", "#!/bin/sh\necho Requested an update\necho \"$@\" >oc.new && mv oc.new oc-arguments\n"), 0o700)).To(Succeed())
	m.env = append(m.env, "PATH="+tools+string(os.PathListSeparator)+os.Getenv("PATH"))

	m.program = "bash"
	return m.start(args...)
}

// ocArguments waits for the script to call oc.
func (m *monitor) ocArguments() string {
	GinkgoHelper()
	path := filepath.Join(m.dir, "oc-arguments")
	m.await(func(g Gomega) { g.Expect(path).To(BeAnExistingFile()) })
	return readFile(path)
}
