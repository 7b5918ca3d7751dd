package trend

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// maxMessage bounds a message that is kept, in bytes. The run's own page has it whole.
const maxMessage = 300

// Finding is what went wrong in one run: a case's longest finding, an obstacle, or a cause of doubt.
type Finding struct {
	// What is a condition, a case or an obstacle, or empty if the message says it.
	What    string  `json:"what,omitempty"`
	Reason  string  `json:"reason"`
	Message string  `json:"message"`
	Seconds float64 `json:"seconds"`
	Open    bool    `json:"open,omitzero"`
	// Address is its place on the run's own page.
	Address string `json:"address,omitempty"`
}

// String reads like "Degraded=True (NoPods) for 12s: no pods are available".
func (f Finding) String() string {
	head := f.What
	if f.Reason != "" {
		head += " (" + f.Reason + ")"
	}
	// A time limit's message gives the length itself.
	if f.Seconds > 0 && (head != "" || !strings.Contains(f.Message, " "+Seconds(f.Seconds))) {
		head += " for " + Seconds(f.Seconds)
	}
	if f.Open {
		head += ", still open"
	}
	head = strings.TrimLeft(head, ", ")
	switch {
	case head == "" || f.Message == "":
		return head + f.Message
	case f.What == "" && f.Reason == "":
		return f.Message + " (" + head + ")"
	}
	return head + ": " + f.Message
}

// Sighting is a finding, with the run that had it.
type Sighting struct {
	Input   string         `json:"input"`
	Name    string         `json:"name,omitempty"`
	URL     string         `json:"url,omitempty"`
	Page    string         `json:"page,omitempty"`
	Started time.Time      `json:"started"`
	Outcome result.Outcome `json:"outcome"`
	Finding
}

func sighting(run *Run, outcome result.Outcome, f Finding) Sighting {
	return Sighting{run.Input, run.Name, run.URL, run.Page, run.From, outcome, f}
}

// sightings has the causes of the wanted runs, which are in time order, with the newest first.
func sightings(runs []*Run, cause func(*Run) *Finding) []Sighting {
	var all []Sighting
	for _, run := range slices.Backward(runs) {
		if f := cause(run); f != nil {
			all = append(all, sighting(run, run.Kept.Outcome, *f))
		}
	}
	return all
}

// findingOf is the longest of a case's findings that no exception may excuse, or else of them all.
func findingOf(c *result.Case) Finding {
	if len(c.Findings) == 0 {
		return Finding{Message: text.Line(c.Detail, maxMessage)}
	}
	known := func(f *result.Finding) bool { return f.Exception != "" || f.Excusable }
	f := slices.MaxFunc(c.Findings, func(a, b result.Finding) int {
		return cmp.Or(falseFirst(known(&b), known(&a)), cmp.Compare(a.Duration(), b.Duration()))
	})
	return Finding{
		What: name(f.Condition), Reason: name(strings.Join(f.Reasons, "::")), Message: text.Line(f.Message, maxMessage),
		Seconds: f.Duration().Seconds(), Open: f.Open, Address: describe.FindingAddress(c, &f),
	}
}

// rootObstacle is what an unfinished upgrade was held up by, or nil if the last one finished.
// A result lists each root before what it led to.
func rootObstacle(r *result.Result) *Finding {
	if len(r.Upgrades) == 0 || !r.Upgrades[len(r.Upgrades)-1].Finished.IsZero() {
		return nil
	}
	i := slices.IndexFunc(r.Obstacles, func(o result.Obstacle) bool { return o.Open && !o.Aside })
	if i < 0 {
		return &Finding{Message: "the input ends before the upgrade does, with nothing seen in its way"}
	}
	o := &r.Obstacles[i]
	return &Finding{
		What: describe.ObstacleName(o), Reason: name(o.Reason), Message: text.Line(o.Message, maxMessage),
		Seconds: o.To.Sub(o.From).Seconds(), Open: true, Address: describe.ObstacleAddress(o),
	}
}

// causeOf is the first thing to know of a run that did not pass, or nil.
func (s Summarizer) causeOf(r *result.Result) *Finding {
	with := func(outcome result.Outcome) func(*result.Case) bool {
		return func(c *result.Case) bool { return c.Blocking && c.Outcome == outcome && s.wants(c.Operator) }
	}
	for i := range r.Cases {
		if c := &r.Cases[i]; with(result.Fail)(c) {
			f := findingOf(c)
			f.What = strings.TrimSpace(describe.Case(c) + " " + f.What)
			return &f
		}
	}
	if root := rootObstacle(r); root != nil {
		return root
	}
	if groups := r.ByCause(with(result.Inconclusive)); len(groups) > 0 {
		return &Finding{Message: text.Line(groups[0].Why, maxMessage)}
	}
	return nil
}
