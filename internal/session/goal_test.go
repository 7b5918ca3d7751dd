package session

import (
	"fmt"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const known = `exceptions:
  - {id: a, rule: degraded, operator: dns, reasons: [Known], maxDuration: 10m, byDesign: true, note: A test.}
  - {id: b, rule: degraded, operator: etcd, reasons: [Known], maxDuration: 72h, byDesign: true, note: A test.}
  - {id: c, rule: scale-up, operator: dns, reasons: [Known], byDesign: true, note: A test.}
`

// exited is a COMMAND that has ended, with this failure or with none.
type exited string

func (exited) Exited() bool      { return true }
func (e exited) Failure() string { return string(e) }

var _ = Describe("A run whose upgrade window closes at 12m", func() {
	var (
		s *scenario.Scenario
		j *judge.Judge
		p progress
	)

	// awaitedAt is "" if the run stops at that time.
	awaitedAt := func(at string) string { return p.decide(j.Evaluate(s.At(at).Recording())).awaited }

	BeforeEach(func() {
		path := filepath.Join(GinkgoT().TempDir(), "known.yaml")
		Expect(os.WriteFile(path, []byte(known), 0o600)).To(Succeed())
		var err error
		j, err = judge.Load("default", exceptions.Options{Paths: []string{path}, NoBuiltin: true}, "")
		Expect(err).NotTo(HaveOccurred())
		p = progress{}
		s = scenario.New("etcd", "dns").At("1m").StartUpgrade("4.20.9").At("2m").RollOutRest()
		Expect(awaitedAt("2m")).To(HavePrefix("the upgrade to 4.20.9 to complete"))
		s.At("10m").Complete()
	})

	It("stops then, even with a finding open that nothing would excuse", func() {
		s.At("11m").Flip("dns", scenario.Degraded, "Unheard")
		Expect(awaitedAt("11m59s")).To(Equal("the cluster to settle, until 10:12:00Z"))
		Expect(awaitedAt("12m")).To(BeEmpty())
	})

	DescribeTable("goes on", func(scope recording.Scope, goal Goal) {
		j.Scope, p.Goal = scope, goal
		Expect(awaitedAt("9h")).To(HavePrefix("a signal"))
	},
		Entry("under --until signal", recording.ScopeUpgrade, Goal{Until: UntilSignal}),
		Entry("under scope all", recording.ScopeAll, Goal{}),
		Entry("under scope all, after COMMAND", recording.ScopeAll, Goal{Command: exited("")}),
	)

	DescribeTable("waits for a known 6 s blip that begins 2 s before that", func(goal Goal) {
		p.Goal = goal
		s.At("11m58s").Blip("dns", scenario.Degraded, "Known", "6s")
		Expect(awaitedAt("12m")).To(Equal("dns [degraded] to clear in time to be excused (until 11:12:00Z at most)"))
		Expect(awaitedAt("12m4s")).To(BeEmpty())
	},
		Entry("by default", Goal{}),
		Entry("under --until VERSION", Goal{Until: "4.20"}),
		Entry("in the library", Goal{Until: UntilQuiet}),
		Entry("after COMMAND has failed", Goal{Command: exited("exit status 1")}),
	)

	It("waits for a known finding only while it can be excused", func() {
		s.At("11m").Flip("dns", scenario.Degraded, "Known")
		Expect(awaitedAt("20m59s")).To(HavePrefix("dns [degraded]"))
		Expect(awaitedAt("21m")).To(BeEmpty())
	})

	Context("on a single node", func() {
		BeforeEach(func() {
			s.Topology("SingleReplica", "SingleReplica", "AWS").At("11m").Flip("dns", scenario.Available, "Unheard")
			Expect(awaitedAt("12m")).To(HavePrefix("dns [available] to clear in time to be exempt"))
		})

		It("records on until an open outage clears, which is then exempt", func() {
			s.At("14m").Recover("dns", scenario.Available)
			Expect(awaitedAt("14m")).To(BeEmpty())
			Expect(j.Evaluate(s.Recording()).Verdict).To(Equal(result.Pass))
		})

		It("records on until it has had its time, and has failed", func() {
			Expect(awaitedAt("16m59s")).NotTo(BeEmpty())
			Expect(awaitedAt("17m1s")).To(BeEmpty())
			Expect(j.Evaluate(s.Recording()).Verdict).To(Equal(result.Fail))
		})
	})

	It("waits an hour at most, whatever an exception allows", func() {
		s.At("11m").Flip("etcd", scenario.Degraded, "Known")
		Expect(awaitedAt("12m")).To(HavePrefix("etcd [degraded]"))
		Expect(awaitedAt("71m59s")).To(HavePrefix("etcd [degraded]"))
		Expect(awaitedAt("72m")).To(BeEmpty())
	})

	It("waits for a new operator until it has had its time, and has failed", func() {
		s.At("11m").CreateOperator("olm")
		Expect(awaitedAt("12m")).To(HavePrefix("new operator olm to become Available"))
		Expect(awaitedAt("16m")).NotTo(BeEmpty())
		Expect(awaitedAt("16m1s")).To(BeEmpty())
		Expect(j.Evaluate(s.Recording()).Verdict).To(Equal(result.Fail))
	})

	It("does not wait for an operator that was created after the window", func() {
		s.At("13m").CreateOperator("olm")
		Expect(awaitedAt("14m")).To(BeEmpty())
	})

	It("waits for a new node, and for a known finding that begins as it joins", func() {
		s.At("11m").AddNode("worker-3")
		Expect(awaitedAt("12m")).To(HavePrefix("new node worker-3 to be Ready and settle"))
		s.At("15m").NodeReady("worker-3", true).At("16m").Blip("dns", scenario.Progressing, "Known", "2m")
		Expect(awaitedAt("17m1s")).To(HavePrefix("dns [scale-up] to clear"))
		Expect(awaitedAt("18m")).To(BeEmpty())
	})

	It("is not kept going by what begins later", func() {
		j.Scope, p.Until = recording.ScopeAll, UntilUpgrade
		s.At("11m").Blip("dns", scenario.Degraded, "Known", "3m")
		Expect(awaitedAt("12m")).NotTo(BeEmpty())
		s.At("13m").Flip("etcd", scenario.Degraded, "Known").CreateOperator("olm").AddNode("worker-3")
		Expect(awaitedAt("13m")).To(HavePrefix("dns [degraded] to clear in time to be excused (until"))
		Expect(awaitedAt("14m")).To(BeEmpty())
	})

	It("follows an upgrade that opens meanwhile, and then its loose ends", func() {
		s.At("11m").Blip("dns", scenario.Degraded, "Known", "3m")
		Expect(awaitedAt("12m")).NotTo(BeEmpty())
		s.At("13m").StartUpgrade("4.20.10")
		Expect(awaitedAt("14m")).To(HavePrefix("the upgrade to 4.20.10"))
		s.At("2h").FinishUpgrade()
		for i := range 6 {
			s.AddNode(fmt.Sprint("extra-", i))
		}
		Expect(awaitedAt("2h2m")).To(And(HavePrefix("new node extra-0"), ContainSubstring("and 2 more")))
	})
})

var _ = DescribeTable("Under --until command, a run waits for every new node, and for no upgrade", func(ended exited) {
	j, err := judge.Load("default", exceptions.Options{NoBuiltin: true}, recording.ScopeAll)
	Expect(err).NotTo(HaveOccurred())
	p, s := progress{Goal: Goal{Until: UntilCommand, Command: ended}}, scenario.New("etcd", "dns")
	awaitedAt := func(at string) string { return p.decide(j.Evaluate(s.At(at).Recording())).awaited }

	s.At("1m").AddNode("extra-0").At("2m").NodeReady("extra-0", true)
	Expect(awaitedAt("2m")).To(HavePrefix("new node extra-0"))
	s.At("3m").AddNode("extra-1").At("4m").NodeReady("extra-1", true).StartUpgrade("4.20.9")
	Expect(awaitedAt("5m")).To(HavePrefix("new node extra-1"))
	Expect(awaitedAt("6m")).To(BeEmpty())
},
	Entry("after COMMAND has succeeded", exited("")),
	Entry("after it has failed", exited("exit status 1")),
)
