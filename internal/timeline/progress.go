package timeline

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
)

// progress is what one operator's own revisions show of one upgrade.
type progress struct {
	// evidence is the first sign that its turn had come, and sign says what that was.
	evidence time.Time
	sign     string
	// hearsay is set if that sign came by another watch, and so may have overtaken its cause.
	hearsay bool
	// done is when it reached the target for good, and cleared when it no longer held
	// up later stages. Their Latest is zero if that never happened.
	done, cleared sight.Moment
	// versioned is when its own version became the target, or zero.
	versioned time.Time
	// reported is set if it was seen to be done, which else follows from Completed.
	reported bool
	// tookBack is when it returned to an old release after it had reported the target, or zero.
	tookBack time.Time
	// perhapsDone is when it may have been done for good, for all that was seen.
	perhapsDone time.Time
	// deleted is set if it went before it had cleared, and did not come back.
	deleted time.Time
	// invisible is set if its versions cannot show this upgrade.
	invisible bool
}

func (p *progress) notice(at time.Time, sign string) {
	if p.evidence.IsZero() || at.Before(p.evidence) {
		p.evidence, p.sign, p.hearsay = at, sign, false
	}
}

func (p *progress) isDone() bool { return !p.done.Latest.IsZero() }

// progressOf returns nil if the operator did not exist during the upgrade.
func (t *Timeline) progressOf(o *Operator, u *Upgrade, said mention) *progress {
	p := &progress{invisible: u.SameVersion() || u.ToVersion == ""}
	h, existed := o.History, o.History.At(u.Opened) != nil
	// doubted is the last time at which the CVO may have been waiting for it, and lag how stale its word may be.
	doubted, lag := said.last, maxStatusLag
	first := max(h.Index(u.Opened), 0)
	if first+1 < len(h) && h[first+1].Inferred && h[first+1].NotBefore.Before(u.Opened) {
		first++ // Its state when the upgrade opened was not seen.
	}
	for i := first; i < len(h) && t.bearsOn(u, &h[i], p); i++ {
		r := &h[i]
		when := sight.Moment{Earliest: sight.Later(r.NotBefore, u.Opened), Latest: sight.Later(r.At, u.Opened)}
		if r.State == nil {
			if p.cleared.Latest.IsZero() {
				p.deleted = when.Latest
			}
			continue
		}
		existed, p.deleted = true, time.Time{}
		if !p.reported && (r.Initial || r.Inferred) && r.State.Created.After(when.Earliest) {
			p.perhapsDone = cmp.Or(p.perhapsDone, when.Earliest) // An earlier object of its name may have been.
		}
		if p.reported && (t.Sight.BlindAt(recording.KindClusterVersion, r.At) || len(t.Sight.Missing) > 0) {
			p.perhapsDone = cmp.Or(p.perhapsDone, p.done.Earliest) // What follows may be for another target.
		}
		if p.reported && r.Inferred {
			doubted, lag = sight.Later(doubted, p.done.Latest), 0
		}
		if p.reported && t.takesBack(o, u, i) {
			p.reported, p.tookBack, p.done, p.cleared.Latest = false, r.At, sight.Moment{}, time.Time{}
		}
		// A log shows that an operand was lagging only when it catches up.
		if !p.reported || !t.Sight.Shows(sight.WholeStatus) && !t.showsImageAlone(o, u) && t.signOfTurn(o, u, i) != "" {
			t.follow(o, u, i, when, p)
		}
		if p.reported && p.cleared.Latest.IsZero() && mayBeHealthy(r, u) {
			// The later stages may have gone on when it first reported, unless it was still awaited.
			if p.cleared.Earliest.IsZero() || t.wentOnFrom(o, said.last).After(p.tookBack) {
				p.cleared.Earliest = when.Earliest
			}
			p.cleared.Latest = when.Latest
		}
	}
	if !existed {
		return nil
	}
	// A report may have been taken back and made again unseen, for as long as the CVO was waiting.
	waited := Span{From: p.done.Latest.Add(lag), To: t.wentOnFrom(o, doubted)}
	unseen := t.Sight.Unseen(recording.KindOperator).Possible.Overlapping(waited)
	if p.reported && waited.Duration() > 0 && len(unseen) > 0 {
		p.done.Latest = sight.Earlier(waited.To, unseen[len(unseen)-1].To)
		p.cleared.Latest = sight.Later(p.cleared.Latest, p.done.Latest)
	}
	if !p.deleted.IsZero() { // It need not have been waited for.
		p.cleared = sight.Moment{Earliest: u.Opened, Latest: p.deleted}
	}
	return p
}

