package trend

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// stretchOf sums up what every release says alike of a run: its times, and when each outage began.
func stretchOf(r *result.Result) [sha256.Size]byte {
	facts := []string{fmt.Sprintln(r.From.UnixNano(), r.To.UnixNano(), r.Cluster.Platform, r.Cluster.Topology)}
	if len(r.Upgrades) > 0 {
		facts = append(facts, r.Upgrades[0].ToVersion)
	}
	for i := range r.Cases {
		c := &r.Cases[i]
		if !isOutage(c) {
			continue
		}
		for k := range c.Findings {
			facts = append(facts, fmt.Sprintln(c.Rule, c.Operator, c.Findings[k].From.Unix()))
		}
	}
	slices.Sort(facts)
	return sha256.Sum256([]byte(strings.Join(facts, "")))
}

// mark is a moment that every account of a run shows.
type mark struct {
	what string
	at   time.Time
}

// markLeeway is how far apart a log and a recording may date one mark.
const markLeeway = 5 * time.Second

// marksOf has the two ends of each upgrade, and the start of each outage.
func marksOf(r *result.Result) []mark {
	var marks []mark
	for _, u := range r.Upgrades {
		marks = append(marks, mark{"started", u.Started})
		if !u.Completed.IsZero() {
			marks = append(marks, mark{"completed", u.Completed})
		}
	}
	for i := range r.Cases {
		if c := &r.Cases[i]; isOutage(c) {
			for k := range c.Findings {
				marks = append(marks, mark{name(c.Operator + " " + c.Rule), c.Findings[k].From})
			}
		}
	}
	return marks
}

func isOutage(c *result.Case) bool { return c.Rule == "available" || c.Rule == "degraded" }

// showsAll reports whether a recording has every mark of a log, which so adds nothing to it.
// One mark is too few, since a night's upgrades may all start together.
func showsAll(recorded, logged []mark) bool {
	return len(logged) > 1 && !slices.ContainsFunc(logged, func(m mark) bool {
		return !slices.ContainsFunc(recorded, func(other mark) bool {
			return other.what == m.what && other.at.Sub(m.at).Abs() <= markLeeway
		})
	})
}

// skipDuplicates keeps one reading of each run: outside the baseline if it can, and
// then the raw input, which today's flags have judged, and then a result of all operators.
func skipDuplicates[T any](readings []reading[T]) {
	var ranked []*reading[T]
	for i := range readings {
		if readings[i].skipped == nil && !readings[i].blank {
			ranked = append(ranked, &readings[i])
		}
	}
	slices.SortStableFunc(ranked, func(a, b *reading[T]) int {
		return cmp.Or(falseFirst(a.Baseline, b.Baseline), falseFirst(a.saved, b.saved),
			falseFirst(a.narrowed, b.narrowed))
	})
	// Where only one of two has an id, their times and outages tell.
	type unmatched struct {
		stretch   [sha256.Size]byte
		anonymous bool
	}
	byID, byStretch := map[string]*reading[T]{}, map[unmatched]*reading[T]{}
	for _, one := range ranked {
		first := cmp.Or(byID[one.ID], byStretch[unmatched{one.stretch, !one.anonymous}])
		if first != nil {
			one.giveWayTo(first)
			continue
		}
		byID[one.ID], byStretch[unmatched{one.stretch, one.anonymous}] = one, one
	}
	skipLogsOfRecordings(ranked)
}

// skipLogsOfRecordings goes by marks, since a log and a recording of one run have different ids.
// A recording stands for one log at most, and never for one outside the baseline if it is within.
func skipLogsOfRecordings[T any](ranked []*reading[T]) {
	recordings := slices.DeleteFunc(slices.Clone(ranked), func(r *reading[T]) bool {
		return r.skipped != nil || r.fromLog || r.narrowed
	})
	for _, log := range ranked {
		if !log.fromLog || log.skipped != nil {
			continue
		}
		i := slices.IndexFunc(recordings, func(r *reading[T]) bool {
			return (log.Baseline || !r.Baseline) && showsAll(r.marks, log.marks)
		})
		if i >= 0 {
			log.giveWayTo(recordings[i])
			recordings = slices.Delete(recordings, i, i+1)
		}
	}
}

func (r *reading[T]) giveWayTo(kept *reading[T]) {
	r.skipped = &Skipped{Input: r.Input, Kind: Duplicate, Why: "a duplicate of " + kept.Input, Baseline: r.Baseline}
	r.dropped = r.Baseline != kept.Baseline
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
