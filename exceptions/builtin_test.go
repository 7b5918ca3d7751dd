package exceptions

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/internal/glob"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var _ = Describe("the built-in list", func() {
	var entries exceptionlist.List
	BeforeEach(func() {
		list, err := Load(Options{})
		Expect(err).NotTo(HaveOccurred())
		entries = list.entries
	})

	It("lints clean", func() {
		// Nothing has expired at the zero time: the date alone must never fail a test.
		Expect(entries.Warnings(time.Time{})).To(BeEmpty())
	})

	It("never excuses an operator that stays broken", func() {
		Expect(entries).To(HaveEach(HaveField("Persistent", BeFalse())))
	})

	It("limits every outage to 30 minutes at most, in an upgrade", func() {
		outages := slices.DeleteFunc(entries, func(e exceptionlist.Entry) bool {
			return !exceptionlist.AboutOutages(e.Rule)
		})
		Expect(outages).To(HaveEach(And(
			HaveField("During", exceptionlist.DuringUpgrade),
			HaveField("MaxDuration", And(BeNumerically(">", 0), BeNumerically("<=", 30*time.Minute))))))
	})

	DescribeTable("judges etcd being Degraded for a reason that nobody has seen",
		func(lasting time.Duration, f result.Finding, want result.Outcome) {
			f.To, f.Reasons, f.Releases = f.From.Add(lasting), []string{"Novel"}, []string{"4.21"}
			r := &result.Result{Cases: []result.Case{
				{Rule: "degraded", Operator: "etcd", Blocking: true, Findings: []result.Finding{f}},
			}}
			entries.Apply(r)
			Expect(r.Cases[0].Outcome).To(Equal(want))
		},
		Entry("for 5m", 5*time.Minute, result.Finding{}, result.Excused),
		Entry("for 6m", 6*time.Minute, result.Finding{}, result.Fail),
		Entry("for 80m, and still", 80*time.Minute, result.Finding{Open: true}, result.Fail),
		Entry("for 80m, from before the upgrade", 80*time.Minute, result.Finding{PreExisting: true}, result.Fail),
		Entry("for 15s, and still", 15*time.Second, result.Finding{Open: true}, result.Inconclusive),
		Entry("for 15s, at rest", 15*time.Second, result.Finding{OutsideUpgrade: true}, result.Fail),
		Entry("for 15s at rest, and still", 15*time.Second,
			result.Finding{OutsideUpgrade: true, Open: true}, result.Fail),
	)

	It("takes no unknown reason for over 5 minutes", func() {
		for _, e := range entries {
			if exceptionlist.AboutOutages(e.Rule) && glob.AnyMatches(e.Reasons, "Never_SeenBefore") {
				Expect(e.MaxDuration).To(BeNumerically("<=", 5*time.Minute), e.ID)
			}
		}
	})

	// The reasons are those of a real cluster with a control-plane node down.
	DescribeTable("excuses three reboots of 25 minutes on bare metal", func(operator string, reasons ...string) {
		f := result.Finding{Reasons: reasons, Releases: []string{"4.21"}}
		f.To = f.From.Add(25 * time.Minute)
		r := &result.Result{
			Cluster: result.Cluster{Platform: "BareMetal"},
			Cases:   []result.Case{{Rule: "degraded", Operator: operator, Findings: []result.Finding{f, f, f}}},
		}
		entries.Apply(r)
		Expect(r.Cases[0].Outcome).To(Equal(result.Excused))
	},
		Entry(nil, "etcd",
			"EtcdEndpoints_ErrorUpdatingEtcdEndpoints", "EtcdMembers_UnhealthyMembers", "NodeController_MasterNodesReady"),
		Entry(nil, "kube-apiserver", "NodeController_MasterNodesReady"),
		Entry(nil, "kube-controller-manager", "NodeController_MasterNodesReady"),
		Entry(nil, "kube-scheduler", "NodeController_MasterNodesReady"),
		Entry(nil, "machine-config", "MachineConfigDaemonFailed"),
		Entry(nil, "monitoring", "UpdatingNodeExporterFailed"),
		Entry(nil, "network", "RolloutHung"),
	)
})
