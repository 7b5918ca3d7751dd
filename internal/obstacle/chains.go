package obstacle

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// nearest orders the kinds that can cause one thing, since a later one often acts through an earlier.
var nearest = []result.ObstacleKind{
	result.ObstacleBudget, result.ObstaclePod, result.ObstaclePool, result.ObstacleNode, result.ObstacleOperator,
}

// chains gives each state its nearest cause, and lists each root with all that it led to.
func (t *finder) chains() []result.Obstacle {
	states := distinct(t.states)
	// A budget that is only in the next upgrade's way has caused nothing, and there may be thousands.
	causes := slices.DeleteFunc(slices.Clone(states), func(s *badState) bool {
		return !slices.Contains(nearest, s.kind) || s.nextOnly && s.kind == result.ObstacleBudget
	})
	slices.SortStableFunc(causes, func(a, b *badState) int {
		return cmp.Or(cmp.Compare(slices.Index(nearest, a.kind), slices.Index(nearest, b.kind)),
			trueFirst(t.ofControlPlane(a), t.ofControlPlane(b)))
	})
	explaining := map[string][]*badState{}
	for _, c := range causes {
		for _, id := range c.explains {
			explaining[id] = append(explaining[id], c)
		}
	}
	for _, s := range states {
		id, causes := s.id(), causes
		if s.kind == result.ObstacleNode { // No cause of a node's is inferred, and there may be thousands.
			causes = explaining[id]
		}
		if i := slices.IndexFunc(causes, func(c *badState) bool { return t.leadsTo(c, s, id) && !c.follows(s) }); i >= 0 {
			s.cause, causes[i].symptoms = causes[i], append(causes[i].symptoms, s)
		}
	}
	for _, s := range states { // The upgrade waits for the cause of whatever it waits for.
		for cause := s.cause; cause != nil && !s.aside; cause = cause.cause {
			cause.aside = false
		}
	}
	roots := slices.DeleteFunc(states, func(s *badState) bool { return s.cause != nil })
	slices.SortStableFunc(roots, func(a, b *badState) int {
		return cmp.Or(trueFirst(a.Open, b.Open), trueFirst(!a.aside, !b.aside), t.precedence(a)-t.precedence(b))
	})
	return listed(roots)
}

// follows reports whether s is other, or one of its symptoms.
func (s *badState) follows(other *badState) bool {
	return s == other || s.cause != nil && s.cause.follows(other)
}

// listed puts each state before its symptoms.
func listed(states []*badState) (all []result.Obstacle) {
	for _, s := range states {
		o := result.Obstacle{
			Kind: s.kind, Name: s.name, Reason: s.reason, Message: s.message,
			From: s.From, To: s.To, Open: s.Open, Aside: s.aside,
		}
		if s.cause != nil {
			o.CausedBy = s.cause.id()
		} else {
			o.Remedy = s.remedy()
		}
		all = append(append(all, o), listed(s.symptoms)...)
	}
	return all
}

// precedence puts first what stops the release itself, and then the control plane's troubles.
func (t *finder) precedence(root *badState) int {
	switch {
	case root.rank <= rankManifest:
		return 0
	case root.rank >= rankAwaited:
		return 3
	case t.ofControlPlane(root):
		return 1
	}
	return 2
}

// ofControlPlane reports whether a chain reaches the control plane's machines or its own
// operators, or begins with an operator that the cluster-version operator blames.
func (t *finder) ofControlPlane(s *badState) bool {
	return s.kind == result.ObstacleNode && t.Node(s.name).ControlPlane ||
		s.kind == result.ObstaclePool && isRequired(t.Sight.Pools[s.name].Last()) ||
		s.isOperatorAtFault() && (slices.Contains(onControlPlane, s.name) || s.blamed && s.cause == nil) ||
		slices.ContainsFunc(s.symptoms, t.ofControlPlane)
}

func (s *badState) isOperatorAtFault() bool {
	return s.rank == rankOperatorUnwell || s.rank == rankOperatorOverdue
}