// bearsOn reports whether a revision may belong to the upgrade. One that was seen after
// its window may have happened in time.
func (t *Timeline) bearsOn(u *Upgrade, r *sight.Revision[recording.Operator], p *progress) bool {
	end := u.Windows[0].To
	if !p.tookBack.IsZero() {
		end = u.End
	}
	return r.Initial || !r.At.After(end) || r.NotBefore.Before(end) && !u.Superseded
}

// mayBeHealthy allows, across lost history, for a healthy moment that nobody saw.
func mayBeHealthy(r *sight.Revision[recording.Operator], u *Upgrade) bool {
	unwell := sight.Unavailable.Has(r.State.Available.Status) || sight.Degraded.Has(r.State.Degraded.Status)
	return !unwell || r.Inferred || r.Initial && r.At.After(u.Opened)
}

// takesBack reports whether revision i returns to an old release, before any new target called for that.
func (t *Timeline) takesBack(o *Operator, u *Upgrade, i int) bool {
	r, before := &o.History[i], o.History.Before(i)
	if before == nil || before.UID != r.State.UID || slices.Equal(before.Versions, r.State.Versions) {
		return false
	}
	old := u.Lags(r.State) || t.showsImageAlone(o, u) && !o.hasNewImage(u, r.State)
	return old && (!u.followed || r.At.Before(u.End))
}

// follow takes in revision i of an operator that is not yet done.
func (t *Timeline) follow(o *Operator, u *Upgrade, i int, when sight.Moment, p *progress) {
	r := &o.History[i]
	p.invisible = p.invisible && (u.ToVersion == "" || r.State.Version(sight.ImageVersion) == "")
	if p.versioned.IsZero() && !u.returns() && r.State.Version(sight.OwnVersion) == u.ToVersion {
		p.versioned = when.Earliest
	}
	if sign := t.signOfTurn(o, u, i); sign != "" {
		p.notice(when.Latest, sign)
	}
	// machine-config reports no version until it is done, but names the target only once
	// it has been given it. Others go Progressing long before their turn.
	c := r.State.Progressing
	atWork := o.Name == sight.MachineConfig && c.Status == recording.True
	if atWork && !u.returns() && slices.Contains(versionWord.FindAllString(c.Message, -1), u.ToVersion) {
		since := when.Latest
		if r.Initial && !c.Since.Before(u.Opened) && !u.retargets() { // Or else it began for another target.
			since = r.Date(c.Since)
		}
		p.notice(since, "it said it was progressing towards the target")
	}
	if t.isDone(o, u, r.State) {
		p.done, p.reported = when, true
	}
}

// signOfTurn says how revision i shows that the operator has the new release.
func (t *Timeline) signOfTurn(o *Operator, u *Upgrade, i int) string {
	r, before := &o.History[i], o.History.Before(i)
	inherited := r.Initial || r.At.Before(u.Opened)
	if inherited && u.returns() {
		return ""
	}
	if i == 0 && !inherited {
		return "it was created"
	}
	if t.showsImageAlone(o, u) {
		if o.hasNewImage(u, r.State) {
			return "its image changed"
		}
		return ""
	}
	for _, v := range r.State.Versions {
		if sight.IsRelease(v.Version, u.ToVersion) && (inherited || before == nil || before.Version(v.Name) != v.Version) {
			return "its " + v.Name + " version was the target"
		}
	}
	return ""
}

