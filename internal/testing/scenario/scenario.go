// Package scenario writes recordings for tests, as timelines in relative time:
//
//	s := scenario.New("etcd", "dns")
//	s.At("1m").StartUpgrade("4.21.1")
//	s.At("5m").Blip("etcd", scenario.Degraded, "Slow", "3s")
//	s.At("9m").FinishUpgrade()
//
// Steps must come in the order of their times, but for the end of a Blip.
package scenario

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// Installed is the release that a scenario begins at.
const Installed = "4.20.8"

// Start is when every scenario begins.
var Start = time.Date(2026, time.March, 2, 10, 0, 0, 0, time.UTC)

// Time is the moment at an offset such as "5m30s".
func Time(offset string) time.Time { return Start.Add(duration(offset)) }

func duration(s string) time.Duration {
	d, err := time.ParseDuration(s)
	if err != nil {
		panic(err)
	}
	return d
}

// Scenario is a cluster's history. Each step returns it, for chaining.
type Scenario struct {
	header recording.Header
	now    time.Time
	events []recording.Event
	// later holds the steps that are due after now.
	later []step

	names     []string
	operators map[string]recording.Operator
	nodes     map[string]recording.Node
	pools     map[string]recording.Pool
	version   recording.ClusterVersion
}

type step struct {
	at time.Time
	do func()
}

// New returns a healthy, highly available cluster on AWS with these operators,
// which RollOutRest takes in this order. It has the nodes master-0 to master-2
// and worker-0 to worker-2, and the pools master and worker. Whatever is done
// before the first At is part of the first list.
func New(operators ...string) *Scenario {
	s := &Scenario{
		header: recording.Header{
			Format:        recording.FormatName,
			FormatVersion: recording.FormatVersion,
			Fidelity:      recording.Full,
		},
		now:       Start.Add(-time.Hour),
		operators: map[string]recording.Operator{},
		nodes:     map[string]recording.Node{},
		pools:     map[string]recording.Pool{},
		version:   recording.ClusterVersion{Meta: recording.Meta{Name: "version"}},
	}
	s.Topology("HighlyAvailable", "HighlyAvailable", "AWS")
	s.EditVersion(func(v *recording.ClusterVersion) {
		v.History = []recording.HistoryEntry{
			{Version: Installed, Completed: true, Started: s.now.Add(-time.Hour), Ended: s.now},
		}
	})
	for _, name := range operators {
		s.CreateOperator(name).Healthy(name, Installed)
	}
	for _, role := range []string{"master", "worker"} {
		for _, suffix := range []string{"-0", "-1", "-2"} {
			s.AddNode(role+suffix).NodeReady(role+suffix, true)
			s.EditNode(role+suffix, func(n *recording.Node) { n.ControlPlane = role == "master" })
		}
		s.PoolUpdated(role, true)
	}
	s.now = Start.Add(-30 * time.Minute)
	return s
}

// At moves to an offset from Start.
func (s *Scenario) At(offset string) *Scenario {
	at := Time(offset)
	if at.Before(s.now) {
		panic("scenario: " + offset + " is in the past")
	}
	slices.SortStableFunc(s.later, func(a, b step) int { return a.at.Compare(b.at) })
	for len(s.later) > 0 && !s.later[0].at.After(at) {
		next := s.later[0]
		s.now, s.later = next.at, s.later[1:]
		next.do()
	}
	s.now = at
	return s
}

// Add records any event at the present time.
func (s *Scenario) Add(e recording.Event) *Scenario {
	e.Time = s.now
	s.events = append(s.events, e)
	return s
}

// Recording is what a monitor would have recorded from Start until the present time.
func (s *Scenario) Recording() *recording.Recording { return s.RecordingFrom("0s") }

// RecordingFrom is what a monitor would have recorded, had it started at an offset.
func (s *Scenario) RecordingFrom(offset string) *recording.Recording {
	start := Time(offset)
	var events []recording.Event
	for _, e := range s.events {
		kind, meta := e.Object()
		if e.Time.Before(start) {
			events = slices.DeleteFunc(events, func(old recording.Event) bool {
				oldKind, oldMeta := old.Object()
				return kind != "" && oldKind == kind && oldMeta.Name == meta.Name
			})
			e.Time = start
			if e.Type == recording.Deleted {
				continue
			} else if kind != "" {
				e.Type = recording.Initial
			}
		}
		events = append(events, e)
	}
	end := recording.Event{Time: slices.MaxFunc([]time.Time{s.now, start}, time.Time.Compare), Type: recording.Heartbeat}
	return &recording.Recording{Header: s.header, Events: append(events, end)}
}

// Snapshot is the state at the present time.
func (s *Scenario) Snapshot() *recording.Recording {
	rec := s.RecordingFrom(s.now.Add(time.Millisecond).Sub(Start).String())
	rec.Header.Fidelity = recording.Snapshot
	return rec
}

// Probe records a probe's new state.
func (s *Scenario) Probe(name string, state recording.ProbeState) *Scenario {
	p := &recording.Probe{Name: name, State: state}
	if state == recording.ProbeDown {
		p.Why = "it answered 503"
	}
	return s.Add(recording.Event{Type: recording.ProbeEvent, Probe: p})
}

// LoseSight says that a kind has not been seen since an offset.
func (s *Scenario) LoseSight(kind recording.Kind, since string) *Scenario {
	gap := &recording.Gap{Kind: kind, From: Time(since), Closure: recording.Open}
	return s.Add(recording.Event{Type: recording.GapEvent, Gap: gap})
}
