package e2e_test

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	configv1 "github.com/openshift/api/config/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

// releaseImage is never pulled.
var releaseImage = "example.invalid/ocp/release@sha256:" + strings.Repeat("0", 64)

// withOC puts the real oc on the monitor's PATH, and gives both a user who may
// start an upgrade.
func (m *monitor) withOC(ctx context.Context) *monitor {
	GinkgoHelper()
	m.env = append(m.env, "KUBECONFIG="+m.kubeconfig)
	return m.onPath("oc", tool(ctx, testcluster.OC)).as(testcluster.Admin)
}

// offerUpdate does what the CVO does on reading the update graph.
func offerUpdate(version string) {
	act.EditClusterVersion(func(s *configv1.ClusterVersionStatus) {
		s.AvailableUpdates = []configv1.Release{{Version: version, Image: releaseImage}}
	})
}

func requestedUpdate(ctx context.Context) *configv1.Update {
	GinkgoHelper()
	version, err := cluster.API.Config.ClusterVersions().Get(ctx, "version", metav1.GetOptions{})
	Expect(err).NotTo(HaveOccurred())
	return version.Spec.DesiredUpdate
}

// awaitRequestedUpdate waits for what oc asks of the CVO.
func (m *monitor) awaitRequestedUpdate(ctx context.Context) *configv1.Update {
	GinkgoHelper()
	m.await(func(g Gomega) { g.Expect(requestedUpdate(ctx)).NotTo(BeNil()) })
	return requestedUpdate(ctx)
}

var _ = Describe("With the real oc", func() {
	var m *monitor

	BeforeEach(func(ctx context.Context) {
		act.Install(testcluster.Installation{})
		offerUpdate(next)
		m = newMonitor().withOC(ctx)
	})

	It("run -- oc adm upgrade waits for the upgrade that oc asked for", func(ctx context.Context) {
		m.watch("--", "oc", "adm", "upgrade", "--to", next)
		m.awaitOutput("COMMAND has succeeded")
		Expect(requestedUpdate(ctx)).To(Equal(&configv1.Update{Version: next, Image: releaseImage}))
		act.Upgrade(next)
		m.expectPass()
	})

	It("run exits 4 when oc refuses the version", func(ctx context.Context) {
		Expect(m.run("--", "oc", "adm", "upgrade", "--to", afterNext).exitCode()).To(Equal(exitCommandFailed))
		Expect(m.printed()).To(ContainSubstring("not one of the possible targets"))
		Expect(requestedUpdate(ctx)).To(BeNil())
	})

	Describe("as a plugin", func() {
		BeforeEach(func(ctx context.Context) { m.program = tool(ctx, testcluster.OC) })

		It("gets its flags and COMMAND, and gives back its exit code", func(ctx context.Context) {
			m.onPath("oc-upgrade_monitor", binary)
			args := append([]string{"upgrade-monitor", "run", "--context", string(testcluster.Admin)}, m.judgeFlags()...)
			m.start(append(args, "--", "oc", "adm", "upgrade", "--to", next)...).awaitRequestedUpdate(ctx)
			act.StartUpgrade(next)
			act.Blip("dns", testcluster.Available, "Down", "")
			act.FinishUpgrade()
			m.expectOnlyFailure("available/dns")
		})

		It("calls itself by the name that was typed", func() {
			m.onPath("oc-upgrade_monitor", binary)
			Expect(m.start("upgrade-monitor", "run", "--no-such-flag").exitCode()).To(Equal(exitBadInput))
			Expect(m.printed()).To(ContainSubstring("see `oc upgrade-monitor run --help`"))
		})
	})
})
