package page

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
)

// clusterLanes are what went on around the operators. An empty one is left out.
func (b *builder) clusterLanes(axis timeline.Span) []lane {
	lanes := []lane{
		{Name: "Upgrade", Marks: b.upgradeMarks(axis)},
		{Name: "Node reboots", Marks: b.nodeMarks(axis)},
		{Name: "Scale-ups", Marks: b.joinMarks(axis)},
		{Name: "Recording gaps", Marks: b.gapMarks(axis)},
	}
	return slices.DeleteFunc(lanes, func(l lane) bool { return len(l.Marks) == 0 })
}

func plain(s timeline.Span, label, title string, lines ...string) stretch {
	return stretch{s, func() mark { return mark{Label: label, note: note{Title: title, Lines: lines}} }}
}

func release(version string) string { return text.Line(cmp.Or(version, "an unknown release"), maxName) }

func (b *builder) upgradeMarks(axis timeline.Span) []mark {
	var windows []stretch
	headlines := describe.Run(b.Result)
	for i, u := range b.Timeline.Upgrades {
		label := release(u.FromVersion) + " → " + release(u.ToVersion)
		if u.FromVersion == "" && u.ToVersion == "" {
			label = "upgrade"
		}
		for _, window := range u.Windows {
			lines := []string{"its window, " + when(window) + ", includes the time to settle"}
			if !u.Completed.IsZero() {
				lines = append(lines, "ClusterVersion said Completed at "+text.Clock(u.Completed))
			}
			windows = append(windows, plain(window, label, headlines[i], lines...))
		}
	}
	return b.marks(kindWindow, windows, axis)
}

func (b *builder) nodeMarks(axis timeline.Span) []mark {
	var phases, reboots, notReady []stretch
	for _, u := range b.Timeline.Upgrades {
		for _, phase := range u.Reboots {
			phases = append(phases, plain(phase, "", "Reboot phase "+when(phase), "from machine-config's turn until every unpaused pool is updated"))
		}
	}
	for _, n := range b.Timeline.Nodes {
		name := "Node " + text.Line(n.Name, maxName)
		for _, outage := range n.Outages {
			switch {
			case outage.Rebooted:
				reboots = append(reboots, plain(outage.Span, "", name+" rebooted "+when(outage.Span)))
			case !outage.Joining:
				notReady = append(notReady, plain(outage.Span, "", name+" was not Ready "+when(outage.Span)))
			}
		}
	}
	return slices.Concat(b.marks(kindRebootPhase, phases, axis), b.marks(kindNotReady, notReady, axis), b.marks(kindReboot, reboots, axis))
}

func (b *builder) joinMarks(axis timeline.Span) []mark {
	var joins []stretch
	for _, join := range b.Timeline.Joins {
		joins = append(joins, plain(join.Span, "",
			fmt.Sprintf("Node %s was added at %s", text.Line(join.Node, maxName), text.Clock(join.From)),
			"its window, until it had been Ready for the time to settle, lasts "+text.Duration(join.Duration())))
	}
	return b.marks(kindJoin, joins, axis)
}

func (b *builder) gapMarks(axis timeline.Span) []mark {
	var lossy, closed []stretch
	for _, gap := range b.Gaps {
		s := plain(timeline.Span{From: gap.From, To: gap.To}, "", describe.Gap(gap))
		if describe.Lossless(gap) {
			closed = append(closed, s)
		} else {
			lossy = append(lossy, s)
		}
	}
	return append(b.marks(kindClosedGap, closed, axis), b.marks(kindGap, lossy, axis)...)
}
