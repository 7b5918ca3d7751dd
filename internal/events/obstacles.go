package events

import (
	"fmt"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/status"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// maxWarnings keeps hundreds of budgets from flooding the log.
const maxWarnings = 25

// InTheWay returns the open obstacles, but for work that is merely not done yet.
func InTheWay(j *judge.Judgement) []result.Obstacle {
	return slices.DeleteFunc(slices.Clone(j.Obstacles), func(o result.Obstacle) bool {
		return !o.Open || o.Reason == result.Awaited
	})
}

func (t *teller) preflight(j *judge.Judgement) {
	s := status.Of(j)
	warn := func(label, message string, tone result.Outcome) {
		t.lines = append(t.lines, Line{result.Event{Message: message}, label, tone})
	}
	// Budgets were read for this moment only, so their end will not be seen, and they make no event.
	var lasting []describe.Chain
	budgets := 0
	for _, chain := range describe.Chains(s.Obstacles) {
		standstill := chain.Root.Kind == result.ObstacleRelease && chain.Root.Reason == "NoProgress" // Likewise.
		if chain.Root.Kind != result.ObstacleBudget && !standstill {
			lasting = append(lasting, chain)
		} else if budgets++; budgets <= maxWarnings {
			warn("warning", status.Sentence(chain.Root), result.Inconclusive)
		}
	}
	if more := budgets - maxWarnings; more > 0 {
		warn("warning", fmt.Sprintf("and %d more; see `upgrade-monitor status`", more), result.Inconclusive)
	}
	// It clears none: those that a resumed run has told of may be among what was left out.
	t.phase = status.PhaseOf(j.Timeline)
	t.tellObstacles(j, lasting)
	for i := range t.lines {
		if t.lines[i].Type == result.EventObstacle {
			t.lines[i].Label = "warning"
		}
	}
	for _, u := range s.Unchecked {
		if u.Kind == recording.KindBudget {
			warn("not checked", u.String(), result.Skip)
		}
	}
}

func (t *teller) ofObstacles(j *judge.Judgement) {
	chains := describe.Chains(InTheWay(j))
	t.clearObstacles(j, chains)
	t.tellObstacles(j, chains)
}

// clearObstacles ends the open events of the objects that are in none of the chains.
func (t *teller) clearObstacles(j *judge.Judgement, chains []describe.Chain) {
	phase, open := status.PhaseOf(j.Timeline), t.openSubjects(result.EventObstacle)
	begins := phase == status.Upgrading && t.phase != "" && t.phase != phase
	t.phase = phase

	var wrong []string
	for _, chain := range chains {
		wrong = append(wrong, names(chain)...)
	}
	if phase != status.Upgrading && len(open) > 0 {
		// A finished upgrade drops its brief obstacles, whether or not they have cleared.
		wrong = append(wrong, describe.ObstacleNames(j.InTheWay())...)
	}
	for _, name := range open {
		if slices.Contains(wrong, name) {
			continue
		}
		told := len(t.lines)
		t.review(name)
		// What was in the way of starting, such as Upgradeable=False, need not have cleared.
		if begins && len(t.lines) > told {
			last := &t.lines[told]
			last.Label, last.Message = "upgrade", name+" is no longer in the way, since the upgrade has begun"
		}
	}
}

// tellObstacles has one matter for each root, however much is wrong with it and follows from it.
func (t *teller) tellObstacles(j *judge.Judgement, chains []describe.Chain) {
	reviewed := map[string]bool{}
	for _, chain := range chains {
		if name := describe.ObstacleName(chain.Root); !reviewed[name] && !hasOpenFinding(j, chain.Root) {
			reviewed[name] = true
			t.review(name, t.obstacle(chain))
		}
	}
}

func (t *teller) obstacle(chain describe.Chain) matter {
	o := chain.Root
	e := result.Event{Type: result.EventObstacle, Kind: o.Kind, Name: o.Name, Reason: o.Reason}
	m := matter{Span: sight.Span{From: o.From, To: t.now}, open: true, grade: gradeOf(&e)}
	// That the upgrade has come to wait for it is news. That it no longer does is not.
	if !t.subject(describe.ObstacleName(o)).any(func(r *record) bool { return r.open() && r.has(m.grade) }) {
		e.Aside = o.Aside
		m.grade = gradeOf(&e)
	}
	m.line = func() Line {
		line := Line{e, "obstacle", result.Inconclusive}
		line.Message, line.Chain, line.Remedy = status.Sentence(o), names(chain), o.Remedy
		if len(line.Chain) > 1 {
			line.Message += "; it holds up " + text.List(line.Chain[1:], 5)
		}
		if o.Aside {
			line.Label, line.Message = "warning", line.Message+" ("+describe.Aside+")"
		}
		return line
	}
	return m
}

// names lists a chain's objects, each once.
func names(chain describe.Chain) []string {
	all := []result.Obstacle{*chain.Root}
	for _, symptom := range chain.Symptoms {
		all = append(all, *symptom)
	}
	return describe.ObstacleNames(all)
}

// hasOpenFinding reports whether the obstacle is an operator whose finding says it all. One that
// makes no event, such as a known bug, does so only for a while: it is in the way all the same.
func hasOpenFinding(j *judge.Judgement, o *result.Obstacle) bool {
	const patience = 5 * time.Minute
	return o.Kind == result.ObstacleOperator && slices.ContainsFunc(j.Cases, func(c result.Case) bool {
		return c.Operator == o.Name && !Provisional(&c) && slices.ContainsFunc(c.Findings, func(f result.Finding) bool {
			return f.Open && (f.Duration() < patience || findingLine(&c, &f).Type != "")
		})
	})
}
