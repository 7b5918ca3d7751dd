package exceptionlist

import (
	"math"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const (
	totalField = "maxTotal"
	// reboots is how many control-plane nodes reboot in turn, each of which may cause an outage.
	reboots = 3
)

// TotalLimit is the most that the entry excuses in one upgrade, or zero for no limit.
func (e *Entry) TotalLimit() time.Duration {
	if e.MaxTotal != 0 || !AboutOutages(e.Rule) {
		return e.MaxTotal
	}
	return reboots * min(e.MaxDuration, math.MaxInt64/reboots)
}

// TotalFor is the maxTotal to propose beside a maxDuration, for findings that came to this
// total in one upgrade. It is zero if the default will do.
func TotalFor(rule string, maxDuration, total time.Duration) time.Duration {
	if limit := (&Entry{Rule: rule, MaxDuration: maxDuration}).TotalLimit(); limit == 0 || limit >= total {
		return 0
	}
	return Headroom(total)
}

// UsedUpBy reports whether a marked finding fails for being past the entry's total.
func (e *Entry) UsedUpBy(f *result.Finding) bool {
	return !f.Excusable && slices.ContainsFunc(f.NearMisses, func(m result.NearMiss) bool {
		return m.ID == e.ID && m.Field == totalField
	})
}

// MostInOneUpgrade is the highest total that some of a run's findings may come to.
func MostInOneUpgrade(r *result.Result, findings []*result.Finding) time.Duration {
	totals := ledger{}
	for _, f := range findings {
		totals.charge(nil, f, periodsOf(r, f))
	}
	var most time.Duration
	for _, t := range totals {
		most = max(most, t.possible)
	}
	return most
}

// period is a part of a run that has totals of its own: an upgrade, or the time at rest after it.
type period struct {
	upgrade int
	atRest  bool
}

// periodsOf returns the one that a finding counts in, or the two that it may count in.
func periodsOf(r *result.Result, f *result.Finding) []period {
	// One that is under way when an upgrade starts counts in that upgrade.
	upgrade := -1
	for i := range r.Upgrades {
		if !r.Upgrades[i].Started.After(f.To) {
			upgrade = i
		}
	}
	if f.PerhapsOutsideUpgrade {
		return []period{{upgrade, false}, {upgrade, true}}
	}
	return []period{{upgrade, f.OutsideUpgrade}}
}

// ledger adds up the findings that each entry was used for.
type ledger map[account]total

type account struct {
	entry *Entry
	period
}

// total is the lowest and the highest reading of a sum of lengths.
type total struct{ sure, possible time.Duration }

func (t total) plus(f *result.Finding) total {
	shortest, longest := Lengths(f)
	// A bogus timestamp can make a finding as long as a duration gets.
	add := func(a, b time.Duration) time.Duration { return a + min(max(b, 0), math.MaxInt64-a) }
	if f.PerhapsOutsideUpgrade {
		shortest = 0
	}
	return total{add(t.sure, shortest), add(t.possible, longest)}
}

func (l ledger) charge(e *Entry, f *result.Finding, periods []period) {
	for _, p := range periods {
		l[account{e, p}] = l[account{e, p}].plus(f)
	}
}

// misses says how a finding would take an entry past its total.
func (l ledger) misses(e *Entry, f *result.Finding, periods []period) miss {
	limit := e.TotalLimit()
	if limit == 0 {
		return miss{}
	}
	var with total
	for _, p := range periods {
		t := l[account{e, p}].plus(f)
		with = total{max(with.sure, t.sure), max(with.possible, t.possible)}
	}
	if with.possible <= limit {
		return miss{}
	}
	when, allowed := "in one upgrade", text.Duration(limit)
	if f.OutsideUpgrade {
		when = "outside an upgrade"
	}
	if e.MaxTotal == 0 {
		allowed += ", three times its maxDuration"
	}
	if with.sure <= limit {
		return perhaps("the finding brings the total %s to as much as %s, and the entry allows %s "+
			"(a fuller recording would tell)", when, text.Duration(with.possible), allowed)
	}
	return surely("the finding brings the total %s to %s, and the entry allows %s",
		when, text.Duration(with.sure), allowed)
}
