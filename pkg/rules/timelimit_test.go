package rules_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// promptly takes operators through turns of no length.
func promptly(s *scenario.Scenario, names ...string) *scenario.Scenario {
	for _, name := range names {
		s.WaitOn(name).Done(name)
	}
	return s
}

// slow is an upgrade in which one operator's turn runs from 10m until done.
func slow(s *scenario.Scenario, operator, done string) *scenario.Scenario {
	s.At("1m").StartUpgrade(target).At("10m")
	for _, name := range []string{"config-operator", "etcd", "kube-apiserver", "console", "dns", "machine-config"} {
		s.WaitOn(name)
		if name == operator {
			s.At(done)
		}
		s.Done(name)
	}
	return s.Complete()
}

var _ = Describe("time-limit", func() {
	DescribeTable("a turn from 10m",
		func(operator, done string, problems ...string) {
			Expect(judged(slow(cluster(), operator, done)).problems()).To(ConsistOf(problems))
		},
		Entry("of 29m50s passes", "console", "39m50s"),
		Entry("of exactly 30m passes", "console", "40m"),
		Entry("of 30m10s fails", "console", "40m10s", "time-limit console"),
		Entry("of 89m50s passes for machine-config", "machine-config", "99m50s"),
		Entry("of 90m10s fails for machine-config", "machine-config", "100m10s", "time-limit machine-config"),
	)

	DescribeTable("a slow operator",
		func(nodes int, outcome result.Outcome, options ...option) {
			s := cluster()
			for i := 6; i < nodes; i++ {
				s.AddNode(fmt.Sprint("extra-", i))
			}
			Expect(judged(slow(s, "console", "50m"), options...).of("time-limit console").Outcome).To(Equal(outcome))
		},
		Entry("is judged at 250 nodes", 250, result.Fail),
		Entry("is skipped at 251", 251, result.Skip),
		Entry("is judged at 249 under strict", 249, result.Fail, option(strict)),
		Entry("is skipped at 250 under strict", 250, result.Skip, option(strict)),
	)

	It("goes by the peak number of nodes, not by how many there ever were", func() {
		s := upgrading()
		for i := range 300 {
			name := fmt.Sprint("spot-", i)
			s.At(fmt.Sprint(61+2*i, "s")).AddNode(name).At(fmt.Sprint(62+2*i, "s")).DeleteNode(name)
		}
		Expect(judged(s).Cluster.Nodes).To(Equal(7))
	})

	It("passes 25m by default, fails it under strict, and says what started the clock (origin 30269)", func() {
		s := slow(cluster(), "kube-apiserver", "35m")
		Expect(judged(s).problems()).To(BeEmpty())
		Expect(judged(s).of("time-limit kube-apiserver").Detail).To(ContainSubstring("config-operator was done"))
		Expect(judged(s, strict).finding("time-limit kube-apiserver").Context).To(And(
			ContainSubstring("10:10:00Z, when config-operator was done"),
			ContainSubstring("the cluster-version operator named it")))
	})

	It("is inconclusive where the bracket straddles the limit", func() {
		s := promptly(upgrading(), "config-operator", "etcd", "kube-apiserver")
		s.At("5m").WaitOn("console").At("33m").FinishUpgrade()
		v := judged(s)
		Expect(v.problems()).To(ConsistOf("time-limit console?"))
		Expect(v.of("time-limit console").Suspect).To(BeTrue())
		Expect(v.of("time-limit console")).To(bracket(28*60, 32*60))
	})

	It("fails a stalled operator, and not those queued behind it", func() {
		s := promptly(upgrading(), "config-operator", "etcd")
		s.Flip("dns", progressing, "Early").WaitOn("kube-apiserver").At("3h")
		v := judged(s)
		Expect(v.problems()).To(ConsistOf("time-limit kube-apiserver", "coverage?"))
		Expect(v.finding("time-limit kube-apiserver").Open).To(BeTrue())
		Expect(v.of("time-limit dns")).To(skipped("never came: kube-apiserver"))
	})

	It("leaves a Degraded operator to degraded, and starts the next stage when it recovers", func() {
		s := promptly(upgrading(), "config-operator", "etcd")
		s.Blip("kube-apiserver", degraded, "A", "50m").Done("kube-apiserver")
		v := judged(s.Say("waiting up to 40 minutes on kube-apiserver").At("52m").FinishUpgrade())
		Expect(v.problems()).To(ConsistOf("degraded kube-apiserver"))
		Expect(v.of("time-limit console")).To(bracket(0, 60))
	})

	It("waits for operands still at the old release, and for nothing else", func() {
		s := cluster().Version("config-operator", "oauth", scenario.Installed+"_openshift")
		s.Version("config-operator", "other", scenario.Installed+"1")
		s.At("1m").StartUpgrade(target).At("2m").Done("config-operator")
		s.At("9m").Version("config-operator", "oauth", target+"_openshift")
		Expect(judged(s.FinishUpgrade()).of("time-limit config-operator")).To(bracket(7*60, 8*60))
	})

	It("counts from the opening where the stage table is wrong", func() {
		s := upgrading().At("2m").Version("dns", "raw-internal", target).At("9m").FinishUpgrade()
		Expect(judged(s).of("time-limit dns")).To(bracket(7*60, 8*60))
	})

	It("does not take a name that arrives a moment early for a wrong stage table", func() {
		s := upgrading().At("20m").WaitOn("etcd").At("20m0.01s").Done("config-operator").At("40m").FinishUpgrade()
		Expect(judged(s).of("time-limit etcd")).To(bracket(20*60, 20*60))
	})

	It("takes an operator that is done a moment before the stage ahead of it for out of order", func() {
		s := upgrading().At("20m").Done("etcd").At("20m1s").FinishUpgrade()
		Expect(judged(s).of("time-limit etcd")).To(bracket(0, 19*60))
	})

	It("does not let a late word of the CVO's overrule a turn that it saw whole", func() {
		s := promptly(upgrading(), "config-operator").WaitOn("etcd").At("30m50s").Done("etcd", "kube-apiserver")
		s.At("31m5s").Say("waiting on etcd over 30 minutes which is longer than expected").FinishUpgrade()
		Expect(judged(s).problems()).To(BeEmpty())
	})

	It("starts a new turn at a retarget, and fails the old one only if it was already over", func() {
		retargeted := func(at, done string) verdict {
			s := promptly(upgrading(), "config-operator", "etcd").WaitOn("kube-apiserver").At(at).StartUpgrade("4.21.2")
			return judged(promptly(s, "config-operator", "etcd").WaitOn("kube-apiserver").At(done).FinishUpgrade())
		}
		Expect(retargeted("25m", "50m").problems()).To(BeEmpty())
		Expect(retargeted("25m", "50m").of("time-limit kube-apiserver")).To(bracket(25*60, 25*60))
		Expect(retargeted("30m", "32m").of("time-limit kube-apiserver")).To(bracket(29*60, 29*60))
		Expect(retargeted("36m", "40m").problems()).To(ConsistOf("time-limit kube-apiserver"))
		Expect(retargeted("36m", "40m").of("time-limit kube-apiserver")).To(bracket(35*60, 35*60))
	})

	It("passes a rollback, in which some operators never left the target", func() {
		s := promptly(upgrading(), "config-operator").At("5m").StartUpgrade(scenario.Installed)
		Expect(judged(s.At("8m").FinishUpgrade()).problems()).To(BeEmpty())
	})

	It("skips an add-on, and knows a payload operator by its version alone", func() {
		s := cluster().CreateOperator("aro").Healthy("aro", "v20260301")
		for _, name := range []string{"aro", "console"} {
			s.EditOperator(name, func(o *recording.Operator) { o.Payload = false })
		}
		v := judged(slow(s, "console", "50m"))
		Expect(v.problems()).To(ConsistOf("time-limit console"))
		Expect(v.of("time-limit aro")).To(skipped("not part of the release payload"))
	})

	It("lets neither a deleted operator nor one left behind hold up the later stages", func() {
		s := promptly(upgrading(), "config-operator")
		s.At("20m").DeleteOperator("etcd").Done("kube-apiserver").At("40m").Done("dns")
		v := judged(s.At("41m").Done("machine-config").Complete())
		Expect(v.problems()).To(ConsistOf("available etcd?", "degraded etcd?"))
		Expect(v.of("time-limit console")).To(skipped("completed without updating it"))
	})

	It("times only machine-config's image in an update to the same version", func() {
		s := cluster().Version("machine-config", "operator-image", "old").At("1m").StartUpgrade(scenario.Installed)
		s.At("5m").WaitOn("machine-config").At("100m").Version("machine-config", "operator-image", "new").Complete()
		v := judged(s)
		Expect(v.problems()).To(ConsistOf("time-limit machine-config"))
		Expect(v.of("time-limit etcd")).To(skipped("do not show this update"))
	})

	DescribeTable("the CVO's own word, in a snapshot",
		func(words string, failing ...string) {
			v := judgedRecording(upgrading().At("2h").Say(words).Snapshot())
			for _, name := range []string{"etcd", "dns", "machine-config"} {
				Expect(v.of("time-limit " + name).Outcome).NotTo(Equal(result.Pass))
			}
			Expect(v.problems()).To(WithTransform(func(all []string) (failed []string) {
				for _, name := range all {
					if name[len(name)-1] != '?' {
						failed = append(failed, name[len("time-limit "):])
					}
				}
				return failed
			}, ConsistOf(failing)))
		},
		Entry(nil, "waiting on etcd, dns"),
		Entry(nil, "waiting up to 40 minutes on etcd"),
		Entry(nil, "wait has exceeded 40 minutes for these operators: etcd, dns"),
		Entry(nil, "waiting on etcd, dns over 30 minutes which is longer than expected", "etcd", "dns"),
		Entry(nil, "waiting on machine-config over 90 minutes which is longer than expected", "machine-config"),
		Entry(nil, "waiting on dns over 30 minutes and machine-config over 90 minutes which is longer than expected",
			"dns", "machine-config"),
	)

	It("brackets a turn that was under way when the recording started", func() {
		rec := slow(cluster(), "console", "55m").RecordingFrom("20m")
		v := judgedRecording(rec)
		Expect(v.problems()).To(ConsistOf("time-limit console", "coverage?"))
		Expect(v.of("time-limit console")).To(bracket(35*60, 54*60))
	})
})

