package events

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/estimate"
	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/uptime"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// This file, and obstacles.go, find the matters in a judgement and word them.

func (t *teller) observe(j *judge.Judgement) {
	t.ofUpgrades(j)
	t.ofConnection(j.Gaps)
	for i := range j.Probes {
		t.ofProbe(&j.Probes[i])
	}
	// Whether an outage goes on is not known until the operators are seen again.
	if lost, _ := j.Timeline.Sight.Lost(recording.KindOperator); lost.IsZero() {
		for i := range j.Cases {
			t.ofCase(&j.Cases[i])
		}
		t.ofObstacles(j)
	}
	t.ofDeadline(j)
}

func (t *teller) conclude(j *judge.Judgement) {
	t.final = true
	t.observe(j)
}

// once tells of something that happened at one moment, unless its subject has been told of.
func (t *teller) once(name string, at time.Time, line Line) {
	s, grade := t.subject(name), gradeOf(&line.Event)
	if !s.any(func(r *record) bool { return r.has(grade) }) {
		t.tell(s, &matter{Span: sight.At(at), grade: grade, line: func() Line { return line }})
	}
}

// Hop names one of the upgrades, after a label that has said "upgrade" already.
func Hop(j *judge.Judgement, index int) string {
	return strings.TrimPrefix(describe.Hop(j.Result, index), "Upgrade ")
}

func (t *teller) ofUpgrades(j *judge.Judgement) {
	tries := map[string]int{}
	for i, u := range j.Upgrades {
		name := "upgrade " + Hop(j, i)
		if tries[name]++; tries[name] > 1 {
			name = fmt.Sprintf("%s, try %d", name, tries[name])
		}
		line := func(of result.EventType, message string) Line {
			e := result.Event{Type: of, Message: message, FromVersion: u.FromVersion, ToVersion: u.ToVersion}
			return Line{e, "upgrade", result.Skip}
		}
		t.once(name, u.Started, line(result.EventUpgradeStarted, Hop(j, i)+" began at "+text.Clock(u.Started)))
		if !u.Completed.IsZero() {
			took := text.Duration(u.Completed.Sub(u.Started).Round(time.Second))
			t.once(name, u.Completed, line(result.EventControlPlaneDone, Hop(j, i)+": the control plane is done, after "+took))
		}
	}
	// A run may go on beyond the window.
	if u := j.Timeline.LastUpgrade(); u != nil && !u.Finished.IsZero() && !u.Closes.After(t.now) {
		closed := "window closed at " + text.Clock(u.Closes)
		t.once(closed, u.Closes, Line{result.Event{Message: closed}, "upgrade", result.Skip})
	}
}

func (t *teller) ofDeadline(j *judge.Judgement) {
	if t.deadline == nil {
		return
	}
	e := result.Event{Type: result.EventLate, Deadline: t.deadline(j.From).UTC(), Estimate: estimate.Of(j)}
	deadline := "the deadline of " + e.Deadline.Format("Jan 2 15:04:05Z")
	switch u := j.Timeline.LastUpgrade(); {
	case e.Estimate != nil && e.Estimate.Finish.After(e.Deadline):
		e.Message = "the upgrade should finish " + estimate.Words(e.Estimate, t.now) + ", past " + deadline
	case !t.now.After(e.Deadline):
		return
	case u == nil:
		e.Message = "no upgrade has begun by " + deadline
	case u.Finished.IsZero() || u.Finished.After(e.Deadline):
		e.Message = "the upgrade has not finished by " + deadline
	default:
		return
	}
	t.once("deadline", t.now, Line{e, "late", result.Inconclusive})
}

// Provisional spots findings that stand only if the run ends now: an operator may
// yet report the rest of its status.
func Provisional(c *result.Case) bool { return c.Rule == "status-contract" }

func (t *teller) ofCase(c *result.Case) {
	// A probe's outages have events of their own.
	if Provisional(c) && !t.final || c.Rule == "disruption" && !c.Blocking {
		return
	}
	name := describe.Case(c)
	if len(c.Findings) == 0 && t.subjects[name] == nil {
		return
	}
	matters := make([]matter, len(c.Findings))
	for i := range c.Findings {
		f := &c.Findings[i]
		// One that counts for its onset is not Open while its cause lasts, and yet has not ended.
		open := f.Open || !f.To.Before(t.now)
		line := findingLine(c, f)
		grade := line.Label
		if line.Type != "" {
			grade = gradeOf(&line.Event)
		}
		matters[i] = matter{sight.Span{From: f.From, To: f.To}, open, grade, func() Line {
			line, shown := findingLine(c, f), *f
			if open { // How long it has lasted says nothing yet.
				shown.To, shown.Open = f.From, true
			}
			line.Message = name + " " + describe.Finding(&shown)
			if f.Exception != "" {
				line.Message += ", by " + text.Line(f.Exception, 200)
			}
			return line
		}}
	}
	t.review(name, matters...)
}

