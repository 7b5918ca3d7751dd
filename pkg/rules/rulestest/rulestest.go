// Package rulestest tests a rule with a timeline in relative time:
//
//	cluster := rulestest.NewCluster("etcd", "dns")
//	cluster.At("1m").StartUpgrade("4.21.1")
//	cluster.At("5m").Set("etcd", "Upgradeable", "False", "Quorum")
//	cluster.At("9m").FinishUpgrade()
//	cluster.Expect(t, upgradeable, rulestest.Outcomes{"etcd": result.Fail})
//
// Steps must come in the order of their times. A step that makes no sense, such as
// one for an operator that does not exist, panics.
package rulestest

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/scenario"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

// Cluster is a cluster's history. Each step returns it, for chaining.
type Cluster struct {
	scenario *scenario.Scenario
	snapshot bool
}

// NewCluster returns a healthy, highly available cluster at 4.20.8 with these
// operators, and the nodes master-0 to master-2 and worker-0 to worker-2. What is
// done before the first At was so when watching began.
func NewCluster(operators ...string) *Cluster { return &Cluster{scenario: scenario.New(operators...)} }

// Time is the moment at an offset such as "5m30s", to compare findings with.
func Time(offset string) time.Time { return scenario.Time(offset) }

// At moves on to an offset from the start.
func (c *Cluster) At(offset string) *Cluster {
	c.scenario.At(offset)
	return c
}

// StartUpgrade opens an upgrade, or gives one a new target.
func (c *Cluster) StartUpgrade(version string) *Cluster {
	c.scenario.StartUpgrade(version)
	return c
}

// BeginTurn has the cluster-version operator say that it is waiting on the operators.
func (c *Cluster) BeginTurn(operators ...string) *Cluster {
	c.scenario.WaitOn(operators...)
	return c
}

// EndTurn has the operators report the upgrade's target.
func (c *Cluster) EndTurn(operators ...string) *Cluster {
	c.scenario.Done(operators...)
	return c
}

// FinishUpgrade ends every turn that is left, and completes the upgrade.
func (c *Cluster) FinishUpgrade() *Cluster {
	c.scenario.FinishUpgrade()
	return c
}

// Set sets an operator's condition of any type to "True", "False" or "Unknown".
func (c *Cluster) Set(operator, condition, status, reason string) *Cluster {
	c.scenario.SetType(operator, condition, recording.Status(status), reason, "because of "+reason)
	return c
}

// SetVersion sets an entry of an operator's status.versions.
func (c *Cluster) SetVersion(operator, name, version string) *Cluster {
	c.scenario.Version(operator, name, version)
	return c
}

// AddNode creates a worker, which is Ready at once.
func (c *Cluster) AddNode(name string) *Cluster {
	c.scenario.AddNode(name).NodeReady(name, true)
	return c
}

// Reboot takes a node down, and brings it back after a while such as "3m".
func (c *Cluster) Reboot(node, lasting string) *Cluster {
	c.scenario.Reboot(node, lasting)
	return c
}

// UnseenSince says that anything may have happened to the operators and the nodes
// from an offset until now.
func (c *Cluster) UnseenSince(offset string) *Cluster {
	for _, kind := range []recording.Kind{recording.KindOperator, recording.KindNode} {
		gap := &recording.Gap{Kind: kind, From: Time(offset), Cause: "the test says so", Closure: recording.Lost}
		c.scenario.Add(recording.Event{Type: recording.GapEvent, Gap: gap})
	}
	return c
}

// AsSnapshot has rules see the last moment alone, as in a must-gather.
func (c *Cluster) AsSnapshot() *Cluster {
	c.snapshot = true
	return c
}

// T is the part of testing.TB that is used. Ginkgo's GinkgoT has it too.
type T interface {
	Helper()
	Errorf(format string, args ...any)
}

// Outcomes holds an outcome for each operator that does not pass.
type Outcomes map[string]result.Outcome

// Expect holds the rule against the history so far, and fails the test on any
// outcome that is missing or surplus. It returns each operator's case.
func (c *Cluster) Expect(t T, rule rules.Rule, want Outcomes) map[string]result.Case {
	t.Helper()
	cases, err := c.judge(rule)
	if err != nil {
		t.Errorf("%v", err)
		return cases
	}
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		if got, expected := cases[name], cmp.Or(want[name], result.Pass); got.Outcome != expected {
			t.Errorf("%s on %s: the outcome is %s, not %s (%d findings; %q)",
				rule.Name, name, got.Outcome, expected, len(got.Findings), got.Unseen+got.Detail)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if _, exists := cases[name]; !exists {
			t.Errorf("the cluster has no operator %s", name)
		}
	}
	return cases
}

func (c *Cluster) judge(rule rules.Rule) (map[string]result.Case, error) {
	policy, err := rules.LoadPolicy("default", rule)
	if err != nil {
		return nil, err
	}
	rec := c.scenario.Recording()
	if c.snapshot {
		rec = c.scenario.Snapshot()
	}
	judgement := (&judge.Judge{Policy: policy}).Evaluate(rec)
	cases := map[string]result.Case{}
	for _, judged := range judgement.Cases {
		if judged.Rule == rule.Name {
			cases[judged.Operator] = judged
		}
	}
	return cases, judgement.Err
}
