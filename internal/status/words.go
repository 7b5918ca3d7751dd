package status

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Every function here returns one printable line.

const (
	maxName     = 300
	maxSentence = 1000
	// nodesNamed is how many of a pool's nodes are named.
	nodesNamed = 3
)

func name(s string) string { return text.Line(s, maxName) }

func date(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05Z") }

// length leaves out what is too small to matter beside the rest: 5s, 3m20s, 12h5m, 40d.
func length(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= 3*day:
		return fmt.Sprintf("%dd", d/day)
	case d >= time.Hour:
		return text.Duration(d.Round(time.Minute))
	}
	return text.Duration(d.Round(time.Second))
}

func seconds(s float64) string { return length(time.Duration(s * float64(time.Second))) }

func (o *Operators) count() string {
	if o.Partial {
		return fmt.Sprintf("%d seen to be done, of at least %d", o.Done, o.Total)
	}
	return fmt.Sprintf("%d of %d done", o.Done, o.Total)
}

// Used says how much of its limit the turn has used. It claims no overrun that is not sure.
func (t Turn) Used() string {
	limit := seconds(t.LimitSeconds)
	perhapsOver := t.LongestSeconds > t.LimitSeconds && t.ShortestSeconds <= t.LimitSeconds
	if !t.StartUnseen && !perhapsOver {
		return seconds(t.LongestSeconds) + " of " + limit
	}
	var bounds []string
	if t.ShortestSeconds >= 1 {
		bounds = append(bounds, "at least "+seconds(t.ShortestSeconds))
	}
	if t.LongestSeconds > 0 {
		bounds = append(bounds, "at most "+seconds(t.LongestSeconds))
	}
	return cmp.Or(strings.Join(bounds, ", "), "an unknown time") + " (limit " + limit + ")"
}

// Progress says how far the pool is at the given time: "2 of 4, draining worker-2 for 3m".
func (p *Pool) Progress(now time.Time) string {
	parts := []string{fmt.Sprintf("%d of %d", p.Updated, p.Machines)}
	if p.Pending {
		parts = append(parts, "not begun")
	}
	if p.Paused {
		parts = append(parts, "paused")
	}
	var steps []string
	for _, n := range p.Updating {
		step := string(n.Step) + " " + name(n.Name)
		if !n.Since.IsZero() {
			step += " for " + length(max(now.Sub(n.Since), 0))
		}
		steps = append(steps, step)
	}
	if len(steps) > 0 {
		parts = append(parts, text.List(steps, nodesNamed))
	}
	return strings.Join(parts, ", ")
}

// Sentence names an obstacle, and says what is wrong with it and what led to that.
func Sentence(o *result.Obstacle) string {
	sentence := describe.ObstacleName(o) + " " + text.Line(o.Message, maxSentence)
	if o.CausedBy != "" {
		sentence += " (caused by " + name(strings.Replace(o.CausedBy, "/", " ", 1)) + ")"
	}
	return sentence
}

// String says what was not checked, and why.
func (u Unchecked) String() string { return string(u.Kind) + "s: " + text.Line(u.Why, maxSentence) }
