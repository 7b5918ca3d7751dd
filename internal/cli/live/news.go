package live

import (
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// maxToldPerCase keeps a flapping operator from flooding the log.
const maxToldPerCase = 20

// item is one line of news, as printable text.
type item struct {
	tone        result.Outcome
	label, text string
}

// news remembers what has been told.
type news struct {
	upgrades int
	// closed is the end of the last upgrade window that was told of.
	closed time.Time
	// findings holds the state of each finding when it was last told.
	findings map[findingKey]findingState
	// gaps holds the last words on each gap.
	gaps      map[gapKey]string
	obstacles obstacleNews
}

type findingKey struct {
	rule, operator string
	index          int
}

type findingState struct {
	open, excusable bool
}

type gapKey struct {
	kind string
	from int64
}

func (n *news) since(j *judge.Judgement) []item {
	if n.findings == nil {
		n.findings, n.gaps = map[findingKey]findingState{}, map[gapKey]string{}
	}
	var items []item
	for ; n.upgrades < len(j.Upgrades); n.upgrades++ {
		u := &j.Upgrades[n.upgrades]
		items = append(items, item{result.Skip, "upgrade", hop(j, n.upgrades) + " began at " + text.Clock(u.Started)})
	}
	items = append(items, n.ofWindow(j.Timeline)...)
	items = append(items, n.ofGaps(j.Gaps)...)
	if lost, _ := j.Timeline.Sight.Lost(recording.KindOperator); !lost.IsZero() {
		return items // Whether an outage goes on is not known until they are seen again.
	}
	for i := range j.Cases {
		if c := &j.Cases[i]; len(c.Findings) > 0 && !provisional(c) {
			items = append(items, n.ofCase(c)...)
		}
	}
	return append(items, n.obstacles.since(j)...)
}

// ofWindow tells that the window has closed, since a run may go on beyond it.
func (n *news) ofWindow(t *timeline.Timeline) []item {
	u := t.LastUpgrade()
	if u == nil || u.Finished.IsZero() || u.Closes.After(t.To) || u.Closes.Equal(n.closed) {
		return nil
	}
	n.closed = u.Closes
	return []item{{result.Skip, "upgrade", "window closed at " + text.Clock(u.Closes)}}
}

// provisional spots findings that stand only if the run ends now: an operator may
// yet report the rest of its status.
func provisional(c *result.Case) bool { return c.Rule == "status-contract" }

// ofCase tells of a finding when it is new, and again only if it was open and has
// since ended or changed in whether it can be excused.
func (n *news) ofCase(c *result.Case) []item {
	var items []item
	for i := range c.Findings[:min(len(c.Findings), maxToldPerCase)] {
		f := &c.Findings[i]
		key := findingKey{c.Rule, c.Operator, i}
		state := findingState{f.Open, f.Excusable}
		was, told := n.findings[key]
		if told && (!was.open || was == state) {
			continue
		}
		n.findings[key] = state
		it := item{result.Fail, "violation", describe.Case(c) + " " + describe.Finding(f)}
		switch {
		case f.Exception != "":
			it.tone, it.label = result.Excused, "excused"
			it.text += ", by " + text.Line(f.Exception, 200)
		case f.Excusable:
			it.tone, it.label = result.Inconclusive, "excusable"
		case told && !f.Open:
			it.tone, it.label = result.Skip, "ended"
		case c.Outcome == result.Skip:
			it.tone, it.label = result.Skip, "not judged"
		case !c.Blocking:
			it.tone, it.label = result.Skip, "informing"
		}
		if !told && i == maxToldPerCase-1 {
			it.text += "; further findings of this case are left to the summary"
		}
		items = append(items, it)
	}
	return items
}

// ofGaps tells of all the kinds that break or recover together in one line.
func (n *news) ofGaps(gaps []result.Gap) []item {
	var items []item
	var broken, recovered []string
	var cause string
	for _, gap := range gaps {
		key := gapKey{gap.Kind, gap.From.UnixNano()}
		if n.gaps[key] == gap.Closure {
			continue
		}
		n.gaps[key] = gap.Closure
		switch {
		case gap.Closure == string(recording.Open):
			broken, cause = append(broken, gap.Kind), gap.Cause
		case describe.Lossless(gap):
			recovered = append(recovered, gap.Kind)
		default:
			items = append(items, item{result.Inconclusive, "gap", describe.Gap(gap)})
		}
	}
	if len(broken) > 0 {
		retrying := text.Line(strings.Join(broken, ", ")+": "+cause+"; retrying", 500)
		items = append(items, item{result.Inconclusive, "disconnected", retrying})
	}
	if len(recovered) > 0 {
		nothingLost := strings.Join(slices.Compact(recovered), ", ") + ": nothing was lost"
		items = append(items, item{result.Pass, "reconnected", nothingLost})
	}
	return items
}