// showsImageAlone reports whether the upgrade changes the operator's image and not its
// version. A log does not say what the version was, only that it never changed.
func (t *Timeline) showsImageAlone(o *Operator, u *Upgrade) bool {
	imageAlone := o.Last != nil && o.OwnVersion() == "" && o.Last.Version(sight.ImageVersion) != ""
	return u.SameVersion() || imageAlone && !t.Sight.Shows(sight.WholeStatus)
}

// hasNewImage reports whether the operator's own image is no longer the one that it
// had when the upgrade opened. That image is its component's, never the release's.
func (o *Operator) hasNewImage(u *Upgrade, state *recording.Operator) bool {
	old, image := o.History.At(u.Opened), state.Version(sight.ImageVersion)
	return old != nil && image != "" && image != old.Version(sight.ImageVersion)
}

func (t *Timeline) isDone(o *Operator, u *Upgrade, state *recording.Operator) bool {
	if t.showsImageAlone(o, u) {
		return o.hasNewImage(u, state)
	}
	isNew := len(o.Births) > 0 && o.Births[0].New != sight.No && !o.Births[0].From.Before(u.Opened)
	if !t.Sight.Shows(sight.WholeStatus) && isNew && len(state.Versions) == 0 {
		// A log has changes of versions, but not a new operator's first ones.
		return state.Available.Status == recording.True
	}
	return u.Reached(state)
}

// boundByCompletion uses that Completed means that the operators finished, where
// the operator itself was not seen to.
func (t *Timeline) boundByCompletion(o *Operator, u *Upgrade, p *progress) {
	if !p.isDone() {
		seen := t.unchangedUntil(o, u.Completed)
		if !seen.Before(u.Completed) {
			if p.evidence.IsZero() {
				return
			}
			// It never showed the whole target, so the most that was surely waited for is
			// its own version.
			seen = sight.Earlier(seen, cmp.Or(p.versioned, p.evidence))
		}
		p.done = sight.Moment{Earliest: sight.Later(seen, u.Opened), Latest: u.Completed}
	}
	if p.cleared.Latest.IsZero() {
		p.cleared = sight.Moment{Earliest: p.done.Earliest, Latest: sight.Later(p.done.Latest, u.Completed)}
	}
	if p.done.Earliest.Before(u.Completed) && u.Completed.Before(p.done.Latest) {
		p.done.Latest, p.cleared.Latest = u.Completed, sight.Later(p.cleared.Earliest, u.Completed)
	}
}

// unchangedUntil returns the last moment up to limit at which the operator is known to
// have been in its state of that time, or zero.
func (t *Timeline) unchangedUntil(o *Operator, limit time.Time) time.Time {
	return sight.UnchangedUntil(t.Sight, recording.KindOperator, o.History, limit)
}

// isLeftover reports whether the operator had left the release before this upgrade
// could touch it: it is at a release that was not the running one, or it is still
// at its old one though a later upgrade completed.
func (t *Timeline) isLeftover(o *Operator, u *Upgrade, p *progress) bool {
	state := o.History.At(u.Opened)
	if !p.evidence.IsZero() || state == nil || u.FromVersion == "" || u.ToVersion == "" {
		return false
	}
	version := state.Version(sight.OwnVersion)
	if version == "" || version == u.ToVersion || version != o.OwnVersion() {
		return false
	}
	if !u.Replaces(version) {
		// A late list can show it at a later hop's target.
		isLaterTarget := func(hop *Upgrade) bool { return hop.Opened.After(u.Opened) && hop.ToVersion == version }
		return !slices.ContainsFunc(t.Upgrades, isLaterTarget)
	}
	last := t.LastUpgrade()
	return last != u && !last.Completed.IsZero() && last.ToVersion != version && t.unchangedUntil(o, t.To).Equal(t.To)
}

var versionWord = regexp.MustCompile(`\d+\.\d+\.\d+(?:[-+.]?[0-9A-Za-z])*`)
