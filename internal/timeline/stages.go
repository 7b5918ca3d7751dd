package timeline

import (
	"cmp"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// gate is when the stages so far stopped holding up the next.
type gate struct {
	sight.Moment
	// sign says what marked Earliest.
	sign string
	// blocker names an operator that never cleared.
	blocker string
	// surelyBlocked is false if each of those stayed untouched while its stage began, and so may have left the release.
	surelyBlocked bool
	// stage is the last in which an operator was seen, or -1.
	stage int
}

const upgradeBegan = "the upgrade began"

// addTurns gives each operator its turn in the upgrade, stage by stage.
func (t *Timeline) addTurns(u *Upgrade) {
	u.rebootsFrom, u.turns = sight.Exactly(cmp.Or(u.Completed, sight.Never)), map[*Operator]*Turn{}
	if u.resumed {
		return
	}
	mentions := t.mentions(u)
	operators := slices.Clone(t.Operators)
	slices.SortStableFunc(operators, func(a, b *Operator) int { return cmp.Compare(a.Stage, b.Stage) })

	// begun is the last stage that is known to have begun.
	begun := -1
	progresses := map[*Operator]*progress{}
	for _, o := range operators {
		p := t.progressOf(o, u, mentions[o.Name])
		if !o.Payload || p == nil {
			continue
		}
		if m, named := mentions[o.Name]; named && (p.evidence.IsZero() || m.first.Before(p.evidence)) {
			p.evidence, p.sign, p.hearsay = m.first, "the cluster-version operator named it", true
		}
		if t.wasPassed(o, p, mentions) {
			last := mentions[o.Name].last
			p.perhapsDone = sight.Earlier(cmp.Or(p.perhapsDone, last), last)
		}
		progresses[o] = p
		if !p.evidence.IsZero() {
			begun = o.Stage
		}
	}

	this := gate{Moment: u.opening, sign: upgradeBegan, stage: -1}
	if len(t.Sight.AbsentOperators()) > 0 || len(t.Operators) == 1 {
		this.Latest = sight.Never // One that the input lacks may have held up any stage.
	}
	// Only the cluster-version operator's word says that a stage with no sign of its own had not begun.
	wholeWord := !t.Sight.Unseen(recording.KindClusterVersion).Possible.Overlaps(u.Windows[0])
	next, stage := this, -1
	for _, o := range operators {
		p := progresses[o]
		if p == nil {
			continue
		}
		if o.Stage != stage {
			this, stage = next, o.Stage
		}
		// One that was overtaken before it ever began holds up nobody: it may have left the release.
		overtaken := p.evidence.IsZero() && !p.reported && o.Stage < begun
		turn := t.newTurn(o, u, p, this, mentions[o.Name])
		turn.overtaken = overtaken
		o.Turns, u.turns[o] = append(o.Turns, turn), turn
		// One that was created while the ClusterVersion was out of sight may be of a later release.
		unplaced := !o.History[0].Initial && t.Sight.BlindAt(recording.KindClusterVersion, o.History[0].At)
		switch state := turn.State; {
		case overtaken && t.Sight.BlindAt(recording.KindOperator, turn.End), !p.reported && unplaced:
			next.Latest = sight.Never // It is not known whether it held up the later stages.
		case state != result.TurnLeftBehind && state != result.TurnInvisible && state != result.TurnUnshown && !overtaken:
			next.pass(o, p, o.Stage > begun && wholeWord)
		}
	}
	// Reboots begin with machine-config's turn. Where the input lacks that operator, it was
	// after the others. On a hosted cluster, which has none, nodes follow Completed.
	o := t.Operator(sight.MachineConfig)
	if turn := u.turns[o]; turn != nil && len(turn.Rollout.Possible) > 0 {
		u.rebootsFrom = turn.began
	} else if o == nil && !t.Cluster.Hosted() && next.blocker == "" {
		u.rebootsFrom.Earliest = sight.Earlier(next.Earliest, u.rebootsFrom.Latest)
	}
}

// pass lets an operator of the current stage through, and keeps the gate shut until it cleared.
func (g *gate) pass(o *Operator, p *progress, unbegun bool) {
	g.stage = o.Stage
	if p.cleared.Latest.IsZero() {
		g.blocker = cmp.Or(g.blocker, o.Name)
		g.surelyBlocked = g.surelyBlocked || unbegun || !p.evidence.IsZero() && p.perhapsDone.IsZero()
		return
	}
	if p.cleared.Earliest.After(g.Earliest) {
		g.Earliest, g.sign = p.cleared.Earliest, o.Name+" was done and healthy"
	}
	g.Latest = sight.Later(g.Latest, p.cleared.Latest)
}

// outOfOrder reports whether the evidence shows the stage table to be wrong.
func (g *gate) outOfOrder(p *progress) bool {
	opens := g.Earliest
	if p.hearsay {
		opens = opens.Add(-sight.RaceWindow)
	}
	return !p.evidence.IsZero() && (g.blocker != "" || p.evidence.Before(opens))
}
