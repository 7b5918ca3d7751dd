package timeline

import (
	"cmp"
	"slices"
)

// gate is when the stages so far stopped holding up the next.
type gate struct {
	Span
	sign string
	// blocker names an operator that never cleared.
	blocker string
	// stage is the last in which an operator was seen, or -1.
	stage int
}

// addTurns gives each operator its turn in the upgrade, stage by stage.
func (t *Timeline) addTurns(u *Upgrade) {
	if u.resumed {
		u.placeReboots(nil)
		return
	}
	during := Span{u.Opened, u.Windows[0].To}
	mentions := t.mentions(u)
	operators := slices.Clone(t.Operators)
	slices.SortStableFunc(operators, func(a, b *Operator) int { return cmp.Compare(a.Stage, b.Stage) })

	// begun is the last stage that is known to have begun.
	begun := -1
	progresses := map[*Operator]*progress{}
	for _, o := range operators {
		p, existed := t.progressOf(o, u, during)
		if !o.Payload || !existed {
			continue
		}
		if m, named := mentions[o.Name]; named {
			p.notice(m.first, namedByCVO)
		}
		progresses[o] = &p
		if !p.evidence.IsZero() {
			begun = o.Stage
		}
	}

	var machineConfig *Turn
	this := gate{Span: Span{u.Opened, u.Opened}, sign: "the upgrade began", stage: -1}
	next, stage := this, -1
	for _, o := range operators {
		p := progresses[o]
		if p == nil {
			continue
		}
		if o.Stage != stage {
			this, stage = next, o.Stage
		}
		turn := t.newTurn(o, u, p, this, during)
		turn.Unknown = t.whyUnknown(turn, p)
		turn.takeOverdue(mentions[o.Name])
		turn.Blurred = t.lostHistory(Span{turn.Earliest, turn.End})
		turn.placeRollout(o, p, this, t.opts.RolloutQuiet)
		o.Turns = append(o.Turns, turn)
		if o.Name == MachineConfig {
			machineConfig = turn
		}
		// One that was overtaken before it ever began holds up nobody: it may have left the release.
		overtaken := p.evidence.IsZero() && !p.reported && o.Stage < begun
		if turn.State != LeftBehind && turn.State != Invisible && turn.State != Unshown && !overtaken {
			next.pass(o, p)
		}
	}
	u.placeReboots(machineConfig)
}

// pass lets an operator of the current stage through, and keeps the gate shut until it cleared.
func (g *gate) pass(o *Operator, p *progress) {
	cleared := p.cleared
	g.stage = o.Stage
	if cleared.To.IsZero() {
		g.blocker = cmp.Or(g.blocker, o.Name)
		return
	}
	if cleared.From.After(g.From) {
		g.From, g.sign = cleared.From, o.Name+" was done and healthy"
	}
	g.To = later(g.To, cleared.To)
}

// outOfOrder reports whether the evidence shows the stage table to be wrong.
func (g *gate) outOfOrder(p *progress) bool {
	opens := g.From
	if p.sign == namedByCVO { // That comes by another watch, and may overtake its cause.
		opens = opens.Add(-raceWindow)
	}
	return !p.evidence.IsZero() && (g.blocker != "" || p.evidence.Before(opens))
}
