package status

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/upgrade-conformance/upgrade-monitor/internal/estimate"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/terminal"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// obstaclesPerKind keeps hundreds of budgets from hiding one operator. The JSON has all.
const obstaclesPerKind = 25

// JSON writes the status for a script.
func (s *Status) JSON(w io.Writer) error {
	w = &text.JSONWriter{To: w}
	if err := json.MarshalWrite(w, s, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

// Text writes the status for a person, the answer first.
func (s *Status) Text(w io.Writer) error {
	p := printer{paint: terminal.PainterFor(w), columns: math.MaxInt}
	if columns, _, ok := terminal.Size(w); ok {
		p.columns = columns - 1
	}
	tone, headline := s.headline()
	for _, part := range terminal.Wrap(headline, p.columns, 2) {
		fmt.Fprintln(&p, p.paint.Outcome(tone, part))
	}
	p.line("Seen at "+date(s.Time), 2)
	if s.Upgrade != nil {
		p.line(s.upgradeLine(), 2)
	}
	if s.Estimate != nil {
		p.line("Should finish "+estimate.Words(s.Estimate, s.Time), 2)
	}
	holding, aside, accepted := s.chains()
	p.section(result.Fail, "In the way", chainLines(holding))
	p.section(result.Inconclusive, "Also wrong, but the upgrade is not waiting for it", chainLines(aside))
	p.section(result.Excused, "Accepted", chainLines(accepted))
	if o := s.Operators; o != nil && s.Phase == Upgrading {
		p.heading(result.Skip, "Operators: "+o.count())
		p.entries(Columns(o.Updating, func(t Turn) (string, string) { return t.Operator, "updating for " + t.Used() }))
	}
	p.section(result.Skip, "Pools: machines updated", Columns(s.Pools, func(pool Pool) (string, string) {
		return pool.Name, pool.Progress(s.Time)
	}))
	var unchecked, notes []string
	for _, u := range s.Unchecked {
		unchecked = append(unchecked, u.String())
		if u.Remedy != "" {
			unchecked = append(unchecked, "    "+u.Remedy)
		}
	}
	for _, note := range s.Notes {
		notes = append(notes, text.Line(note, maxSentence))
	}
	p.section(result.Inconclusive, "Not checked", unchecked)
	p.section(result.Skip, "Notes", notes)
	_, err := io.WriteString(w, p.String())
	return err
}

func (s *Status) headline() (result.Outcome, string) {
	goal := "an upgrade"
	switch {
	case s.Phase == Upgrading:
		goal = "the upgrade"
	case s.Phase == Idle && s.Version != "":
		goal += " from " + name(s.Version)
	}
	if s.Target != "" && s.Phase != Upgrading {
		goal += " to " + name(s.Target)
	}
	holding, aside, accepted := s.chains()
	if len(holding) > 0 {
		word := "NOT FIT"
		if s.Phase == Upgrading {
			word = "OBSTRUCTED"
		}
		return result.Fail, fmt.Sprintf("%s: %s in the way of %s", word, text.Count(len(holding), "obstacle"), goal)
	}
	if len(aside) > 0 {
		return result.Inconclusive, fmt.Sprintf("AT RISK: nothing is seen to hold %s up now, but see %s below",
			goal, text.Count(len(aside), "problem"))
	}
	if s.Outcome() == result.Inconclusive {
		return result.Inconclusive, "INCONCLUSIVE: too little was seen to tell what is in the way of " + goal
	}
	word, except := "FIT", ""
	if s.Phase == Upgrading {
		word = "UNDER WAY"
	}
	if len(accepted) > 0 {
		except = ", but for " + text.Count(len(accepted), "accepted obstacle")
	}
	return result.Pass, fmt.Sprintf("%s: nothing is in the way of %s%s", word, goal, except)
}

// chains sorts them by what is left of each once the accepted obstacles are taken out.
func (s *Status) chains() (holding, aside, accepted []describe.Chain) {
	for _, c := range describe.Chains(s.Obstacles) {
		left := slices.DeleteFunc(append([]*result.Obstacle{c.Root}, c.Symptoms...),
			func(o *result.Obstacle) bool { return o.Accepted })
		switch {
		case len(left) == 0:
			accepted = append(accepted, c)
		case slices.ContainsFunc(left, func(o *result.Obstacle) bool { return !o.Aside }):
			holding = append(holding, c)
		default:
			aside = append(aside, c)
		}
	}
	return holding, aside, accepted
}

func (s *Status) upgradeLine() string {
	u := s.Upgrade
	after := func(t time.Time) string { return length(t.Sub(u.Started)) }
	line := fmt.Sprintf("%s, began %s, ", s.hop, date(u.Started))
	switch {
	case s.Phase == Upgrading && u.Completed.IsZero():
		return line + after(s.Time) + " so far"
	case s.Phase == Upgrading:
		return line + after(s.Time) + " so far; the control plane took " + after(u.Completed)
	case u.Finished.After(u.Completed):
		return "Last: " + line + "took " + after(u.Finished) + "; the control plane took " + after(u.Completed)
	}
	return "Last: " + line + "the control plane took " + after(cmp.Or(u.Completed, u.Finished))
}

func chainLines(chains []describe.Chain) []string {
	word := func(o *result.Obstacle) string {
		about := name(o.Reason)
		if lasted := o.To.Sub(o.From); lasted >= time.Second {
			about += ", for " + length(lasted)
		}
		if o.Accepted {
			about += "; accepted"
		}
		return text.Line(o.Message, maxSentence) + " (" + about + ")"
	}
	var lines []string
	counts := map[result.ObstacleKind]int{}
	left := 0
	for _, c := range chains {
		counts[c.Root.Kind]++
		if counts[c.Root.Kind] > obstaclesPerKind {
			left++
			continue
		}
		lines = append(lines, describe.ObstacleName(c.Root)+" "+word(c.Root))
		for _, detail := range c.Details(word) {
			lines = append(lines, "    "+detail)
		}
	}
	if left > 0 {
		lines = append(lines, fmt.Sprintf("and %d more, which --output json lists", left))
	}
	return lines
}

// Columns makes a line of each item: a name, and a printable text that is aligned with the others'.
func Columns[T any](items []T, cells func(T) (name, text string)) []string {
	const maxWidth = 40
	width := 0
	for _, item := range items {
		first, _ := cells(item)
		width = min(max(width, len(name(first))), maxWidth)
	}
	var lines []string
	for _, item := range items {
		first, rest := cells(item)
		lines = append(lines, fmt.Sprintf("%-*s %s", width, name(first), rest))
	}
	return lines
}

// printer breaks lines between words on a terminal, and nowhere else.
type printer struct {
	strings.Builder
	paint   terminal.Painter
	columns int
}

func (p *printer) line(line string, indent int) {
	for _, part := range terminal.Wrap(line, p.columns, indent) {
		fmt.Fprintln(p, part)
	}
}

func (p *printer) heading(tone result.Outcome, title string) {
	fmt.Fprintf(p, "\n%s\n", p.paint.Outcome(tone, title))
}

func (p *printer) entries(lines []string) {
	for _, line := range lines {
		p.line("  "+line, 8)
	}
}

func (p *printer) section(tone result.Outcome, title string, lines []string) {
	if len(lines) > 0 {
		p.heading(tone, title)
		p.entries(lines)
	}
}
