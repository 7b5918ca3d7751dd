package timeline

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// imageVersion is the entry in which an operator shows a change of image alone.
const imageVersion = "operator-image"

// progress is what one operator's own revisions show of one upgrade.
type progress struct {
	// evidence is the first sign that its turn had come, and sign what that was.
	evidence time.Time
	sign     string
	// done brackets when it was first Done, and cleared when it first no longer
	// held up later stages. They are zero if that never happened.
	done, cleared Span
	// versioned is when its own version became the target, or zero.
	versioned time.Time
	// reported is set if it was seen to be Done, which else follows from Completed.
	reported bool
	// unfinished is set if it was awaited and in sight, and still short of the target at Completed.
	unfinished bool
	// deleted is set if it was gone at the end.
	deleted time.Time
	// invisible is set if its versions cannot show this upgrade.
	invisible bool
}

func (p *progress) notice(at time.Time, sign string) {
	if p.evidence.IsZero() || at.Before(p.evidence) {
		p.evidence, p.sign = at, sign
	}
}

// progressOf returns false if the operator did not exist during the upgrade.
func (t *Timeline) progressOf(o *Operator, u *Upgrade, during Span) (p progress, existed bool) {
	p.invisible = u.sameVersion() || u.ToVersion == ""
	first, end := o.history.during(during)
	if end < len(o.history) && o.history[end].notBefore.Before(during.To) && !u.Superseded {
		end++ // It was seen later, but may have happened in time.
	}
	if first+1 < end && o.history[first+1].inferred && o.history[first+1].notBefore.Before(u.Opened) {
		first++ // Its state when the upgrade opened was not seen.
	}
	for i := first; i < end; i++ {
		r := &o.history[i]
		when := Span{later(r.notBefore, u.Opened), later(r.at, u.Opened)}
		if r.state == nil {
			p.deleted = when.To
			continue
		}
		existed, p.deleted = true, time.Time{}
		p.invisible = p.invisible && (u.ToVersion == "" || r.state.Version(imageVersion) == "")
		if p.versioned.IsZero() && !u.returns() && r.state.Version(ownVersion) == u.ToVersion {
			p.versioned = when.From
		}
		if p.done.To.IsZero() {
			if sign := t.signOfTurn(o, u, i); sign != "" {
				p.notice(when.To, sign)
			}
			if since := t.workingSince(o, u, r.state); !since.IsZero() {
				p.notice(since, towardsTarget)
			}
			if t.isDone(o, u, r.state) {
				p.done, p.reported = when, true
			}
		}
		// Across lost history, it may have been healthy for a moment that nobody saw.
		healthy := !available.active(r.state.Available.Status) && !degraded.active(r.state.Degraded.Status)
		if !p.done.To.IsZero() && (healthy || r.inferred || (r.initial && r.at.After(u.Opened))) {
			p.cleared = when
			return p, true
		}
	}
	if !p.deleted.IsZero() {
		p.cleared = Span{u.Opened, p.deleted} // It need not have been waited for.
	}
	return p, existed
}

// signOfTurn says how revision i shows that the operator has the new release.
func (t *Timeline) signOfTurn(o *Operator, u *Upgrade, i int) string {
	r, before := &o.history[i], o.history.before(i)
	inherited := r.initial || r.at.Before(u.Opened)
	if inherited && u.returns() {
		return ""
	}
	if i == 0 && !inherited {
		return "it was created"
	}
	if t.showsImageAlone(o, u) {
		if o.hasNewImage(u, r.state) {
			return "its image changed"
		}
		return ""
	}
	for _, v := range r.state.Versions {
		if isRelease(v.Version, u.ToVersion) && (inherited || before == nil || before.Version(v.Name) != v.Version) {
			return "its " + v.Name + " version was the target"
		}
	}
	// A log lacks the CVO's messages.
	if t.Fidelity == recording.Changes && o.worksTowards(u, r.state) {
		return towardsTarget
	}
	return ""
}

const towardsTarget = "it said it was progressing towards the target"

// worksTowards reports whether this is machine-config at work on the upgrade. It reports
// no version until it is done, but it names the target only once it has been given it.
func (o *Operator) worksTowards(u *Upgrade, state *recording.Operator) bool {
	c := state.Progressing
	return o.Name == MachineConfig && c.Status == recording.True && !u.returns() && namesVersion(c.Message, u.ToVersion)
}

// workingSince dates the turn in a snapshot, or returns zero. Only machine-config's
// Progressing will do, since others set theirs long before their turn. One that is
// older than the upgrade began for another target.
func (t *Timeline) workingSince(o *Operator, u *Upgrade, state *recording.Operator) time.Time {
	since := state.Progressing.Since
	if t.Fidelity != recording.Snapshot || !o.worksTowards(u, state) || !(Span{u.Opened, t.To}).Contains(since) {
		return time.Time{}
	}
	return since
}