// leadsTo reports whether cause accounts for effect, which has the given ID.
func (t *finder) leadsTo(cause, effect *badState, id string) bool {
	together := cause.Open && effect.Open || !cause.Open && !effect.Open && cause.Overlaps(effect.Span)
	if !together || cause.rank == rankAwaited && effect.rank != rankAwaited {
		return false
	}
	switch {
	case slices.Contains(cause.explains, id):
		return effect.rank != rankOperatorNotUpgradeable
	case effect.rank == rankReleaseFailing:
		return cause.isOperatorAtFault() && slices.Contains(wordsOf(effect.message), cause.name)
	case cause.kind == result.ObstaclePool && effect.kind == result.ObstacleOperator && effect.name == sight.MachineConfig:
		return stopsMachineConfig(cause, t.Sight.Pools[cause.name].Last(), effect)
	case cause.kind == result.ObstacleNode:
		return t.nodeLeadsTo(t.Node(cause.name), cause, effect)
	}
	return false
}

// stopsMachineConfig follows its own test: it waits for the required pools, and fails on any that is Degraded.
func stopsMachineConfig(pool *badState, last *recording.Pool, operator *badState) bool {
	if operator.rank == rankOperatorNotUpgradeable || operator.rank == rankOperatorUnwell {
		return strings.Contains(strings.ToLower(operator.reason+operator.message), "pool") &&
			(isRequired(last) || pool.reason == degradedReason || operator.rank == rankOperatorNotUpgradeable)
	}
	return isRequired(last) || pool.reason == degradedReason
}

// What operators say when a node is away: of a workload that needs every node, and of any.
var (
	lacksNode = regexp.MustCompile(`(?i)daemon ?set|\bnodes?\b`)
	lacksPod  = regexp.MustCompile(`(?i)daemon ?set|node|pod|replica|instance|member|deployment`)
)

func (t *finder) nodeLeadsTo(n *timeline.Node, cause, effect *badState) bool {
	if effect.kind == result.ObstaclePool {
		pool := cmp.Or(t.Sight.Pools[effect.name].At(effect.To.Add(-1)), &recording.Pool{})
		byNode := pool.RenderDegraded.Status != recording.True && pool.BuildDegraded.Status != recording.True
		return n.Pool == effect.name && effect.reason != pausedReason &&
			(effect.reason != degradedReason || byNode && cause.rank == rankNodeDegraded)
	}
	since, away := t.awaySince(n, cause)
	// A node is drained before it goes down.
	after := away && !effect.From.Before(since.Add(-slowDrain))
	switch {
	case effect.kind == result.ObstaclePod && effect.node != "":
		return away && effect.node == n.Name && !slices.Contains(effect.explains, cause.id())
	case effect.kind == result.ObstaclePod: // It may have had no other node to go to, until this one was back.
		atEnd := n.At(effect.To)
		waited := effect.Open || atEnd == nil || !atEnd.Cordoned && !t.NotReady(atEnd)
		return after && waited && effect.hint != "" && n.ControlPlane == slices.Contains(mostlyOnControlPlane, effect.hint)
	case effect.kind == result.ObstacleBudget:
		// With its pods unseen, it counts if it ran short as the node went, or guards the control plane's.
		guard := n.ControlPlane && strings.HasPrefix(effect.name, "openshift-") && strings.Contains(effect.name, "guard")
		return away && effect.nextOnly && (guard || effect.reason == shortReason && effect.From.Sub(since).Abs() <= slowDrain)
	case effect.kind != result.ObstacleOperator || effect.rank == rankOperatorNotUpgradeable:
		return false
	case slices.Contains(wordsOf(effect.message), n.Name):
		return true
	case effect.name == sight.MachineConfig && effect.rank != rankOperatorUnwell:
		return n.ControlPlane
	case n.ControlPlane:
		return after && lacksPod.MatchString(effect.reason+" "+effect.message)
	}
	return after && !slices.Contains(mostlyOnControlPlane, effect.name) && lacksNode.MatchString(effect.message)
}

// awaySince says whether a node could not run its pods, and since when. The control
// plane has no node to spare, so there a drain is enough.
func (t *finder) awaySince(n *timeline.Node, s *badState) (since time.Time, away bool) {
	state := n.Last()
	if !s.Open {
		state = n.At(s.To.Add(-1))
	}
	switch {
	case state == nil:
		return s.From, false
	case t.NotReady(state):
		return cmp.Or(state.Ready.Since, s.From), true
	}
	return cmp.Or(state.CordonedSince, s.From), state.ControlPlane && state.Draining || pressure(state).Status != ""
}

var word = regexp.MustCompile(`\\n|[\w.-]*\w`)

// wordsOf returns those of a message that may be names. A log spells a line break as \n.
func wordsOf(message string) []string { return word.FindAllString(message, -1) }
