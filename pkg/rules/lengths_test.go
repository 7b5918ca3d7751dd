package rules_test

import (
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/exceptions"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

// relisted loses the operators' history from one offset to another, when
// only the last change of one of them is found.
func relisted(s *scenario.Scenario, from, to string) *recording.Recording {
	rec := s.Recording()
	lost := func(e recording.Event) bool {
		return e.Operator != nil && e.Time.After(scenario.Time(from)) && e.Time.Before(scenario.Time(to))
	}
	var last recording.Event
	for _, e := range rec.Events {
		if lost(e) {
			last = e
		}
	}
	last.Time, last.NotBefore, last.Origin = scenario.Time(to), scenario.Time(from), recording.Inferred
	gap := &recording.Gap{
		Kind: recording.KindOperator, From: scenario.Time(from), Closure: recording.PartlyInferred, Cause: "a restart",
		Inferred: []string{last.Operator.Name},
	}
	rec.Events = append(slices.DeleteFunc(rec.Events, lost),
		last, recording.Event{Time: last.Time, Type: recording.GapEvent, Gap: gap})
	slices.SortStableFunc(rec.Events, func(a, b recording.Event) int { return a.Time.Compare(b.Time) })
	return rec
}

func builtinExceptions(j *judge.Judge) {
	var err error
	j.Exceptions, err = exceptions.Load(exceptions.Options{})
	Expect(err).NotTo(HaveOccurred())
}

var _ = Describe("an outage that recovers in lost history", func() {
	// It lasts from 5m to 45m, if it never cleared while nobody watched.
	lostFrom := func(offset string) *recording.Recording {
		s := upgrading().At("2m").RollOutRest().At("3m").Say("the last manifests").At("5m").Blip("etcd", degraded, "A", "40m")
		return relisted(s.At("55m").Complete().At("1h"), offset, "50m")
	}

	It("fails an entry's maxDuration only by the part that was seen", func() {
		Expect(judgedRecording(lostFrom("36m"), builtinExceptions).problems()).To(ConsistOf("degraded etcd"))

		v := judgedRecording(lostFrom("6m"), builtinExceptions)
		Expect(v.problems()).To(ConsistOf("degraded etcd?", "coverage?"))
		Expect(v.of("degraded etcd").Suspect).To(BeFalse())
		Expect(v.finding("degraded etcd")).To(And(lasting("5m", "45m"), bracket(60, 2400)))
	})

	It("is LongerThan a limit only by the part that was seen", func() {
		long := func(j *judge.Judge) {
			var err error
			j.Policy, err = rules.LoadPolicy("default", rules.Rule{
				Name: "long", Sentence: "should be brief", Level: rules.Blocking,
				Check: func(p *rules.Pass) {
					for _, i := range p.Intervals("Degraded", "True") {
						if i.LongerThan(10 * time.Minute) {
							p.Report(i.Finding())
						}
					}
				},
			})
			Expect(err).NotTo(HaveOccurred())
		}
		Expect(judgedRecording(lostFrom("16m"), long).of("long etcd").Outcome).To(Equal(result.Fail))
		Expect(judgedRecording(lostFrom("14m"), long).of("long etcd").Outcome).To(Equal(result.Inconclusive))
	})

	It("is a slow rollout only if it was seen past the limit", func() {
		s := upgrading().At("2m").Flip("etcd", progressing, "A").At("3m").RollOutRest().At("4m").Say("the last manifests").
			At("45m").Recover("etcd", progressing).At("55m").Complete().At("1h")
		Expect(judgedRecording(relisted(s, "40m", "50m")).of("rollout-time etcd").Outcome).To(Equal(result.Fail))
		Expect(judgedRecording(relisted(s, "9m", "50m")).of("rollout-time etcd").Outcome).To(Equal(result.Inconclusive))
	})
})

var _ = Describe("under scope all, an entry for upgrades", func() {
	blipAt := func(offset string) *recording.Recording {
		s := upgrading().At("2m").RollOutRest().At("5m")
		if offset == "5m" {
			return s.Blip("etcd", degraded, "A", "1s").At("9m").Complete().At("2h").Recording()
		}
		return s.Complete().At(offset).Blip("etcd", degraded, "A", "1s").At("2h").Recording()
	}
	outcome := func(rec *recording.Recording) result.Outcome {
		return judgedRecording(rec, scopeAll, builtinExceptions).of("degraded etcd").Outcome
	}

	It("excuses a finding only if that is sure to be in one", func() {
		Expect(outcome(blipAt("1h"))).To(Equal(result.Fail))
		Expect(outcome(without(blipAt("1h"), recording.KindPool, recording.KindNode))).To(Equal(result.Inconclusive))
		v := judgedRecording(without(blipAt("5m"), recording.KindPool, recording.KindNode), scopeAll, builtinExceptions)
		Expect(v.finding("degraded etcd").Exception).NotTo(BeEmpty())
	})
})
