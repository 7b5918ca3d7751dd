package watch

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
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
	for _, f := range files {
		f.arrange()
		notes = append(notes, f.notes...)
	}
	if err := checkSomeObject(files); err != nil {
		return nil, err
	}
	notes = append(notes, correctClocks(files)...)

	var run File
	for _, f := range files {
		if !f.first.IsZero() {
			run.saw(f.first)
			run.saw(f.last)
		}
	}
	watches := map[recording.Kind][]*watch{}
	for _, f := range files {
		for _, w := range f.watches(run.first) {
			watches[w.kind] = append(watches[w.kind], w)
		}
	}
	var parts [][]recording.Event
	var remarks, nodes []recording.Event
	for _, kind := range slices.Sorted(maps.Keys(watches)) {
		folded := fold(kind, watches[kind], run.last)
		parts = append(parts, folded.events)
		if kind == recording.KindNode {
			nodes = folded.events
		}
		remarks = append(remarks, folded.notes(run.last, installed(watches))...)
		remarks = append(remarks, sourceEvent(kind, watches[kind], run.last))
	}
	var closing []recording.Event
	for _, note := range notes {
		closing = append(closing, recording.Event{Time: run.last, Type: recording.NoteEvent, Note: note})
	}
	closing = append(append(closing, remarks...), recording.Event{Time: run.last, Type: recording.Heartbeat})
	return interleave(append(parts, workloadEvents(files, nodes, run.last), closing)), nil
}

// interleave merges lists of events by time, and keeps the order within each.
func interleave(parts [][]recording.Event) []recording.Event {
	total := 0
	for _, part := range parts {
		total += len(part)
	}
	events := make([]recording.Event, 0, total)
	for range total {
		first := -1
		for i, part := range parts {
			if len(part) > 0 && (first < 0 || part[0].Time.Before(parts[first][0].Time)) {
				first = i
			}
		}
		events, parts[first] = append(events, parts[first][0]), parts[first][1:]
	}
	return events
}

// arrange puts a file with times in their order, and finds the ends of one that has none.
func (f *File) arrange() {
	if !f.untimed {
		slices.SortStableFunc(f.entries, byTime)
		return
	}
	for _, e := range f.entries {
		f.saw(e.earliest())
	}
}

// sourceEvent says how long a kind was seen, and how long its files go on.
func sourceEvent(kind recording.Kind, watches []*watch, end time.Time) recording.Event {
	seen := &recording.Source{Kind: kind, Present: true}
	for _, w := range watches {
		seen.LastEvent, seen.FileEnds = source.Later(seen.LastEvent, w.lastSeen), source.Later(seen.FileEnds, w.file.last)
	}
	// A watch with bookmarks is known to have been alive until the next was due.
	if end.Sub(seen.FileEnds) <= bookmarkPatience(watches)/2 {
		seen.FileEnds = time.Time{}
	}
	return recording.Event{Time: end, Type: recording.SourceEvent, Source: seen}
}

// installed reports whether the cluster was installed before it was first seen,
// so that it must have had operators.
func installed(watches map[recording.Kind][]*watch) bool {
	for _, w := range watches[recording.KindClusterVersion] {
		if len(w.list) > 0 {
			history := w.list[0].State.ClusterVersion.History
			return slices.ContainsFunc(history, func(h recording.HistoryEntry) bool { return h.Completed })
		}
	}
	return false
}

func byTime(a, b *entry) int { return a.at.Compare(b.at) }

func checkSomeObject(files []*File) error {
	var names []string
	for _, f := range files {
		if slices.ContainsFunc(f.entries, func(e *entry) bool { return e.State != nil }) {
			return nil
		}
		names = append(names, f.Name)
	}
	return fmt.Errorf("%s: no whole event is about a ClusterOperator, ClusterVersion, Infrastructure, Node or "+
		"MachineConfigPool; watch those kinds", text.List(names, 3))
}

// checkOneCluster goes by ClusterVersion, which is never created again.
func checkOneCluster(files []*File) error {
	var uid, name string
	for _, f := range files {
		i := slices.IndexFunc(f.entries, func(e *entry) bool {
			return e.State != nil && e.Kind == recording.KindClusterVersion
		})
		if i < 0 || f.entries[i].Meta().UID == "" {
			continue
		}
		if uid != "" && uid != f.entries[i].Meta().UID {
			return recording.SeveralRuns(name, f.Name, "from different clusters: ClusterVersion has another UID in each")
		}
		uid, name = f.entries[i].Meta().UID, f.Name
	}
	return nil
}
