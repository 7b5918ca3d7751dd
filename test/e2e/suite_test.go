// Package e2e_test runs the real binary against a real API server.
//
// `make test` runs specs side by side, in several processes. The specs of a process
// share one cluster, which is empty when each begins. A spec that stops its first
// server, or needs other CRDs, takes its own from ownCluster.
package e2e_test

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

// The default installation's release, and two to upgrade to.
const installed, next, afterNext = "4.21.0", "4.22.0", "4.23.0"

// waitTimeout is generous, since it is only ever spent on a failure.
const waitTimeout, pollInterval = time.Minute, 20 * time.Millisecond

// watcher is the user that monitors run as. It has readRules and no more.
const watcher = testcluster.Alice

var readRules = []rbacv1.PolicyRule{
	testcluster.ReadOnly("config.openshift.io", "clusteroperators", "clusterversions", "infrastructures"),
	testcluster.ReadOnly("machineconfiguration.openshift.io", "machineconfigpools"),
	testcluster.ReadOnly("", "nodes", "pods"),
	testcluster.ReadOnly("apps", "daemonsets", "deployments", "replicasets", "statefulsets"),
}

var (
	binary string
	shared *testcluster.Cluster
	// auditLog has a line for each request to the shared cluster that is not the admin's.
	auditLog string

	// cluster is the current spec's, and act writes to it.
	cluster *testcluster.Cluster
	act     *testcluster.Actor
)

func TestEndToEnd(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(waitTimeout)
	SetDefaultEventuallyPollingInterval(pollInterval)
	RunSpecs(t, "End to end", Label("server"))
}

var _ = SynchronizedBeforeSuite(func(ctx context.Context) []byte {
	return []byte(build(ctx, GinkgoT().TempDir()))
}, func(ctx context.Context, built []byte) {
	binary = string(built)

	dir := GinkgoT().TempDir()
	auditLog = filepath.Join(dir, "audit.log")
	auditPolicy := writeFile(dir, "audit.yaml", `
apiVersion: audit.k8s.io/v1
kind: Policy
rules: [{level: Metadata, userGroups: [users]}]
`)
	shared = startCluster(ctx, testcluster.Options{Server: testcluster.ServerOptions{
		Flags: []string{"--audit-policy-file=" + auditPolicy, "--audit-log-path=" + auditLog},
	}})
})

var _ = BeforeEach(func(ctx context.Context) {
	Expect(shared.API.Reset(ctx)).To(Succeed())
	use(ctx, shared)
})

// build compiles the binary, with the race detector if this test has it.
func build(ctx context.Context, dir string) string {
	GinkgoHelper()
	visit := func(_ string, _ fs.DirEntry, err error) error { return err }
	// go test reuses a result until something that the test itself read changes.
	for _, source := range []string{"cmd", "exceptions", "internal", "junit", "pkg"} {
		Expect(filepath.WalkDir(filepath.Join("../..", source), visit)).To(Succeed())
	}
	path := filepath.Join(dir, "upgrade-monitor")
	args := []string{"build", "-o", path}
	race := debug.BuildSetting{Key: "-race", Value: "true"}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, race) {
		args = append(args, "-race")
	}
	output, err := exec.CommandContext(ctx, "go", append(args, "../../cmd/upgrade-monitor")...).CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "building the binary:\n%s", output)
	return path
}

func startCluster(ctx context.Context, opts testcluster.Options) *testcluster.Cluster {
	GinkgoHelper()
	opts.Logf = GinkgoT().Logf
	started, err := testcluster.Start(ctx, opts)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(started.Stop)
	return started
}

// ownCluster points cluster and act at a new cluster until the spec ends.
func ownCluster(ctx context.Context, opts testcluster.Options) {
	GinkgoHelper()
	use(ctx, startCluster(ctx, opts))
}

func use(ctx context.Context, c *testcluster.Cluster) {
	GinkgoHelper()
	Expect(c.API.Grant(ctx, watcher, readRules...)).To(Succeed())
	cluster, act = c, c.API.Actor(failStep)
}

// tool returns the path of a real program.
func tool(ctx context.Context, wanted testcluster.Tool) string {
	GinkgoHelper()
	path, err := wanted.Find(ctx, GinkgoT().Logf)
	if err != nil {
		skipOutsideCI(err)
	}
	return path
}

// skipOutsideCI ends a spec that lacks a program, which in CI is a failure.
func skipOutsideCI(missing error) {
	GinkgoHelper()
	if os.Getenv("CI") != "" {
		Fail(missing.Error())
	}
	Skip(missing.Error())
}

func failStep(err error) { Fail(err.Error(), 3) }

func writeFile(dir, name, content string) string {
	GinkgoHelper()
	path := filepath.Join(dir, name)
	Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

func readFile(path string) string {
	GinkgoHelper()
	content, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	return string(content)
}