// findingLine has all but the message.
func findingLine(c *result.Case, f *result.Finding) Line {
	violation := result.Event{Type: result.EventViolation, Rule: c.Rule, Operator: c.Operator, Informing: !c.Blocking}
	switch {
	case f.Exception != "":
		return Line{Label: "excused", Tone: result.Excused}
	case f.Excusable:
		return Line{Label: "excusable", Tone: result.Inconclusive}
	case c.Outcome == result.Skip:
		return Line{Label: "not judged", Tone: result.Skip}
	case !c.Blocking:
		return Line{violation, "informing", result.Skip}
	}
	return Line{violation, "violation", result.Fail}
}

func (t *teller) ofProbe(p *result.Probe) {
	if p.NeverUp != "" {
		warning := Line{result.Event{Message: uptime.NeverUp(p)}, "warning", result.Inconclusive}
		t.once("the URL of "+uptime.Subject(p), t.now, warning)
	}
	e := result.Event{Type: result.EventDisruption, Probe: p.Name, Operator: p.Operator}
	matters := make([]matter, len(p.Outages))
	for i := range p.Outages {
		o := &p.Outages[i]
		// One that went out of sight is over once the probe has shown anything else.
		seenAgain := func(unseen result.Stretch) bool { return unseen.To.After(o.To) && unseen.To.Before(t.now) }
		open := o.Open && i == len(p.Outages)-1 && !slices.ContainsFunc(p.Unseen, seenAgain)
		matters[i] = matter{sight.Span(o.Stretch), open, gradeOf(&e), func() Line {
			line := Line{e, "disruption", result.Inconclusive}
			line.Message = uptime.Headline(p, o) + " at " + text.Clock(o.From)
			if open {
				line.Message += ", and still is"
			} else if line.Message += " for " + text.Duration(o.To.Sub(o.From)); o.Open {
				line.Message += ", and then out of sight"
			}
			if context := uptime.Context(p, o); context != "" {
				line.Message += "; " + context
			}
			return line
		}}
	}
	t.review(uptime.Subject(p), matters...)
}

// ofConnection makes one matter of all the watches that break together. Pods decide nothing, so they don't count.
func (t *teller) ofConnection(all []result.Gap) {
	gaps := slices.DeleteFunc(slices.Clone(all), func(g result.Gap) bool { return g.Kind == string(recording.KindPod) })
	slices.SortStableFunc(gaps, func(a, b result.Gap) int { return a.From.Compare(b.From) })
	var matters []matter
	for len(gaps) > 0 {
		n, when := 1, sight.Span{From: gaps[0].From, To: gaps[0].To}
		for ; n < len(gaps) && gaps[n].From.Before(when.To); n++ {
			when.To = sight.Later(when.To, gaps[n].To)
		}
		matters, gaps = append(matters, t.connectionBreak(when, gaps[:n])), gaps[n:]
	}
	t.review(apiServer, matters...)
}

const apiServer = "the API server"

func (t *teller) connectionBreak(when sight.Span, gaps []result.Gap) matter {
	line := Line{result.Event{Type: result.EventUnreachable}, "disconnected", result.Inconclusive}
	m := matter{Span: when, grade: gradeOf(&line.Event), line: func() Line { return line }}
	if i := slices.IndexFunc(gaps, func(g result.Gap) bool { return g.Closure == string(recording.Open) }); i >= 0 {
		m.open, line.Message = true, text.Line(apiServer+" is out of reach ("+gaps[i].Cause+"); retrying", 500)
		return m
	}
	if lossy := slices.DeleteFunc(slices.Clone(gaps), describe.Lossless); len(lossy) > 0 {
		var losses []string
		for _, gap := range lossy {
			losses = append(losses, describe.Gap(gap))
		}
		line.Label, line.Message = "gap", text.Line(apiServer+" is back, with a gap: "+strings.Join(losses, "; "), 2000)
		return m
	}
	line.Message = text.Line(apiServer+" is back ("+gaps[0].Cause+"), and nothing was lost", 500)
	// It is over and cost nothing, so it is worth an event only to end one.
	line.Type, line.Label, line.Tone = "", "reconnected", result.Pass
	return m
}
