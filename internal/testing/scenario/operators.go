package scenario

import (
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// Condition names an operator's condition.
type Condition int

// The conditions that rules read.
const (
	Available Condition = iota
	Degraded
	Progressing
)

func (c Condition) of(o *recording.Operator) *recording.Condition {
	return [...]*recording.Condition{&o.Available, &o.Degraded, &o.Progressing}[c]
}

func (s *Scenario) set(c *recording.Condition, status recording.Status, reason, message string) {
	if c.Status != status {
		c.Since = s.now.Truncate(time.Second)
	}
	c.Status, c.Reason, c.Message = status, reason, message
}

func statusOf(yes bool) recording.Status {
	if yes {
		return recording.True
	}
	return recording.False
}

// EditOperator changes an operator in one write.
func (s *Scenario) EditOperator(name string, change func(*recording.Operator)) *Scenario {
	o, ok := s.operators[name]
	if !ok {
		panic("scenario: no operator " + name)
	}
	o.Versions = slices.Clone(o.Versions)
	change(&o)
	s.operators[name] = o
	return s.Add(recording.Event{Type: recording.Changed, Operator: &o})
}

// CreateOperator creates a payload operator with no status, in the namespace openshift-NAME.
func (s *Scenario) CreateOperator(name string) *Scenario {
	s.names = append(s.names, name)
	s.operators[name] = recording.Operator{
		Meta:    recording.Meta{Name: name, Created: s.now},
		Payload: true, AllConditions: true, Namespaces: []string{"openshift-" + name},
	}
	return s.EditOperator(name, func(*recording.Operator) {})
}

// DeleteOperator deletes an operator.
func (s *Scenario) DeleteOperator(name string) *Scenario {
	s.names = slices.DeleteFunc(s.names, func(n string) bool { return n == name })
	return s.Add(recording.Event{Type: recording.Deleted, Operator: &recording.Operator{Meta: recording.Meta{Name: name}}})
}

// Healthy puts every condition at rest, with the operator at a version.
func (s *Scenario) Healthy(name, version string) *Scenario {
	return s.EditOperator(name, func(o *recording.Operator) {
		for _, c := range []Condition{Available, Degraded, Progressing} {
			s.set(c.of(o), statusOf(c == Available), "AsExpected", "")
		}
		o.Versions = []recording.Version{{Name: "operator", Version: version}}
	})
}

// Set sets a condition.
func (s *Scenario) Set(name string, c Condition, status recording.Status, reason, message string) *Scenario {
	return s.EditOperator(name, func(o *recording.Operator) { s.set(c.of(o), status, reason, message) })
}

// SetType sets a condition of any type.
func (s *Scenario) SetType(name, conditionType string, status recording.Status, reason, message string) *Scenario {
	if c := slices.Index([]string{"Available", "Degraded", "Progressing"}, conditionType); c >= 0 {
		return s.Set(name, Condition(c), status, reason, message)
	}
	return s.EditOperator(name, func(o *recording.Operator) {
		c := recording.TypedCondition{Type: conditionType, Condition: o.Condition(conditionType)}
		s.set(&c.Condition, status, reason, message)
		others := slices.DeleteFunc(slices.Clone(o.Conditions), func(old recording.TypedCondition) bool {
			return old.Type == c.Type
		})
		o.Conditions = slices.Concat(others, []recording.TypedCondition{c})
	})
}

// Flip takes a condition from rest: Available to False, the others to True.
func (s *Scenario) Flip(name string, c Condition, reason string) *Scenario {
	return s.Set(name, c, statusOf(c != Available), reason, "because of "+reason)
}

// Recover undoes Flip.
func (s *Scenario) Recover(name string, c Condition) *Scenario {
	return s.Set(name, c, statusOf(c == Available), "AsExpected", "")
}

// Blip flips a condition, and recovers it after a while.
func (s *Scenario) Blip(name string, c Condition, reason, lasting string) *Scenario {
	s.later = append(s.later, step{s.now.Add(duration(lasting)), func() { s.Recover(name, c) }})
	return s.Flip(name, c, reason)
}

// Version sets one of an operator's versions.
func (s *Scenario) Version(name, operand, version string) *Scenario {
	return s.EditOperator(name, func(o *recording.Operator) {
		o.Versions = slices.DeleteFunc(o.Versions, func(v recording.Version) bool { return v.Name == operand })
		o.Versions = append(o.Versions, recording.Version{Name: operand, Version: version})
	})
}

// Done moves operators' own versions to the target.
func (s *Scenario) Done(names ...string) *Scenario {
	for _, name := range names {
		s.Version(name, "operator", s.version.History[0].Version)
	}
	return s
}

// RollOutRest has every payload operator that is not yet at the target get there at once.
func (s *Scenario) RollOutRest() *Scenario {
	for _, name := range s.names {
		if o := s.operators[name]; o.Payload && o.Version("operator") != s.version.History[0].Version {
			s.Done(name)
		}
	}
	return s
}

// EditVersion changes the ClusterVersion in one write.
func (s *Scenario) EditVersion(change func(*recording.ClusterVersion)) *Scenario {
	v := s.version
	v.History = slices.Clone(v.History)
	change(&v)
	s.version = v
	return s.Add(recording.Event{Type: recording.Changed, ClusterVersion: &v})
}

// StartUpgrade opens an upgrade, or retargets one.
func (s *Scenario) StartUpgrade(version string) *Scenario {
	return s.EditVersion(func(v *recording.ClusterVersion) {
		now := s.now.Truncate(time.Second)
		if v.History[0].Ended.IsZero() {
			v.History[0].Ended = now
		}
		image := "release@" + now.Format("150405")
		v.History = slices.Insert(v.History, 0, recording.HistoryEntry{Version: version, Image: image, Started: now})
		s.set(&v.Progressing, recording.True, "", "Working towards "+version)
	})
}

// WaitOn has the CVO name the operators that it is waiting on.
func (s *Scenario) WaitOn(names ...string) *Scenario {
	return s.Say("waiting on " + strings.Join(names, ", "))
}

// Say sets the end of the CVO's Progressing message.
func (s *Scenario) Say(words string) *Scenario {
	return s.EditVersion(func(v *recording.ClusterVersion) {
		v.Progressing.Message = "Working towards " + v.History[0].Version + ": 1 of 9 done (11% complete), " + words
	})
}

// Complete marks the newest history entry Completed.
func (s *Scenario) Complete() *Scenario {
	return s.EditVersion(func(v *recording.ClusterVersion) {
		v.History[0].Completed, v.History[0].Ended = true, s.now.Truncate(time.Second)
		s.set(&v.Progressing, recording.False, "", "Cluster version is "+v.History[0].Version)
	})
}

// FinishUpgrade is RollOutRest and Complete.
func (s *Scenario) FinishUpgrade() *Scenario { return s.RollOutRest().Complete() }
