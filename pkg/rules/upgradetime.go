package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/vocabulary"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var upgradeTime = Rule{
	Name:     "upgrade-time",
	Sentence: "the upgrade should complete within the time limit",
	Level:    Informing,
	describe: func(p *Policy) string {
		var limits []string
		for _, name := range slices.Sorted(maps.Keys(p.UpgradeTime.Clusters)) {
			limits = append(limits, name+": "+text.Duration(p.UpgradeTime.Clusters[name]))
		}
		return fmt.Sprintf("One case for the whole run. An upgrade takes longer than %s from its start until the "+
			"ClusterVersion is Completed. The cluster's architecture, or else its topology, or else its platform, "+
			"may have a limit of its own (%s).", text.Duration(p.UpgradeTime.Default), strings.Join(limits, ", "))
	},
	Remedy:   "Start from the obstacles and the slowest stages in the summary. result.json has every operator's turn.",
	wholeRun: true,
	Check:    checkUpgradeTime,
}

func checkUpgradeTime(p *Pass) {
	lowest, limit, whose := p.upgradeLimits()
	if len(p.timeline.Upgrades) == 0 {
		p.Skip("no upgrade was seen")
	}
	for _, u := range p.timeline.Upgrades {
		work := p.timeline.ControlPlaneWork(u)
		if !p.surely(work.LongerThan(limit), func() sight.Cause { return work.Why[0] }) {
			if work.LongerThan(lowest) != sight.No {
				p.doubt(sight.Because(result.CauseNotShown,
					"its limit depends on a platform, topology or architecture that the input does not give"))
			}
			continue
		}
		took := work.Sure[0]
		verb := "took"
		if u.Completed.IsZero() {
			verb = "was not Completed after"
		}
		p.Report(result.Finding{
			From: took.From, To: took.To, Open: u.Completed.IsZero() && !u.Superseded,
			Releases: p.timeline.ReleasesOf(u),
			Message: fmt.Sprintf("the update to %s %s %s, over the limit of %s%s",
				u.ToVersion, verb, text.Duration(took.Duration()), text.Duration(limit), whose),
		})
	}
	p.needsWholeUpgrades()
}

// upgradeLimits returns the lowest and the highest limit that the cluster may have, by what is known of it.
func (p *Pass) upgradeLimits() (lowest, highest time.Duration, whose string) {
	c := &p.timeline.Cluster
	highest, whose = p.policy.upgradeLimit(c.Cluster)
	lowest = highest
	for name := range p.policy.UpgradeTime.Clusters {
		reading := c.Cluster
		switch {
		case c.Platform == "" && slices.Contains(vocabulary.Platforms, name):
			reading.Platform = name
		case len(c.Architectures) == 0 && slices.Contains(vocabulary.Architectures, name):
			reading.Architectures = []string{name}
		case name == singleReplica && p.timeline.MayBeSingleNode():
			reading.Topology = name
		}
		limit := p.policy.UpgradeLimit(reading)
		lowest = min(lowest, limit)
		if limit > highest {
			highest, whose = limit, ", the highest that the cluster could have"
		}
	}
	return lowest, highest, whose
}

// UpgradeLimit is how long an upgrade of the cluster may take until it is Completed.
func (p *Policy) UpgradeLimit(c result.Cluster) time.Duration {
	limit, _ := p.upgradeLimit(c)
	return limit
}

// upgradeLimit returns the cluster's limit, and words that say whose it is.
func (p *Policy) upgradeLimit(c result.Cluster) (limit time.Duration, whose string) {
	for _, name := range append(slices.Clone(c.Architectures), c.Topology, c.Platform) {
		if limit, ok := p.UpgradeTime.Clusters[name]; ok {
			return limit, " for " + name
		}
	}
	return p.UpgradeTime.Default, ""
}
