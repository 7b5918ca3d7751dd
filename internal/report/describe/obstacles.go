package describe

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// obstaclesNamed is how many obstacles a line about an upgrade names.
const obstaclesNamed = 4

// Aside is said of an obstacle that is wrong without holding the upgrade up.
const Aside = "the upgrade is not waiting for this"

// ObstacleName reads like "budget shop/ledger".
func ObstacleName(o *result.Obstacle) string {
	if o.Kind == result.ObstacleRelease && o.Name == "unknown" {
		return "the release"
	}
	return text.Line(string(o.Kind)+" "+o.Name, 3*maxName)
}

// Obstacle is what follows the ObstacleName: what is wrong, why, when and for how
// long. Its message is abridged to messageLimit bytes.
func Obstacle(o *result.Obstacle, messageLimit int) string {
	when := span(o.From, o.To)
	if o.Open && o.To.After(o.From) {
		since := text.Clock(o.From)
		if o.To.Sub(o.From) >= 24*time.Hour {
			since = date(o.From)
		}
		when = fmt.Sprintf("since %s, for %s", since, text.Duration(o.To.Sub(o.From)))
	} else if !o.Open {
		when += ", cleared"
	}
	if o.Aside {
		when += "; " + Aside
	}
	return fmt.Sprintf("%s (%s, %s)", abridged(o.Message, messageLimit), reason(o.Reason), when)
}

// Chain is a root and all that it led to, each after its own cause.
type Chain struct {
	Root     *result.Obstacle
	Symptoms []*result.Obstacle
}

// Chains groups obstacles that are in a result's order.
func Chains(obstacles []result.Obstacle) []Chain {
	var chains []Chain
	for i := range obstacles {
		if o := &obstacles[i]; o.CausedBy == "" || len(chains) == 0 {
			chains = append(chains, Chain{Root: o})
		} else {
			chains[len(chains)-1].Symptoms = append(chains[len(chains)-1].Symptoms, o)
		}
	}
	return chains
}

// Effects has a line for each symptom, with word for what follows its name.
func (c Chain) Effects(word func(*result.Obstacle) string) []string {
	return some(c.Symptoms, "more symptom", func(o *result.Obstacle) string {
		return "so " + ObstacleName(o) + " " + word(o)
	})
}

// Details are the lines that go under the root: its Effects, and then the remedy.
func (c Chain) Details(word func(*result.Obstacle) string) []string {
	lines := c.Effects(word)
	if c.Root.Remedy != "" {
		lines = append(lines, "what to do: "+text.Line(c.Root.Remedy, 4*maxSentence))
	}
	return lines
}

// HeldUp says what the last upgrade was waiting for, as in "never finished: held up
// by budget shop/ledger", naming only the roots. It is "" unless that upgrade is unfinished.
func HeldUp(r *result.Result) string {
	if len(r.Upgrades) == 0 || !r.Upgrades[len(r.Upgrades)-1].Finished.IsZero() {
		return ""
	}
	holding := openNames(r, func(o *result.Obstacle) bool { return isRoot(o) && !o.Aside })
	awaited := openNames(r, func(o *result.Obstacle) bool { return !isFault(o) })
	switch {
	case len(holding) > 0 && r.Stopped:
		return "still under way: held up by " + text.List(holding, obstaclesNamed)
	case len(awaited) > 0 && r.Stopped:
		return "still under way: waiting for " + text.List(awaited, obstaclesNamed)
	case len(holding) > 0 && r.From.Equal(r.To):
		return "not finished: held up by " + text.List(holding, obstaclesNamed)
	case len(holding) > 0:
		return "never finished: held up by " + text.List(holding, obstaclesNamed)
	case len(awaited) > 0:
		return "not seen to finish: waiting for " + text.List(awaited, obstaclesNamed)
	}
	return ""
}

func isFault(o *result.Obstacle) bool { return o.Reason != result.Awaited }

func isRoot(o *result.Obstacle) bool { return isFault(o) && o.CausedBy == "" }

// openNames names the open obstacles that are wanted.
func openNames(r *result.Result, wanted func(*result.Obstacle) bool) []string {
	var open []result.Obstacle
	for i := range r.Obstacles {
		if o := &r.Obstacles[i]; o.Open && wanted(o) {
			open = append(open, *o)
		}
	}
	return ObstacleNames(open)
}

// ObstacleNames names each object once, in order.
func ObstacleNames(obstacles []result.Obstacle) []string {
	var names []string
	named := map[string]bool{}
	for i := range obstacles {
		if name := ObstacleName(&obstacles[i]); !named[name] {
			named[name] = true
			names = append(names, name)
		}
	}
	return names
}

// abridged is a message as one line of about limit bytes at most. It loses its middle,
// since a chain of errors begins with what failed and ends with why.
func abridged(message string, limit int) string {
	// A byte that is not printable is spelled with up to four.
	whole := text.Line(message, 4*len(message))
	if len(whole) <= limit {
		return whole
	}
	tail := len(whole) - limit/3
	for tail < len(whole) && !utf8.RuneStart(whole[tail]) {
		tail++
	}
	return strings.TrimSpace(text.Cut(whole[:tail], limit-limit/3-1) + " " + whole[tail:])
}
