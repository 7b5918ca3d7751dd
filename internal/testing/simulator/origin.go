package simulator

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

const listingLine = `time=%q level=info msg="operator status: processing event" event=%q operator=%s` + "\n"

// sources names the part of the monitor that logs each key.
var sources = map[string]string{
	"clusteroperator": "ClusterOperatorMonitor",
	"clusterversion":  "ClusterOperatorMonitor",
	"node":            "NodeMonitor",
	"namespace":       "KubeEvent",
}

// interval is one of openshift-tests' records of a change.
type interval struct {
	at moment
	// key and name locate the object.
	key, name   string
	annotations map[string]string
	text        string
}

type wireInterval struct {
	Level   string `json:"level"`
	Source  string `json:"source"`
	Locator struct {
		Keys map[string]string `json:"keys"`
	} `json:"locator"`
	Message struct {
		Reason       string            `json:"reason"`
		HumanMessage string            `json:"humanMessage"`
		Annotations  map[string]string `json:"annotations"`
	} `json:"message"`
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

// writeLog saves what openshift-tests' monitor leaves: changes only, with no first state and no pools.
func (s *Save) writeLog() {
	r := s.Run
	// From 4.22 ClusterVersion's new messages are logged too.
	logsMessages := s.dice.percent(50)
	s.logsNodes = s.Format == Intervals && s.dice.percent(70)
	s.detail("messages %t, nodes %t", logsMessages, s.logsNodes)
	seen := s.watches(kindOperator)[0]
	var intervals []interval
	if s.logsNodes {
		for _, w := range r.list(kindNode, seen.from) {
			intervals = append(intervals, nodeChanges(seen.from, node{}, w.object.(node))...)
		}
	}
	last := map[string]object{}
	for _, w := range r.writes {
		id := w.identity()
		before := last[id.uid]
		last[id.uid] = w.object
		if w.at <= seen.from || w.at > seen.to {
			continue
		}
		switch now := w.object.(type) {
		case operator:
			was, _ := before.(operator)
			intervals = append(intervals, operatorChanges(w, was, now)...)
		case clusterVersion:
			intervals = append(intervals, versionChanges(w.at, before.(clusterVersion), now, logsMessages)...)
		case node:
			if was, _ := before.(node); s.logsNodes {
				intervals = append(intervals, nodeChanges(w.at, was, now)...)
			}
		}
	}
	if s.Format == BuildLog {
		s.writeBuildLog(intervals, seen)
		return
	}
	s.writeIntervals(intervals, seen)
}

func conditionAnnotations(name string, c condition) map[string]string {
	return map[string]string{"condition": name, "reason": c.reason, "status": string(c.status)}
}

func operatorChanges(w write, was, now operator) []interval {
	var changes []interval
	log := func(annotations map[string]string, text string) {
		changes = append(changes, interval{w.at, "clusteroperator", now.name, annotations, text})
	}
	switch w.verb {
	case added:
		log(nil, "created")
	case deleted:
		log(nil, "deleted")
	default:
		before := []condition{was.available, was.progressing, was.degraded}
		after := []condition{now.available, now.progressing, now.degraded}
		for i, name := range []string{"Available", "Progressing", "Degraded"} {
			if before[i].status != after[i].status {
				log(conditionAnnotations(name, after[i]), after[i].message)
			}
		}
	}
	// An entry that is new is not logged.
	var moves []string
	for _, old := range was.versions {
		for _, current := range now.versions {
			if old.Name == current.Name && old != current {
				moves = append(moves, fmt.Sprintf("%s %s -> %s", old.Name, old.Version, current.Version))
			}
		}
	}
	if len(moves) > 0 {
		log(nil, "versions: "+strings.Join(moves, ", "))
	}
	return changes
}

func versionChanges(at moment, was, now clusterVersion, logsMessages bool) []interval {
	var changes []interval
	log := func(annotations map[string]string, text string) {
		changes = append(changes, interval{at, "clusterversion", "version", annotations, text})
	}
	old, newest := was.history[0], now.history[0]
	if newest.completed && !old.completed {
		log(nil, "cluster reached "+newest.version)
	}
	if !newest.completed && !old.completed && newest.image != old.image {
		log(nil, "cluster upgrading to "+newest.version+" without completing "+old.version)
	}
	before, after := []condition{was.failing, was.progressing}, []condition{now.failing, now.progressing}
	for i, name := range []string{"Failing", "Progressing"} {
		c, explanation := after[i], ""
		for _, part := range []string{c.reason, c.message} {
			if part != "" {
				explanation += ": " + part
			}
		}
		if logsMessages && c != before[i] {
			log(conditionAnnotations(name, c), fmt.Sprintf("changed to %s=%s%s", name, c.status, explanation))
		} else if c.status != before[i].status {
			log(nil, fmt.Sprintf("changed %s to %s%s", name, c.status, explanation))
		}
	}
	return changes
}

func nodeChanges(at moment, was, now node) []interval {
	isReady := now.ready.status == isTrue
	if was.name != "" && isReady == (was.ready.status == isTrue) {
		return nil
	}
	reason, text := "NotReady", "node is not ready"
	if isReady {
		reason, text = "Ready", "node is ready"
	}
	return []interval{{at, "node", now.name, map[string]string{"reason": reason, "roles": now.role}, text}}
}

// writeBuildLog lists the changes by operator, as each of the tests that read them does.
func (s *Save) writeBuildLog(intervals []interval, seen watch) {
	r := s.Run
	names := map[string]int{}
	for _, i := range intervals {
		if names[i.name] == 0 {
			names[i.name] = 1 + s.dice.IntN(1<<30)
		}
	}
	slices.SortStableFunc(intervals, func(a, b interval) int { return cmp.Compare(names[a.name], names[b.name]) })
	var file bytes.Buffer
	printed := r.time(seen.to + time.Minute).Format(time.RFC3339)
	for range 2 {
		for _, i := range intervals {
			words := []string{r.time(i.at).Format("Jan 02 15:04:05.000"), "W", i.key + "/" + i.name}
			for _, key := range slices.Sorted(maps.Keys(i.annotations)) {
				words = append(words, key+"/"+i.annotations[key])
			}
			event, owner := strings.TrimSpace(strings.Join(append(words, i.text), " ")), i.name
			if i.key != "clusteroperator" {
				owner = ""
			}
			fmt.Fprintf(&file, listingLine, printed, event, owner)
		}
	}
	if s.listingEnds != "" && file.Len() > 0 {
		start := s.tear(file.Bytes())
		if s.listingEnds == Cut {
			start = start[:bytes.LastIndexByte(start, '\n')+1]
		}
		s.detail("%s: after %d bytes of %d", s.listingEnds, len(start), file.Len())
		s.Files["build-log.txt"] = start
		return
	}
	end := r.stamp(seen.to).String()
	fmt.Fprintf(&file, "  last interval time: From = %s; To = %s\n", end, end)
	s.Files["build-log.txt"] = file.Bytes()
}

func (s *Save) writeIntervals(intervals []interval, seen watch) {
	// Other sources log all the time, which shows how long the monitor ran.
	other := interval{at: seen.from, key: "namespace", name: "openshift-etcd", text: "pod is ready"}
	intervals = slices.Insert(intervals, 0, other)
	other.at = seen.to
	var items [][]byte
	for _, i := range append(intervals, other) {
		w := wireInterval{Level: "Warning", Source: sources[i.key], From: s.Run.stamp(i.at), To: s.Run.stamp(i.at)}
		w.Locator.Keys = map[string]string{i.key: i.name}
		w.Message.Reason, w.Message.HumanMessage, w.Message.Annotations = i.annotations["reason"], i.text, i.annotations
		items = append(items, must(json.Marshal(w)))
	}
	ending := "\n]}\n"
	if seen.endedBy == Torn {
		items[len(items)-1], ending = s.tear(items[len(items)-1]), ""
	}
	s.Files["e2e-events_1.json"] = fmt.Appendf(nil, "{\"items\": [\n%s%s", bytes.Join(items, []byte(",\n")), ending)
}
