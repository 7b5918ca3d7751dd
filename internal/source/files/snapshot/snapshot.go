package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/apiobject"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// Snapshot is the objects of several files, each once.
type Snapshot struct {
	// objects is sorted by ID.
	objects []*object
	// listed are the budgets of the files that can have held every namespace's.
	listed []*apiobject.Object
	notes  []string
}

// nestedArchive is an Insights archive in a must-gather. Its name has its date.
var nestedArchive = regexp.MustCompile(`(?:^|/)insights-data/(?:[^/]+/)*?(insights-\d[^/]*)/`)

// current leaves out the Insights archives in a must-gather, which are from earlier hours
// and hold objects that have since been deleted. With nothing else, it keeps the newest.
func current(files []*File) []*File {
	archives, newest := map[string][]*File{}, ""
	for _, f := range files {
		name := ""
		if match := nestedArchive.FindStringSubmatch(filepath.ToSlash(f.Name)); match != nil {
			name = match[1]
		}
		archives[name], newest = append(archives[name], f), max(newest, name)
	}
	own, archived := archives[""], archives[newest]
	needed := slices.ContainsFunc(archived, (*File).Judgeable) && !slices.ContainsFunc(own, (*File).Judgeable)
	if needed || len(own) == 0 {
		return slices.Concat(own, archived)
	}
	return own
}

// gatheredBudgets is where a must-gather and an Insights archive keep those of the namespaces that they chose.
var gatheredBudgets = regexp.MustCompile(`(?:^|/)(?:namespaces/[^/]+/policy|config/pdbs)/`)