var _ = Describe("time-limit, on a log of changes", func() {
	// asLog drops what a log lacks, and with spansOnly, the versions too.
	asLog := func(rec *recording.Recording, spansOnly bool) verdict {
		rec.Header.Fidelity = recording.Changes
		for _, e := range rec.Events {
			if e.Operator != nil && spansOnly {
				e.Operator.Versions = nil
			}
		}
		return judgedRecording(rec)
	}

	It("takes lasting Progressing after the earlier stages for evidence, but not Progressing before them", func() {
		s := upgrading().Flip("dns", progressing, "Early").Done("config-operator", "etcd")
		s.At("2m").Flip("kube-apiserver", progressing, "A")
		Expect(asLog(s.At("40m").Recording(), false).problems()).To(ConsistOf("time-limit kube-apiserver", "coverage?"))
	})

	DescribeTable("neither passes nor fails an operator whose versions it lacks", func(completed bool) {
		s := upgrading().WaitOn("etcd").Blip("etcd", progressing, "A", "50m").At("1h").WaitOn("console")
		if completed {
			s.Complete()
		}
		Expect(asLog(s.Recording(), true).of("time-limit etcd").Outcome).To(Equal(result.Inconclusive))
	}, Entry("in a completed upgrade", true), Entry("in an open one", false))

	It("does not pass a turn that began at an unknown time before the log", func() {
		s := upgrading().EditVersion(func(v *recording.ClusterVersion) { v.History[0].Started = time.Time{} })
		v := asLog(s.At("50m").Done("config-operator").At("51m").FinishUpgrade().RecordingFrom("49m"), false)
		Expect(v.problems()).To(ConsistOf("time-limit config-operator?", "coverage?"))
	})
})