// showsImageAlone reports whether the upgrade changes the operator's image and not its
// version. A log does not say what the version was, only that it never changed.
func (t *Timeline) showsImageAlone(o *Operator, u *Upgrade) bool {
	if t.Fidelity == recording.Changes && o.Last != nil && o.OwnVersion() == "" && o.Last.Version(imageVersion) != "" {
		return true
	}
	return u.sameVersion()
}

// hasNewImage reports whether the operator's own image is no longer the one that it
// had when the upgrade opened. That image is its component's, never the release's.
func (o *Operator) hasNewImage(u *Upgrade, state *recording.Operator) bool {
	old, image := o.history.at(u.Opened), state.Version(imageVersion)
	return old != nil && image != "" && image != old.Version(imageVersion)
}

// boundByCompletion uses that Completed means that the operators finished, where
// the operator itself was not seen to.
func (t *Timeline) boundByCompletion(o *Operator, u *Upgrade, p *progress) {
	if u.Completed.IsZero() || !p.deleted.IsZero() || p.invisible || t.hidesVersions(o, u) {
		return
	}
	if p.done.To.IsZero() {
		seen := t.lastSeenUnchanged(o, u.Completed)
		if p.evidence.IsZero() && !seen.Before(u.Completed) {
			return
		}
		// It never showed the whole target, so the most that was surely waited for is
		// its own version.
		from := later(earlier(seen, cmp.Or(p.versioned, p.evidence, seen)), u.Opened)
		if seen.Before(u.Completed) {
			from = later(seen, u.Opened)
		}
		// A new operator may report only after Completed, and then nothing of it is missing.
		startedLate := o.history.at(u.Opened) == nil && o.OwnVersion() == u.ToVersion
		p.unfinished = !seen.Before(u.Completed) && p.versioned.IsZero() && !u.sameVersion() && !startedLate
		p.done = Span{earlier(from, u.Completed), u.Completed}
	}
	if p.cleared.To.IsZero() {
		p.cleared = Span{p.done.From, later(p.done.To, u.Completed)}
	}
	if p.done.From.Before(u.Completed) && u.Completed.Before(p.done.To) {
		p.done.To, p.cleared.To = u.Completed, later(p.cleared.From, u.Completed)
	}
}

// isLeftover reports whether the operator had left the release before this upgrade
// could touch it: it is at a release that was not the running one, or it is still
// at its old one though a later upgrade completed.
func (t *Timeline) isLeftover(o *Operator, u *Upgrade, p *progress) bool {
	state := o.history.at(u.Opened)
	if !p.evidence.IsZero() || state == nil || u.FromVersion == "" || u.ToVersion == "" {
		return false
	}
	version := state.Version(ownVersion)
	if version == "" || version == u.ToVersion || version != o.OwnVersion() {
		return false
	}
	if !slices.ContainsFunc(u.hop.replaced, func(e recording.HistoryEntry) bool { return e.Version == version }) {
		// A late list can show it at a later hop's target.
		isLaterTarget := func(hop *Upgrade) bool { return hop.Opened.After(u.Opened) && hop.ToVersion == version }
		return !slices.ContainsFunc(t.Upgrades, isLaterTarget)
	}
	last := t.LastUpgrade()
	return last != u && !last.Completed.IsZero() && last.ToVersion != version && t.UnseenAtEnd() == ""
}

func (t *Timeline) isDone(o *Operator, u *Upgrade, state *recording.Operator) bool {
	if t.showsImageAlone(o, u) {
		return o.hasNewImage(u, state)
	}
	if t.Fidelity == recording.Changes && len(o.Births) > 0 && len(state.Versions) == 0 {
		// A log has changes of versions, but not a new operator's first ones.
		return state.Available.Status == recording.True
	}
	if u.ToVersion == "" || state.Version(ownVersion) != u.ToVersion {
		return false
	}
	for _, old := range u.hop.replaced {
		for _, v := range state.Versions {
			if old.Version != u.ToVersion && isRelease(v.Version, old.Version) {
				return false
			}
		}
	}
	return true
}

// isRelease matches "V" and "V_suffix", so that 4.20.1 is not taken for 4.20.10.
func isRelease(version, release string) bool {
	rest, ok := strings.CutPrefix(version, release)
	return ok && release != "" && (rest == "" || rest[0] == '_')
}

var versionWord = regexp.MustCompile(`\d+\.\d+\.\d+(?:[-+.]?[0-9A-Za-z])*`)

func namesVersion(message, version string) bool {
	if version == "" || !strings.Contains(message, version) {
		return false
	}
	return slices.Contains(versionWord.FindAllString(message, -1), version)
}