// Merge keeps the newest state of each object. It refuses files that are from different clusters.
func Merge(files []*File) (*Snapshot, error) {
	s, kept := &Snapshot{}, current(files)
	if len(kept) < len(files) {
		s.notes = append(s.notes, "The must-gather's older Insights archives were left out.")
	}
	newest, superseded := map[string]*object{}, map[string]bool{}
	for _, f := range kept {
		for _, o := range f.objects {
			if o.Kind == recording.KindBudget && !gatheredBudgets.MatchString(filepath.ToSlash(f.Name)) {
				s.listed = append(s.listed, &o.Object)
			}
			before := cmp.Or(newest[o.ID], o)
			if o.State != nil && !before.State.SameState(o.State) {
				superseded[o.ID] = true
				// A node can be replaced under its name.
				if a, b := before.Meta().UID, o.Meta().UID; o.Kind != recording.KindNode && a != "" && b != "" && a != b {
					return nil, recording.SeveralRuns(before.file.Name, f.Name,
						"from different clusters: "+text.Line(o.ID, 300)+" has another UID in each")
				}
			}
			if cmp.Or(cmp.Compare(o.Revision, before.Revision), o.newest.Compare(before.newest)) >= 0 {
				newest[o.ID] = o
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(newest)) {
		s.objects = append(s.objects, newest[id])
	}
	if len(superseded) > 0 {
		s.notes = append(s.notes, fmt.Sprintf("The input has several states of %s; the newest of each was judged.",
			text.List(slices.Sorted(maps.Keys(superseded)), 3)))
	}
	if !s.has(recording.KindClusterVersion) {
		s.notes = append(s.notes, "The input has no ClusterVersion, so it shows no upgrade; "+
			`add the output of "oc get clusterversion -o yaml".`)
	}
	return s, nil
}

func (s *Snapshot) has(kind recording.Kind) bool {
	return slices.ContainsFunc(s.objects, func(o *object) bool { return o.Kind == kind })
}

// Events returns every object as an initial state, at one time. gathered is when a
// must-gather began, or zero, and saved is when the files were written.
func (s *Snapshot) Events(gathered, saved time.Time) []recording.Event {
	taken, why := s.taken(gathered, saved)
	var events []recording.Event
	var others []*apiobject.Object
	for _, o := range s.objects {
		if o.State != nil {
			events = append(events, *o.State)
		} else {
			others = append(others, &o.Object)
		}
	}
	workloads := apiobject.NewWorkloads(others)
	for _, o := range others {
		events = append(events, workloads.Take(o, false, taken)...)
	}
	for i := range events {
		events[i].Time, events[i].Type = taken, recording.Initial
		if node := events[i].Node; node != nil && node.Draining {
			events = append(events, recording.Event{Time: taken, Type: recording.DrainEvent, Drain: workloads.Drain(node.Name)})
		}
	}
	if s.has(recording.KindPod) {
		present := &recording.Source{Kind: recording.KindPod, Present: true}
		events = append(events, recording.Event{Time: taken, Type: recording.SourceEvent, Source: present})
	}
	lacking := "a must-gather or an Insights archive has only some namespaces' budgets, and lacks users'"
	if len(s.listed) > 0 {
		lacking = apiobject.OfOneNamespace(s.listed)
	}
	events = append(events, workloads.End(lacking, taken)...)
	dated := fmt.Sprintf("The snapshot is dated %s, %s.", taken.Format(time.RFC3339), why)
	for _, note := range slices.Insert(s.notes, 0, dated) {
		events = append(events, recording.Event{Time: taken, Type: recording.NoteEvent, Note: note})
	}
	return events
}

// Surroundings returns what the snapshot adds to a richer account of the same
// cluster that starts at the given time: its shape, but none of its status.
func (s *Snapshot) Surroundings(at time.Time) (events []recording.Event, nodes int) {
	var architectures []string
	for _, o := range s.objects {
		if o.Kind == recording.KindNode {
			architectures = append(architectures, o.State.Node.Architecture)
		}
		if o.Kind == recording.KindInfrastructure {
			events = append(events, recording.Event{Time: at, Type: recording.Initial, Infrastructure: o.State.Infrastructure})
		}
	}
	if len(architectures) == 0 {
		return events, 0
	}
	facts := &recording.Facts{Nodes: len(architectures)}
	if len(slices.Compact(architectures)) == 1 {
		facts.Architecture = architectures[0]
	}
	return append(events, recording.Event{Time: at, Type: recording.FactsEvent, Facts: facts}), facts.Nodes
}

var gatherStamp = regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)? [+-]\d{4}`)

// GatherTime reads a must-gather's timestamp file, or returns zero. Its first
// line is the start, which is about when the operators were saved.
func GatherTime(head []byte) time.Time {
	at, _ := time.Parse("2006-01-02 15:04:05 -0700", string(gatherStamp.Find(head))) // Zero says that it is none.
	return at.UTC().Truncate(time.Second)
}

// taken estimates when the snapshot was taken, erring early, and says by what.
func (s *Snapshot) taken(gathered, saved time.Time) (at time.Time, by string) {
	var newest, judged time.Time
	var made []time.Time
	controlPlane := false
	for _, o := range s.objects {
		newest = source.Later(newest, o.newest)
		if o.IsJudged() {
			judged = source.Later(judged, o.newest)
		} else if o.Kind == recording.KindNode || o.Kind == recording.KindPool {
			made = append(made, o.Meta().Created)
			controlPlane = controlPlane || o.Kind == recording.KindPool || o.State.Node.ControlPlane
		}
	}
	by = "its newest timestamp"
	// No cluster replaces all its machines without its operators stirring.
	if controlPlane && !judged.IsZero() && slices.MinFunc(made, time.Time.Compare).Sub(judged) > 24*time.Hour {
		newest = judged
		by = "the operators' newest timestamp; its nodes and pools were all made later, and may be another cluster's"
	}
	switch {
	case newest.After(gathered):
		return newest, by
	case gathered.IsZero():
		return saved.UTC().Truncate(time.Second), "when it was saved, since its operators have no timestamp"
	}
	return gathered, "when the must-gather began"
}
