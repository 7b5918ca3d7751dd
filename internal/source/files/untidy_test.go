package files_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var _ = Describe("A log that could pass for a clean one", func() {
	const completes = "version changed Progressing to False: Cluster version is 4.21.1"
	// around is a whole upgrade with these lines in it.
	around := func(lines ...string) string {
		opening := []string{"0s " + begins, "1m etcd" + updated}
		closing := []string{"20m dns" + updated, "21m " + completes, "22m clusterversion/cluster reason/UpgradeComplete"}
		return eventLog(slices.Concat(opening, lines, closing)...)
	}
	unseen := func(r *result.Result) string {
		Expect(r.Verdict).To(Equal(result.Inconclusive))
		for _, c := range r.Cases {
			if c.Rule == "coverage" {
				return c.Unseen
			}
		}
		return ""
	}

	It("needs word of the workers, which a build log has in a line of the upgrade test's", func() {
		log := eventLog("0s "+begins, "1m etcd"+updated, "20m dns"+updated, "21m "+completes)
		Expect(unseen(judged(pipe(log)))).To(ContainSubstring("neither pools nor nodes"))
		Expect(judged(pipe(log + "INFO: All pools completed upgrade\n")).Verdict).To(Equal(result.Pass))
	})

	It("passes if it is clean", func() { Expect(judged(pipe(around())).Verdict).To(Equal(result.Pass)) })

	DescribeTable("fails an outage however it is spelled", func(words string) {
		Expect(failures(judged(pipe(around("5m dns "+words, "6m dns"+up))))).To(ConsistOf("available dns"))
	},
		Entry(nil, "condition/Available  reason/Down  status/False"),
		Entry(nil, "condition/Available\treason/Down\tstatus/False"),
		Entry(nil, "condition/Available reason/Down status/false"),
		Entry(nil, "cause/foo condition/Available other/bar status/False"),
	)

	It("is inconclusive with a garbled event, but not with a torn last one", func() {
		Expect(unseen(judged(pipe(around("5m dns condition/Available status/Fa"))))).To(ContainSubstring("line 3"))
		torn := around() + strings.TrimSuffix(eventLog("30m dns condition/Available status/Fa"), "\n")
		Expect(judged(pipe(torn)).Verdict).To(Equal(result.Pass))
	})

	It("passes if a build log has its events in the order of their times", func() {
		var log strings.Builder
		for line := range strings.Lines(around()) {
			_, event, _ := strings.Cut(strings.TrimSpace(line), " ")
			fmt.Fprintf(&log,
				"time=\"2026-03-02T12:00:00Z\" msg=\"operator status: processing event\" event=%q operator=x\n", event)
		}
		Expect(judged(pipe(strings.TrimSpace(log.String()))).Verdict).To(Equal(result.Pass))
	})

	It("cannot pass if a build log ends within its first listing, and times no outage past that", func() {
		var log strings.Builder
		events := eventLog("0s "+begins, "21m "+completes, "2m etcd"+updated, "3m dns"+updated,
			"4m dns condition/Available status/False", "4m1s dns condition/Available status/True")
		for line := range strings.Lines(events) {
			_, event, _ := strings.Cut(line, " ")
			fmt.Fprintf(&log, "msg=\"operator status: processing event\" event=%q operator=x\n", strings.TrimSpace(event))
		}
		whole := log.String()
		noRecovery := whole[:strings.LastIndex(whole, "msg=")]
		noOutage := noRecovery[:strings.LastIndex(noRecovery, "msg=")]
		for _, cut := range []string{noOutage, noOutage + `msg="operator st`} {
			Expect(unseen(judged(pipe(cut)))).To(ContainSubstring("ends while it lists its events"))
		}
		Expect(judged(pipe(noRecovery)).Cases[0].Findings).To(
			ConsistOf(And(HaveField("Open", false), HaveField("To", epoch.Add(4*time.Minute)))))
		Expect(judged(pipe(whole + noOutage)).Verdict).To(Equal(result.Fail))
	})

	DescribeTable("is inconclusive if its first Progressing=True is no beginning", func(lines ...string) {
		Expect(unseen(judged(pipe(eventLog(append(lines, "20m dns"+updated, "21m "+completes)...))))).To(
			ContainSubstring("does not show the beginning"))
	},
		Entry("being past half-way", "0s "+begins+" (87% complete)"),
		Entry("coming after an operator's update", "0s etcd"+updated, "1m "+begins),
	)

	It("keeps a reason that changes in mid-outage (origin 30541)", func() {
		r := judged(pipe(around("5m dns"+down, "6m dns condition/Available reason/Other status/False", "7m dns"+up)))
		Expect(r.Cases[0].Findings).To(ConsistOf(HaveField("Reasons", []string{"Down", "Other"})))
	})

	It("takes a recovery from a span whose onset is an instant too", func() {
		log := around("5m dns" + down)
		log += strings.Replace(eventLog("5m dns"+down), " W ", " - 178s E ", 1)
		Expect(judged(pipe(log)).Cases[0].Findings).To(
			ConsistOf(And(HaveField("Open", false), HaveField("To", epoch.Add(478*time.Second)))))
	})

	DescribeTable("does not blame an operator that went Progressing early for a stall before it", func(lines ...string) {
		opening := []string{
			"0s " + begins, "1m etcd" + updated, "6m console condition/Progressing status/True", "3h " + later,
		}
		log := eventLog(append(opening, lines...)...)
		Expect(failures(judged(pipe(log)))).NotTo(ContainElement("time-limit console"))
	},
		Entry("that is silent"),
		Entry("that is Degraded", "2m baremetal"+updated, "5m "+begins+", waiting up to 40 minutes on kube-apiserver"),
	)
})
