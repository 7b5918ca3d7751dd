package watch

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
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
	hasState := func(e *entry) bool { return e.State != nil }
	if !slices.ContainsFunc(files, func(f *File) bool { return slices.ContainsFunc(f.entries, hasState) }) {
		return nil, fmt.Errorf("%s: no whole event is about a ClusterOperator, ClusterVersion, Infrastructure, Node or "+
			"MachineConfigPool; watch those kinds", files[0].Name)
	}
	for _, f := range files {
		if f.tornNote != "" {
			notes = append(notes, f.tornNote)
		}
		if !f.untimed {
			slices.SortStableFunc(f.entries, byTime)
		}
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
	var events, closing []recording.Event
	for _, note := range notes {
		closing = append(closing, recording.Event{Time: run.last, Type: recording.NoteEvent, Note: note})
	}
	for _, kind := range slices.Sorted(maps.Keys(watches)) {
		folded := fold(kind, watches[kind], run.last, events)
		events, closing = folded.events, append(closing, folded.notes(run.last)...)
		closing = append(closing, sourceEvent(kind, watches[kind], run.last))
	}
	events = append(events, workloadEvents(files, events, run.last)...)
	slices.SortStableFunc(events, func(a, b recording.Event) int { return a.Time.Compare(b.Time) })
	return append(append(events, closing...), recording.Event{Time: run.last, Type: recording.Heartbeat}), nil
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

func byTime(a, b *entry) int { return a.at.Compare(b.at) }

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
