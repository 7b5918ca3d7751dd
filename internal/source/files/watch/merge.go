package watch

import (
	"fmt"
	"maps"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/apiobject"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// Events merges the files of one run by time, and uses them up.
func Events(files []*File) ([]recording.Event, error) {
	if err := checkOneCluster(files); err != nil {
		return nil, err
	}
	notes, err := dateUntimed(files)
	if err != nil {
		return nil, err
	}
	all := File{workloads: apiobject.Workloads{}}
	var names []string
	var pods []entry
	for i, f := range files {
		for k := range f.entries {
			e := &f.entries[k]
			if e.file = i; f.untimed {
				f.saw(e.at)
			}
			if e.pod != nil {
				pods = append(pods, *e)
			}
		}
		if !f.first.IsZero() {
			all.saw(f.first)
			all.saw(f.last)
		}
		others := slices.DeleteFunc(f.entries, func(e entry) bool { return e.pod != nil })
		if f.entries = nil; all.entries == nil {
			all.entries = others
		} else {
			all.entries = append(all.entries, others...)
		}
		maps.Copy(all.workloads, f.workloads)
		names, notes = append(names, f.Name), append(notes, f.notes...)
	}
	entries := all.entries
	if !slices.ContainsFunc(entries, func(e entry) bool { return e.state != nil }) {
		return nil, fmt.Errorf("%s: no whole event is about a ClusterOperator, ClusterVersion, Infrastructure, Node or MachineConfigPool; watch those kinds",
			text.List(names, 3))
	}
	sortByTime(entries)
	sortByTime(pods)
	groupBursts(entries)
	markFirstLists(entries, all.first)
	blameErrors(entries)

	events := append(fold(entries), lateStart(entries, all.first)...)
	events = append(events, podEvents(pods, all.workloads, all.last)...)
	for _, note := range append(notes, unlistedNotes(entries)...) {
		events = append(events, recording.Event{Time: all.last, Type: recording.NoteEvent, Note: note})
	}
	return append(events, recording.Event{Time: all.last, Type: recording.Heartbeat}), nil
}

func sortByTime(entries []entry) {
	byTime := func(a, b entry) int { return a.at.Compare(b.at) }
	if !slices.IsSortedFunc(entries, byTime) {
		slices.SortStableFunc(entries, byTime)
	}
}

// checkOneCluster goes by ClusterVersion, which is never created again.
func checkOneCluster(files []*File) error {
	var uid, name string
	for _, f := range files {
		i := slices.IndexFunc(f.entries, func(e entry) bool { return e.state != nil && e.kind == recording.KindClusterVersion })
		if i < 0 || f.entries[i].meta().UID == "" {
			continue
		}
		if uid != "" && uid != f.entries[i].meta().UID {
			return fmt.Errorf("%s and %s are from different clusters: ClusterVersion has another UID in each; check one run at a time", name, f.Name)
		}
		uid, name = f.entries[i].meta().UID, f.Name
	}
	return nil
}
