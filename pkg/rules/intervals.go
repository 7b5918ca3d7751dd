package rules

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Interval is an unbroken stretch in which a condition had one of some statuses,
// however often its reason changed.
type Interval struct {
	Span
	// Reasons holds the "::" parts of every reason that it had, and Message its first message.
	Reasons []string
	Message string
	// Open is set if it had not ended when the input did.
	Open bool

	pass      *Pass
	condition string
	interval  timeline.Interval
	// onset is set if it counts for when it began, and not for what it overlaps.
	onset bool
}

// Intervals returns the stretches in which a condition of the operator, such as
// "Upgradeable", had one of the statuses "True", "False" or "Unknown". They are those
// that touch what is judged, less the time before a new operator was first Available.
func (p *Pass) Intervals(condition string, statuses ...string) []Interval {
	return p.intervalsOf(p.timeline.Track(p.operator, p.condition(condition, statuses)))
}

func (p *Pass) intervalsOf(track *timeline.Track) []Interval {
	starting := p.timeline.StartingUp(p.operator)
	window := p.timeline.Judged.Minus(starting)
	p.doubt(p.timeline.NothingJudged()...)
	p.doubtWithin(window, track.Unseen.Why)
	var intervals []Interval
	for _, interval := range track.Intervals {
		unplaced := func() sight.Cause { return unplacedIn(window, interval.Span, track, &interval) }
		if p.surely(interval.When().Meets(window), unplaced) {
			intervals = append(intervals, p.interval(track, interval.After(starting.Possible)))
		}
	}
	p.doubtInferred(track, intervals)
	p.needsWholeUpgrades()
	return intervals
}

// Onsets returns the stretches in which a condition had one of the statuses, and that
// began within a set.
func (p *Pass) Onsets(within Set, condition string, statuses ...string) []Interval {
	return p.onsetsOf(p.timeline.Track(p.operator, p.condition(condition, statuses)), within.set)
}

func (p *Pass) onsetsOf(track *timeline.Track, window sight.Set) []Interval {
	// A missed change is no sign against the operator: its own rollout makes some too.
	p.doubtWithin(sight.Set{Possible: window.Possible}, track.Unseen.Why)
	var onsets []Interval
	for _, interval := range track.Intervals {
		began := p.timeline.Sight.Moment(interval.From)
		unplaced := func() sight.Cause { return unplacedIn(window, began.Span(), track, &interval) }
		if interval.Initial || !p.surely(window.Holds(began), unplaced) {
			continue
		}
		// While its cause lasts, it has had no chance to clear.
		interval.Open = interval.Open && !window.Possible.Overlaps(sight.At(p.timeline.To))
		onset := p.interval(track, interval)
		onset.onset = true
		onsets = append(onsets, onset)
	}
	p.doubtInferred(track, onsets)
	p.needsWholeUpgrades()
	return onsets
}

// unplacedIn says why an interval may or may not count.
func unplacedIn(window sight.Set, at sight.Span, track *timeline.Track, interval *timeline.Interval) sight.Cause {
	cause, explained := window.Explain(at)
	if !explained {
		cause = sight.Because(result.CauseGap, "too little was seen to tell what the cluster was doing")
	}
	cause.Words = fmt.Sprintf("it had %s=%s at %s, when %s",
		track.Type, interval.Segments[0].Status, text.Clock(interval.From), cause.Words)
	return cause
}

func (p *Pass) condition(condition string, statuses []string) sight.Condition {
	c := sight.Condition{Type: condition}
	for _, status := range statuses {
		c.Statuses = append(c.Statuses, recording.Status(status))
	}
	unknown := func(status string) bool { return !slices.Contains(knownStatuses, status) }
	if len(statuses) == 0 || slices.ContainsFunc(statuses, unknown) {
		panic(`a condition needs statuses, each of them "True", "False" or "Unknown"`)
	}
	// A slip would match nothing, and pass.
	if meant := misspelt(condition); meant != "" {
		panic(fmt.Sprintf("no operator reports a condition %q: did you mean %q?", condition, meant))
	}
	p.refuseNearMiss("condition", condition, p.conditionTypes())
	return c
}

// doubtInferred notes that an interval which reaches into lost history may have had
// reasons that nobody saw. It can fail its case, but an exception can't clear it.
func (p *Pass) doubtInferred(track *timeline.Track, intervals []Interval) {
	var inferred []sight.Span
	for i := range intervals {
		if interval := &intervals[i].interval; interval.Inferred {
			inferred = append(inferred, interval.Span)
		}
	}
	p.doubtWithin(sight.Surely(inferred...), track.Unseen.Why)
}

func (p *Pass) interval(track *timeline.Track, interval timeline.Interval) Interval {
	f := intervalFinding(track.Type, &interval)
	return Interval{
		Span: Span(interval.Span), Reasons: f.Reasons, Message: f.Message, Open: interval.Open,
		pass: p, condition: track.Type, interval: interval,
	}
}

// Finding returns the interval as a finding, with what else happened at the time.
func (i Interval) Finding() result.Finding {
	f := intervalFinding(i.condition, &i.interval)
	if !i.onset {
		f.PreExisting, f.Evidence = i.pass.timeline.BeganUnjudged(&i.interval), i.pass.evidence(i.interval.Span)
	}
	return f
}

// LongerThan reports whether the interval surely lasted longer than limit. If it
// is too soon to tell, the case is inconclusive.
func (i Interval) LongerThan(limit time.Duration) bool {
	when, code, words := i.interval.When(), result.CauseGap, "up to %s, partly unseen"
	if i.interval.Open {
		when, code, words = when.Onward(), result.CauseEarlyEnd, "%s when the input ended"
	}
	return i.pass.surely(when.LongerThan(limit), func() sight.Cause {
		return sight.Because(code, fmt.Sprintf("it had %s=%s for "+words+", and is allowed %s",
			i.condition, i.interval.Segments[0].Status, text.Duration(i.interval.Duration()), text.Duration(limit)))
	})
}

// intervalFinding is one interval of a condition.
func intervalFinding(condition string, interval *timeline.Interval) result.Finding {
	f := result.Finding{From: interval.From, To: interval.To, Open: interval.Open, Inferred: interval.Inferred}
	f.Condition = condition + "=" + string(interval.Segments[0].Status)
	if interval.Shortest() < interval.Duration() {
		f.Elapsed = bracketed(interval.Shortest(), interval.Duration())
	}
	addSegments(&f, interval.Segments)
	return f
}

// bracketed rounds outwards, so that the length stays within the bracket.
func bracketed(shortest, longest time.Duration) *result.Elapsed {
	return &result.Elapsed{MinSeconds: int64(shortest.Seconds()), MaxSeconds: int64(math.Ceil(longest.Seconds()))}
}

// addSegments is given all of a finding's segments at once.
func addSegments(f *result.Finding, segments []timeline.Segment) {
	seen := map[string]bool{}
	for _, segment := range segments {
		f.Message, f.Segments = cmp.Or(f.Message, segment.Message), append(f.Segments, result.Segment{
			From: segment.From, Status: string(segment.Status), Reason: segment.Reason, Message: segment.Message,
		})
		for part := range strings.SplitSeq(segment.Reason, "::") {
			if !seen[part] {
				f.Reasons, seen[part] = append(f.Reasons, part), true
			}
		}
	}
}
