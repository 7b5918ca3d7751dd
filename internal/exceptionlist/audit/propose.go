package audit

import (
	"fmt"

	"github.com/upgrade-conformance/upgrade-monitor/internal/exceptionlist"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/internal/yamlfile"
)

const (
	// silentRuns is how many runs without a violation give 95% confidence that it shows in under 1 run of 10.
	silentRuns = 29
	// timedRuns is how many matches it takes for the next to have only 1 chance in 20 of being the longest yet.
	timedRuns = 19
	// slack is how many times the longest outage a maxDuration may be, unremarked.
	slack = 4
)

// proposals include those that are short of runs.
func (t *tally) proposals() []Proposal {
	if t.inScope == 0 {
		return nil
	}
	if t.outlasted > 0 {
		rate := trend.RateOf(t.outlasted, t.inScope)
		return []Proposal{{Action: Review, Detail: fmt.Sprintf(
			"in %d of %s in scope a finding was too long, past the total, pre-existing or never cleared; "+
				"with 95%% confidence that is %s to %s of runs",
			t.outlasted, text.Count(t.inScope, "run"), trend.Percent(rate.Low), trend.Percent(rate.High))}}
	}
	if t.matched == 0 {
		return []Proposal{t.fromSilence(Remove, "it matched nothing in "+text.Count(t.inScope, "run")+" in scope")}
	}
	var proposals []Proposal
	evidence := fmt.Sprintf("in %s in scope, of which it matched %d", text.Count(t.inScope, "run"), t.matched)
	if unseen := t.unseenReasons(); len(unseen) > 0 {
		proposals = append(proposals, t.fromSilence(Tighten,
			"drop from reasons "+text.List(unseen, 20)+": not seen "+evidence))
	}
	allowed, enough := t.entry.MaxDuration, exceptionlist.Headroom(t.longest)
	if !t.unfinished && allowed/slack > t.longest && allowed > enough {
		change := fmt.Sprintf("lower maxDuration from %s to %s", text.Duration(allowed), text.Duration(enough))
		// The default total would shrink with it.
		if total := exceptionlist.TotalFor(t.entry.Rule, enough, t.total); total > 0 && t.entry.MaxTotal == 0 {
			change += ", with maxTotal " + text.Duration(total)
		}
		proposals = append(proposals, Proposal{
			Action: Tighten, RunsShort: max(0, timedRuns-t.matched),
			Detail: fmt.Sprintf("%s: the longest was %s %s; "+
				"the next match has a %s chance of being longer",
				change, text.Duration(t.longest), evidence,
				trend.Percent(1/float64(t.matched+1))),
		})
	}
	return proposals
}

// fromSilence is a proposal that rests on something's not being seen.
func (t *tally) fromSilence(action Action, detail string) Proposal {
	if t.whole > 0 {
		detail += "; with 95% confidence it shows in at most " + trend.Percent(trend.RateIfNeverSeen(t.whole)) +
			" of runs"
	}
	return Proposal{action, detail, max(0, silentRuns-t.whole)}
}

func (t *tally) unseenReasons() []string {
	var unseen []string
	for _, reason := range t.entry.Reasons {
		if !t.seen[reason] {
			unseen = append(unseen, yamlfile.Quote(string(reason)))
		}
	}
	return unseen
}
