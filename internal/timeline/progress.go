package timeline

import (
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
	// stillRunning is the last moment at which it is known not to have been Done.
	stillRunning time.Time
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
	for i := first; i < end; i++ {
		r := &o.history[i]
		when := Span{later(r.notBefore, u.Opened), later(r.at, u.Opened)}
		if r.state == nil {
			p.deleted = when.To
			continue
		}
		existed, p.deleted = true, time.Time{}
		p.invisible = p.invisible && (r.state.Version(imageVersion) == "" || u.hop.entry.Image == "")
		if p.done.To.IsZero() {
			if sign := t.signOfTurn(o, u, i); sign != "" {
				p.notice(when.To, sign)
			}
			if t.isDone(o, u, r.state) {
				p.done = when
			}
		}
		// Across lost history, it may have been healthy for a moment that nobody saw.
		healthy := !available.active(r.state.Available.Status) && !degraded.active(r.state.Degraded.Status)
		if !p.done.To.IsZero() && (healthy || r.inferred) {
			p.cleared = when
			return p, true
		}
	}
	if !p.deleted.IsZero() {
		p.cleared = Span{p.deleted, p.deleted}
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
	for _, v := range r.state.Versions {
		if u.isTarget(v) && (inherited || before == nil || before.Version(v.Name) != v.Version) {
			return "its " + v.Name + " version was the target"
		}
	}
	// A log lacks the CVO's messages. machine-config reports no version until it
	// is done, but it names the target only once it has been given it.
	if c := r.state.Progressing; t.Fidelity == recording.Changes && o.Name == MachineConfig &&
		c.Status == recording.True && !u.returns() && namesVersion(c.Message, u.ToVersion) {
		return "it said it was progressing towards the target"
	}
	return ""
}

func (u *Upgrade) isTarget(v recording.Version) bool {
	if u.sameVersion() {
		return v.Name == imageVersion && v.Version == u.hop.entry.Image
	}
	return isRelease(v.Version, u.ToVersion)
}

func (t *Timeline) isDone(o *Operator, u *Upgrade, state *recording.Operator) bool {
	if u.sameVersion() {
		return slices.ContainsFunc(state.Versions, u.isTarget)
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
	return version != "" && strings.Contains(message, version) && slices.Contains(versionWord.FindAllString(message, -1), version)
}
