package rules

import "github.com/upgrade-conformance/upgrade-monitor/internal/sight"

// Set is the time in which the cluster was doing something, such as adding a worker.
// Its edges need not have been seen: it knows which time is surely in it and which only
// possibly, and keeps the two apart through And, Or and Minus.
type Set struct{ set sight.Set }

// And returns the time that is in both sets.
func (s Set) And(other Set) Set { return Set{s.set.And(other.set)} }

// Or returns the time that is in either set.
func (s Set) Or(other Set) Set { return Set{s.set.Or(other.set)} }

// Minus returns the time that is in s and not in other.
func (s Set) Minus(other Set) Set { return Set{s.set.Minus(other.set)} }

// Judged returns the upgrades' windows, or under scope "all" everything after installation.
func (p *Pass) Judged() Set { return Set{p.timeline.Judged} }

// Joining returns the time from each new worker's creation until it had been Ready for
// the policy's settling time.
func (p *Pass) Joining() Set { return Set{p.timeline.Joining} }

// Rebooting returns each upgrade's reboot phase, and under scope "all" any other reboot of a node.
func (p *Pass) Rebooting() Set { return Set{p.timeline.Rebooting} }

// OwnRollout returns the time in which the operator was rolling out its own update.
func (p *Pass) OwnRollout() Set { return Set{p.timeline.OwnRollout(p.operator)} }
