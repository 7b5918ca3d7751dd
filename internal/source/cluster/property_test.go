package cluster

import (
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

// slot is the step of a random history. Operators blink at its start, and the
// upgrade moves in its middle: across lost history times are good only to a
// second, and this keeps the windows' edges out of a blink's second.
const slot = 14 * time.Second

// randomHistory is an upgrade with outages, flips, slow operators, scale-ups and
// a new operator, in bursts of writes at the start of each slot.
func randomHistory(random *rand.Rand) *recording.Recording {
	operators := []string{"config-operator", "etcd", "console", "dns", "machine-config"}
	s := scenario.New(operators...)
	queue, elapsed := slices.Clone(operators), time.Duration(0)
	step := func(pause int) {
		elapsed += time.Duration(pause) * slot
		for burst := range random.IntN(3) {
			s.At((elapsed + time.Duration(burst)*200*time.Millisecond).String())
			name, condition := operators[random.IntN(len(operators))], scenario.Condition(random.IntN(3))
			n := random.IntN(20)
			switch {
			case n < 3:
				lasting := 50*time.Millisecond + time.Duration(random.IntN(3)*random.IntN(5))*slot
				s.Blip(name, condition, []string{"A", "B", "A::C"}[n], lasting.String())
			case n < 5:
				s.AddNode(fmt.Sprint("node-", elapsed, burst))
			case n < 7:
				s.Blip(name, scenario.Progressing, "Scaling", slot.String())
			}
		}
		s.At((elapsed + slot/2 + 300*time.Millisecond).String())
	}
	pass := func(most int) {
		for range random.IntN(most) + 1 {
			step(1 + random.IntN(6))
		}
	}
	pass(3)
	s.StartUpgrade("4.21.1")
	for _, name := range queue {
		s.WaitOn(name)
		if name == "machine-config" {
			s.PoolUpdated("worker", false)
		}
		pass(3)
		if random.IntN(8) == 0 {
			step(100 + random.IntN(60))
		}
		s.Done(name)
		if name == "console" && random.IntN(2) == 0 {
			s.CreateOperator("olm")
			step(1)
			s.Healthy("olm", "4.21.1")
		}
	}
	s.Complete()
	pass(4)
	s.PoolUpdated("worker", true)
	pass(12)
	return s.At((elapsed + 20*slot).String()).Recording()
}

// store is one kind's part of a simulated etcd, behind an API server.
type store struct {
	*world
	writes []change
}

type world struct {
	now      time.Time
	revision uint64
	// compacted is the oldest revision that can still be read.
	compacted uint64
	// flaky makes one request in three for a past revision fail.
	flaky  bool
	random *rand.Rand
}

func (s *store) stateAt(revision uint64) map[string]source.Object {
	state := map[string]source.Object{}
	for _, w := range s.writes {
		if w.Revision <= revision {
			state[w.Meta().Name] = w.Object
		}
	}
	return state
}

func (s *store) list(context.Context) ([]source.Object, uint64, error) {
	return s.objectsAt("", s.revision), s.revision, nil
}

func (s *store) objectsAt(only string, revision uint64) (objects []source.Object) {
	state := s.stateAt(revision)
	for _, name := range slices.Sorted(maps.Keys(state)) {
		if only == "" || name == only {
			objects = append(objects, state[name])
		}
	}
	return objects
}

func (s *store) listAt(_ context.Context, name string, revision uint64) ([]source.Object, error) {
	switch {
	case s.flaky && s.random.IntN(3) == 0:
		return nil, apierrors.NewTooManyRequests("busy", 0)
	case revision < s.compacted:
		return nil, apierrors.NewResourceExpired("compacted")
	}
	return s.objectsAt(name, revision), nil
}

func (s *store) watch(_ context.Context, after uint64) (stream, error) {
	backlog := backlog(slices.DeleteFunc(slices.Clone(s.writes), func(c change) bool { return c.Revision <= after }))
	return &backlog, nil
}

type backlog []change

func (b *backlog) close() {}

func (b *backlog) next() (c change, err error) {
	if len(*b) == 0 {
		return c, io.EOF
	}
	c, *b = (*b)[0], (*b)[1:]
	return c, nil
}

// recordWithBreaks plays a history to the real trackers. At the start of a slot,
// the watches of a random set of kinds break with the given chance.
func recordWithBreaks(
	history *recording.Recording, random *rand.Rand, chance float64, mayCompact bool,
) *recording.Recording {
	w := &world{random: random}
	rec := &recording.Recording{Header: history.Header}
	stores, trackers := map[recording.Kind]*store{}, map[recording.Kind]*tracker{}
	for _, k := range kinds {
		stores[k.name] = &store{world: w}
		trackers[k.name] = &tracker{
			Ledger: source.NewLedger(k.name), server: stores[k.name], lag: &stampLag{}, restores: &restores{},
			now: func() time.Time { return w.now },
			emit: func(_ recording.Cursor, _ bool, events ...recording.Event) {
				rec.Events = append(rec.Events, events...)
			},
		}
	}
	reconnect := func() {
		w.flaky = random.IntN(2) == 0
		if mayCompact && random.IntN(2) == 0 {
			w.compacted = max(w.compacted, w.revision-uint64(random.IntN(4)))
		}
		for _, k := range kinds {
			for t := trackers[k.name]; t.Gap != nil; {
				var resumed stream
				if t.Cursor >= w.compacted && random.IntN(3) == 0 {
					resumed, _ = t.server.watch(context.Background(), t.Cursor)
				}
				_ = t.catchUp(context.Background(), resumed, "") // It is tried until the gap is closed.
			}
		}
	}
	for i, e := range history.Events {
		if i > 0 && e.Time.Sub(w.now) > slot/4 {
			w.now = e.Time.Add(-slot / 7)
			if random.IntN(4) == 0 {
				reconnect()
			}
			if all := random.IntN(2) == 0; random.Float64() < chance {
				for _, k := range kinds {
					if all || random.IntN(2) == 0 {
						trackers[k.name].openGap("broken")
					}
				}
			}
		}
		w.now = e.Time
		kind, _ := e.Object()
		if kind == "" {
			continue
		}
		w.revision++
		state := e
		state.Time, state.Type = time.Time{}, ""
		var c change
		c.Object = source.Object{State: state, Revision: w.revision, Written: e.Time.Truncate(time.Second)}
		stores[kind].writes = append(stores[kind].writes, c)
		t := trackers[kind]
		switch {
		case e.Type == recording.Initial && history.Events[i+1].Type != recording.Initial:
			for _, k := range kinds {
				Expect(trackers[k.name].firstList(context.Background())).To(Succeed())
			}
		case e.Type != recording.Initial && t.Gap == nil:
			t.observe(c)
		}
	}
	if !mayCompact || random.IntN(10) > 0 {
		reconnect()
	}
	rec.Events = append(rec.Events, recording.Event{Time: w.now, Type: recording.Heartbeat})
	return rec
}

func sameFindings(a, b []result.Finding) bool {
	near := func(a, b time.Time) bool { return a.Sub(b).Abs() <= 2*time.Second }
	return slices.EqualFunc(a, b, func(a, b result.Finding) bool {
		return slices.Equal(a.Reasons, b.Reasons) && near(a.From, b.From) && near(a.To, b.To) &&
			a.Open == b.Open && a.PreExisting == b.PreExisting
	})
}

var _ = Describe("random histories with random breaks", func() {
	const histories = 500
	j := judge.Judge{Policy: rules.DefaultPolicy()}

	// compare calls check with each case of a broken watch, and that of an unbroken one.
	// covered says whether the coverage rule passed.
	compare := func(
		mayCompact bool, check func(seed uint64, got, want result.Case, covered bool),
	) (closures map[string]int) {
		closures = map[string]int{}
		for seed := range uint64(histories) {
			random := rand.New(rand.NewPCG(seed, 0))
			history := randomHistory(random)
			want := j.Evaluate(recordWithBreaks(history, random, 0, false))
			got := j.Evaluate(recordWithBreaks(history, random, 0.15, mayCompact))
			Expect(want.Gaps).To(BeEmpty())
			for _, gap := range got.Gaps {
				closures[gap.Closure]++
			}
			covered := slices.ContainsFunc(got.Cases, func(c result.Case) bool {
				return c.Rule == "coverage" && c.Outcome == result.Pass
			})
			for _, c := range got.Cases {
				i := slices.IndexFunc(want.Cases, func(o result.Case) bool { return o.Rule == c.Rule && o.Operator == c.Operator })
				check(seed, c, want.Cases[i], covered)
			}
			Expect(got.Verdict).To(BeElementOf(want.Verdict, result.Inconclusive), "seed %d", seed)
		}
		return closures
	}

	It("lose nothing while the server has the history", func() {
		closures := compare(false, func(seed uint64, got, want result.Case, _ bool) {
			if got.Outcome != want.Outcome || !sameFindings(got.Findings, want.Findings) {
				Fail(fmt.Sprintf("seed %d:\n got %+v\nwant %+v", seed, got, want))
			}
		})
		Expect(closures).To(And(HaveKey("resumed"), HaveKey("walked"), HaveKey("unchanged"), HaveLen(3)))
	})

	It("give the same findings, or say what is unseen, when it has not: never a false pass, never a false fail", func() {
		outcomes := map[result.Outcome]int{}
		closures := compare(true, func(seed uint64, got, want result.Case, covered bool) {
			outcomes[got.Outcome]++
			if got.Outcome == result.Inconclusive {
				return
			}
			switch {
			case got.Outcome == result.Fail && want.Outcome == result.Fail:
				// A turn's finding spans its shortest reading, which lost history shortens.
				if got.Unseen == "" && len(got.Findings[0].Segments) > 0 && !sameFindings(got.Findings, want.Findings) {
					Fail(fmt.Sprintf("seed %d: other findings:\n got %+v\nwant %+v", seed, got, want))
				}
			case got.Outcome == result.Fail, want.Outcome == result.Fail && got.Outcome == result.Pass:
				Fail(fmt.Sprintf("seed %d: a false %s:\n got %+v\nwant %+v", seed, got.Outcome, got, want))
			case want.Outcome == result.Fail && covered:
				Fail(fmt.Sprintf("seed %d: a false skip:\n got %+v\nwant %+v", seed, got, want))
			}
		})
		Expect(closures).To(And(HaveKey("inferred"), HaveKey("open")))
		Expect(outcomes[result.Inconclusive]).To(BeNumerically("<", outcomes[result.Pass]/5), "doubt must stay the exception")
		Expect(outcomes[result.Fail]).To(BeNumerically(">", histories))
	})
})
