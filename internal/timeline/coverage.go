package timeline

import (
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// NothingJudged says why no part of the input is surely in scope. It is empty if some is.
func (t *Timeline) NothingJudged() []sight.Cause {
	words := "no upgrade was seen (--scope all judges a run without one)"
	switch {
	case len(t.Judged.Sure) > 0:
		return nil
	case t.From.IsZero():
		words = "the input holds no event"
	case t.Installed.IsZero() && len(t.Version.History) > 1:
		words = "the installation never completed, so the update on top of it is not judged"
	case t.Installed.IsZero():
		words = "the cluster had not finished installing"
	case !t.Sight.Shows(sight.Changes):
		words = "no upgrade is under way in this snapshot (--scope all judges it anyway)"
	}
	return []sight.Cause{sight.Because(result.CauseNoUpgrade, words)}
}

// Missed lists what the run as a whole did not see of the time that it judges.
func (t *Timeline) Missed() []sight.Cause {
	if !t.Sight.Shows(sight.Changes) {
		return []sight.Cause{sight.Because(result.CauseSnapshot, "a snapshot shows one moment")}
	}
	missed := slices.Clone(t.Sight.Missing)
	add := func(code result.CauseCode, words string) { missed = append(missed, sight.Because(code, words)) }
	if len(t.Operators) == 0 {
		add(result.CauseNotWatched, "no ClusterOperator was seen")
	} else if absent := t.Sight.AbsentOperators(); len(absent) > 0 {
		add(result.CauseNotWatched,
			"the cluster-version operator waited for operators that the input lacks: "+text.List(absent, namesShown))
	}
	if len(t.Operators) == 1 && len(t.Upgrades) > 0 {
		add(result.CauseNotWatched, "only "+t.Operators[0].Name+" was seen, of all the release's operators")
	}
	if len(t.Sight.Versions) == 0 && t.showsSeveralReleases() {
		add(result.CauseNotWatched, "the operators show several releases, and the ClusterVersion was not watched")
	}
	if t.Duration() == 0 {
		add(result.CauseEarlyEnd, "no time passes in the input")
	}
	for _, u := range t.Upgrades {
		if u.Late && !u.Undated {
			add(result.CauseLateStart, "the input starts after the upgrade to "+u.ToVersion+" began at "+text.Clock(u.Opened))
		}
		// Until Completed, the cluster-version operator would have waited for one that was deleted.
		if listed := t.Sight.Listed[recording.KindOperator]; !u.Late && !u.Completed.IsZero() && listed.After(u.Completed) {
			add(result.CauseLateStart, "the operators were first seen after the upgrade to "+u.ToVersion+" completed")
		}
		if short := t.neverReached(u); len(short) > 0 {
			add(result.CauseNotWatched, "the upgrade to "+u.ToVersion+" completed, yet these were never seen to reach it: "+
				text.List(short, namesShown))
		}
	}
	missed = append(missed, t.CutOff()...)
	for _, kind := range []recording.Kind{
		recording.KindOperator, recording.KindClusterVersion, recording.KindNode, recording.KindPool,
	} {
		for _, blind := range t.Sight.Blind(kind) {
			if t.mayMatter(kind, blind.Span) {
				missed = append(missed, blind)
			}
		}
	}
	return missed
}

const namesShown = 5

// UnseenTurns says why there may have been a further upgrade, or a turn, of which nothing is known.
func (t *Timeline) UnseenTurns() []sight.Cause {
	var causes []sight.Cause
	for _, kind := range []recording.Kind{recording.KindClusterVersion, recording.KindOperator} {
		for _, blind := range t.Sight.Blind(kind) {
			if !blind.To.Before(t.To) && t.mayMatter(kind, blind.Span) {
				causes = append(causes, blind)
			}
		}
	}
	for _, unknown := range t.unknownUpgrade.Why {
		if unknown.From.Before(t.From) {
			causes = append(causes, unknown)
		}
	}
	return causes
}

// mayMatter reports whether a stretch in which a kind was not seen may hide something
// that is judged. Without the ClusterVersion, a whole upgrade can go unseen.
func (t *Timeline) mayMatter(kind recording.Kind, blind Span) bool {
	return t.Judged.Sure.Overlaps(blind) ||
		slices.ContainsFunc(t.Upgrades, func(u *Upgrade) bool { return u.Windows.Overlaps(blind) }) ||
		kind == recording.KindOperator && t.Judged.Possible.Overlaps(blind) ||
		kind == recording.KindClusterVersion && t.Sight.MovedOnAfter(blind.From)
}

// CutOff says why an upgrade's window may go on outside the input, further than any
// timestamp tells. Nothing that the window's time decides can pass then.
func (t *Timeline) CutOff() []sight.Cause {
	var causes []sight.Cause
	add := func(code result.CauseCode, words string) { causes = append(causes, sight.Because(code, words)) }
	if end := t.Sight.End; end != nil && end.CutShort {
		add(result.CauseCutShort, "the rehearsal was cut short: "+text.Line(end.Reason, 500))
		return causes
	}
	poolsLost, _ := t.Sight.Lost(recording.KindPool)
	for _, u := range t.Upgrades {
		if u.Undated {
			add(result.CauseLateStart, "the input does not show the beginning of the upgrade to "+u.ToVersion)
		}
		switch {
		case u.Superseded || !t.Sight.Shows(sight.Changes):
		case u.Completed.IsZero():
			add(result.CauseEarlyEnd, "the input ends before the upgrade to "+u.ToVersion+" completed")
		case u.Finished.IsZero():
			add(result.CauseEarlyEnd, "the input ends before every pool was updated to "+u.ToVersion)
		case !poolsLost.IsZero() && u.Finished.After(poolsLost):
			add(result.CauseEarlyEnd, "the input ends before every pool was seen to be updated to "+u.ToVersion)
		case u.WorkersUnfollowed && !t.Cluster.Hosted():
			add(result.CauseNotWatched, "neither pools nor nodes show the workers being updated to "+u.ToVersion)
		}
	}
	return causes
}

// neverReached names the operators that are short of a Completed release, and so were
// not seen. A release may drop an operator, but then the stages after it go on without
// it, and most of the others are updated.
func (t *Timeline) neverReached(u *Upgrade) []string {
	var short, dropped []string
	updated := 0
	for _, o := range t.Operators {
		switch turn := o.TurnIn(u); {
		case turn == nil || turn.leftover:
		case turn.reported:
			updated++
		case turn.State == result.TurnLeftBehind && turn.overtaken:
			dropped = append(dropped, o.Name)
		case turn.State == result.TurnLeftBehind || turn.awaitedInVain:
			short = append(short, o.Name)
		}
	}
	if len(dropped) >= updated {
		return append(short, dropped...)
	}
	return short
}
