package files

import (
	"cmp"
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/snapshot"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// addSurroundings adds what other files say of the cluster's shape: a build
// log, cluster-data and snapshots, each overruling those before it. The
// account's own objects come last, and overrule them all.
func (r *run) addSurroundings(a *account) error {
	start := a.Events[0].Time
	var fromLogs, fromData []recording.Event
	var files []*snapshot.File
	var first *input
	var firstFacts recording.Facts
	for _, s := range r.sources {
		if s.objects != nil && s.objects.DescribesCluster() {
			files, a.used = append(files, s.objects), append(a.used, s.name)
		}
		facts, events := s.facts, &fromData
		if s.log != nil {
			facts, events = s.log.Facts, &fromLogs
		}
		if facts == (recording.Facts{}) {
			continue
		}
		if first == nil {
			first, firstFacts = s, facts
		}
		if differ(firstFacts.Platform, facts.Platform) || differ(firstFacts.Topology, facts.Topology) {
			return recording.SeveralRuns(first.name, s.name, "from different jobs: they name different platforms or topologies")
		}
		*events = append(*events, recording.Event{Time: start, Type: recording.FactsEvent, Facts: &facts})
		if !slices.Contains(a.used, s.name) {
			a.used = append(a.used, s.name)
		}
	}
	merged, err := snapshot.Merge(files)
	if err != nil {
		return err
	}
	fromSnapshot, nodes := merged.Surroundings(start)
	if len(fromLogs) > 0 && len(fromData)+len(fromSnapshot) == 0 {
		a.note(false, "The log's job type gives the topology (%s) and the platform (%s).",
			cmp.Or(firstFacts.Topology, "none"), cmp.Or(firstFacts.Platform, "none"))
	}
	if nodes > 0 && !shows(&a.Recording, recording.KindNode) {
		a.note(false, "The count of %s is a snapshot's, and may not be the peak.", text.Count(nodes, "node"))
	}
	if before := slices.Concat(fromLogs, fromData, fromSnapshot); len(before) > 0 {
		a.Events = append(before, a.Events...)
	}
	return nil
}

func differ(a, b string) bool { return a != "" && b != "" && a != b }
