package status

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Gate is what the caller is about to do, and which risks it takes.
type Gate struct {
	// To is the version of the next upgrade, or "" if that may be any.
	To string
	// Accept has globs of KIND/NAME. A star matches a slash too.
	Accept []string
}

var kinds = []string{
	string(result.ObstacleBudget), string(result.ObstacleManifest), string(result.ObstacleNode),
	string(result.ObstacleOperator), string(result.ObstaclePod), string(result.ObstaclePool),
	string(result.ObstacleRelease), string(result.ObstacleRisk),
}

// Validate refuses a version that is none, and a glob that no obstacle could match.
func (g *Gate) Validate() error {
	g.To = strings.TrimPrefix(g.To, "v")
	if _, err := version.ParseSemantic(g.To); err != nil && g.To != "" {
		return fmt.Errorf("--to %q is not a version; write one such as 4.21.1", g.To)
	}
	for _, glob := range g.Accept {
		kind, name, _ := strings.Cut(glob, "/")
		if _, err := path.Match(hideSlashes(glob), ""); errors.Is(err, path.ErrBadPattern) {
			return fmt.Errorf("--accept %q is not a glob: it has a [ that is not closed, or ends with a backslash", glob)
		}
		if name == "" || !slices.ContainsFunc(kinds, func(known string) bool { return matches(kind, known) }) {
			return fmt.Errorf("--accept %q is not KIND/NAME, such as 'budget/shop/*'; the kinds are %s",
				glob, strings.Join(kinds, ", "))
		}
	}
	return nil
}

func hideSlashes(s string) string { return strings.ReplaceAll(s, "/", "\x00") }

func matches(glob, id string) bool {
	matched, _ := path.Match(hideSlashes(glob), hideSlashes(id)) // Validate has seen to the syntax.
	return matched
}

func (g *Gate) accepts(id string) bool {
	return slices.ContainsFunc(g.Accept, func(glob string) bool { return matches(glob, id) })
}

// accept marks the obstacles that a glob names, and returns a note for each glob that names none.
// A symptom is not accepted with its cause, since it may have another. A pod that is named only
// to explain something is accepted with that.
func (g *Gate) accept(obstacles []result.Obstacle, budgets []recording.Budget) (notes []string) {
	for _, glob := range g.Accept {
		used := slices.ContainsFunc(budgets, func(b recording.Budget) bool {
			return b.MayOverlap != "" && matches(glob, budgetID(b.Key()))
		})
		for i := range obstacles {
			if o := &obstacles[i]; matches(glob, o.ID()) {
				o.Accepted, used = true, true
			}
		}
		if !used {
			notes = append(notes, "No obstacle matches the accepted "+glob+".")
		}
	}
	explained := map[string]bool{}
	for i := range slices.Backward(obstacles) { // Symptoms come after their cause.
		o := &obstacles[i]
		o.Accepted = o.Accepted || o.Kind == result.ObstaclePod && explained[o.ID()]
		others, known := explained[o.CausedBy]
		explained[o.CausedBy] = o.Accepted && (others || !known)
	}
	return notes
}

// Outcome is Fail if an obstacle is not accepted, and Pass only if all that decides was seen.
func (s *Status) Outcome() result.Outcome {
	switch {
	case slices.ContainsFunc(s.Obstacles, func(o result.Obstacle) bool { return !o.Accepted }):
		return result.Fail
	case slices.ContainsFunc(s.Unchecked, func(u Unchecked) bool { return u.Needed }):
		return result.Inconclusive
	}
	return result.Pass
}
