package timeline

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// unplaced returns the stretches in which it is not known whether an upgrade was
// under way.
func (t *Timeline) unplaced() []Doubt {
	var doubts []Doubt
	for _, u := range t.Upgrades {
		doubts = append(doubts, t.workerDoubts(u)...)
		if u.hop.published.After(u.Opened) {
			doubts = append(doubts, Doubt{
				Span:      Span{u.Opened, u.hop.published},
				Why:       "the upgrade had begun by its own timestamp, but had yet to appear",
				noReboots: true,
			})
		}
	}
	const why = "it is not known whether an upgrade was under way"
	if len(t.versions) == 0 && t.showsUpgrade() {
		return []Doubt{{Span: Span{t.From, t.To.Add(1)}, Why: why}}
	}
	var from time.Time
	if gap := t.OpenGap(recording.KindClusterVersion); gap != nil {
		from = gap.From
	} else if len(t.missing) > 0 && t.Fidelity == recording.Changes && t.versionBusy() {
		from = t.versions[len(t.versions)-1].at // The log's lost events may hold its end.
	} else {
		return doubts
	}
	// An upgrade is not over while operators still work towards it.
	if t.versionBusy() {
		from = later(from, t.lastDone(t.LastUpgrade())).Add(t.opts.UpgradeSettle)
	} else if u := t.LastUpgrade(); u != nil {
		from = later(from, u.Windows[len(u.Windows)-1].To)
	}
	if from.Before(t.To) {
		doubts = append(doubts, Doubt{Span: Span{from, t.To.Add(1)}, Why: why})
	}
	return doubts
}

// showsUpgrade reports whether the operators or the machines behave as in an upgrade.
func (t *Timeline) showsUpgrade() bool {
	versions := map[string]bool{}
	for _, o := range t.Operators {
		for _, r := range o.history {
			if r.state != nil && o.Payload && r.state.Version(ownVersion) != "" {
				versions[r.state.Version(ownVersion)] = true
			}
		}
	}
	return len(versions) > 1 || t.nodesUpdatedIn(t.Span) || t.hadPoolWork(t.Span)
}

// placeJudged sets what is in scope.
func (t *Timeline) placeJudged() {
	t.notPlaced = t.unplaced()
	if t.Scope == recording.ScopeAll {
		if !t.Installed.IsZero() {
			t.Judged = []Span{{t.Installed, t.To}}
		}
		return
	}
	var windows []Span
	for _, u := range t.Upgrades {
		windows = append(windows, u.Windows...)
	}
	t.Judged, t.PerhapsJudged = Without(windows, spansOf(t.notPlaced)), t.notPlaced
}

// MayBeInUpgrade reports whether s touches an upgrade window under some reading.
func (t *Timeline) MayBeInUpgrade(s Span) bool {
	inWindow := func(u *Upgrade) bool { return slices.ContainsFunc(u.Windows, s.Overlaps) }
	return slices.ContainsFunc(t.Upgrades, inWindow) || slices.ContainsFunc(spansOf(t.notPlaced), s.Overlaps)
}

// SurelyInUpgrade reports whether s touches an upgrade window under every reading.
func (t *Timeline) SurelyInUpgrade(s Span) bool {
	return slices.ContainsFunc(t.Upgrades, func(u *Upgrade) bool {
		return slices.ContainsFunc(Without(u.Windows, spansOf(t.notPlaced)), s.Overlaps)
	})
}

// Reboots returns the stretches of every reboot phase, as far as they bear on an operator.
func (t *Timeline) Reboots(o *Operator) Bounds {
	var reboots Bounds
	for _, u := range t.Upgrades {
		reboots.Widest = append(reboots.Widest, u.Reboots...)
		reboots.Sure = append(reboots.Sure, u.sureReboots...)
	}
	var unsure []Span
	queued := t.queuedWithoutVersion(o)
	for _, doubt := range t.notPlaced {
		// The reboot phase has no settling time, so its end is in doubt that much sooner.
		if !doubt.noReboots {
			unsure = append(unsure, Span{doubt.From.Add(-t.opts.UpgradeSettle), doubt.To}.Minus(queued)...)
		}
	}
	return Bounds{Widest: append(reboots.Widest, unsure...), Sure: Without(reboots.Sure, unsure)}
}

// queuedWithoutVersion returns the stretch, after the ClusterVersion was lost, in which
// the operators themselves show that this one's turn had yet to come, let alone
// machine-config's. They show nothing of the kind if the target changed unseen.
func (t *Timeline) queuedWithoutVersion(o *Operator) []Span {
	gap, turn := t.OpenGap(recording.KindClusterVersion), o.TurnIn(t.LastUpgrade())
	if gap == nil || turn == nil || !turn.queuedUntil.After(gap.From) || t.showsUnknownRelease(gap.From) {
		return nil
	}
	return []Span{{gap.From, turn.queuedUntil}}
}
