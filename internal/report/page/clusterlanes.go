package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// clusterLanes are what went on around the operators. An empty one is left out.
func (b *builder) clusterLanes(wholeRun []*result.Case, axis timeline.Span) []lane {
	upgrade := clusterLane("Upgrade", append(b.upgradeMarks(axis), b.caseMarks(wholeRun, axis)...))
	lanes := slices.Concat([]lane{upgrade}, b.obstacleLanes(axis), b.probeLanes(axis), []lane{
		clusterLane("Scale-ups", b.joinMarks(axis)),
		clusterLane("Recording gaps", b.gapMarks(axis)),
		clusterLane("Reboot phase", b.phaseMarks(axis)),
	})
	return slices.DeleteFunc(lanes, func(l lane) bool { return len(l.Marks) == 0 && l.Aside == "" })
}

func clusterLane(name string, marks []mark) lane {
	return lane{Kind: wholeClusterLane, ID: "cluster:" + describe.AddressPart(name), Name: name, Marks: marks}
}

func plain(s timeline.Span, label, title string, lines ...string) stretch {
	return stretch{Span: s, word: func() mark { return mark{Label: label, note: note{Title: title, Lines: lines}} }}
}

func release(version string) string { return text.Line(cmp.Or(version, "an unknown release"), maxName) }

// hopName reads on from "the", as in "rollback from 4.21.1 to 4.20.8".
func (b *builder) hopName(hop int) string {
	if u := b.Upgrades[hop]; u.Kind == "" {
		return "update to " + release(u.ToVersion)
	}
	name := describe.Hop(b.Result, hop)
	return strings.ToLower(name[:1]) + name[1:]
}

func (b *builder) hopLabel(hop int) string {
	u := b.Upgrades[hop]
	switch {
	case u.FromVersion == "" && u.ToVersion == "":
		return "Upgrade"
	case u.Kind != "" || u.FromVersion == u.ToVersion:
		return describe.Hop(b.Result, hop)
	}
	return release(u.FromVersion) + " → " + release(u.ToVersion)
}

func (b *builder) upgradeMarks(axis timeline.Span) []mark {
	var windows []stretch
	headlines := describe.Run(b.Result)
	for i, u := range b.Timeline.Upgrades {
		for _, window := range u.Windows {
			lines := []string{"its window, " + b.when(window) + ", includes the time to settle"}
			if !u.Completed.IsZero() {
				lines = append(lines, "ClusterVersion said Completed at "+b.clock(u.Completed))
			}
			windows = append(windows, plain(window, b.hopLabel(i), headlines[i], lines...))
		}
	}
	return b.marks(kindWindow, windows, axis)
}

func (b *builder) phaseMarks(axis timeline.Span) []mark {
	var phases []stretch
	for _, u := range b.Timeline.Upgrades {
		for _, phase := range u.Reboots {
			phases = append(phases, plain(phase, "", "Reboot phase "+b.when(phase),
				"from machine-config's turn until every unpaused pool is updated"))
		}
	}
	return b.marks(kindRebootPhase, phases, axis)
}

func (b *builder) joinMarks(axis timeline.Span) []mark {
	var joins []stretch
	for _, join := range b.Timeline.Joins {
		joins = append(joins, plain(join.Span, "",
			fmt.Sprintf("Node %s was added at %s", text.Line(join.Node, maxName), b.clock(join.From)),
			"its window, until it had been Ready for the time to settle, lasts "+text.Duration(join.Duration())))
	}
	return b.marks(kindJoin, joins, axis)
}

func (b *builder) gapMarks(axis timeline.Span) []mark {
	var lossy, closed []stretch
	for _, gap := range b.Gaps {
		s := plain(timeline.Span{From: gap.From, To: gap.To}, "", b.dated(describe.Gap(gap), gap.From))
		if describe.Lossless(gap) {
			closed = append(closed, s)
		} else {
			lossy = append(lossy, s)
		}
	}
	return append(b.marks(kindClosedGap, closed, axis), b.marks(kindGap, lossy, axis)...)
}
