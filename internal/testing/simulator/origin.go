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

const (
	jobTypeLine = "searching for bestMatch for " +
		"{Release:%s FromRelease:4.20 Platform:aws Architecture:amd64 Network:ovn Topology:%s}\n"
	clusterData = `{"Release": %q, "FromRelease": "4.20", "Platform": "aws", "Architecture": "amd64", "Topology": %q}`
)

// The sources are the parts of the monitor that log.
const (
	operatorMonitor = "ClusterOperatorMonitor"
	nodeMonitor     = "NodeMonitor"
	kubeEvent       = "KubeEvent"
)

// interval is one of openshift-tests' records of a change.
type interval struct {
	at     moment
	source string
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
	logsMessages := s.style.percent(50)
	// A build log has other sources than the operators only where it prints the whole timeline.
	s.logsNodes = s.Format == Intervals || s.style.percent(40)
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
	for _, event := range r.upgradeEvents() {
		if s.logsNodes && seen.holds(event.at) {
			intervals = append(intervals, event)
		}
	}
	slices.SortStableFunc(intervals, func(a, b interval) int { return cmp.Compare(a.at, b.at) })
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
		changes = append(changes, interval{w.at, operatorMonitor, "clusteroperator", now.name, annotations, text})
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
			// A condition that is removed is not logged.
			if before[i].status != after[i].status && after[i].status != "" {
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
		changes = append(changes, interval{at, operatorMonitor, "clusterversion", "version", annotations, text})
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
	var changes []interval
	log := func(reason, config, text string) {
		annotations := map[string]string{"reason": reason, "roles": now.role}
		if now.role == master {
			annotations["roles"] = "control-plane,master"
		}
		if config != "" {
			annotations["config"] = config
		}
		changes = append(changes, interval{at, nodeMonitor, "node", now.name, annotations, text})
	}
	isNew, isReady := was.name == "", now.ready.status == isTrue
	switch {
	case isReady && was.ready.status != isTrue:
		log("Ready", "", "node is ready")
	case !isReady && (isNew || was.ready.status == isTrue):
		log("NotReady", "", "node is not ready")
	}
	// A new worker logs both at once, when its daemon first annotates it.
	if !isNew && now.desiredConfig != was.desiredConfig {
		log("MachineConfigChange", now.desiredConfig, "config change requested")
	}
	if !isNew && now.currentConfig != was.currentConfig && now.currentConfig == now.desiredConfig {
		log("MachineConfigReached", now.desiredConfig, "reached desired config")
	}
	return changes
}

// upgradeEvents returns the Events that openshift-tests' upgrade test sends. It does not drive hosted clusters.
func (r *Run) upgradeEvents() []interval {
	if r.hosted {
		return nil
	}
	var events []interval
	for i, h := range r.hops {
		until := r.end
		if !h.last {
			until = r.hops[i+1].opened - time.Second
		}
		send := func(at moment, reason, text string) {
			if at < until {
				annotations := map[string]string{"reason": reason}
				events = append(events, interval{at, kubeEvent, "clusterversion", "cluster", annotations, text})
			}
		}
		target := "version/" + h.target.version + " image/" + h.target.image
		if h.move == rollback {
			send(h.opened-time.Second, "UpgradeRollback", target)
		} else {
			send(h.opened-time.Second, "UpgradeStarted", target)
		}
		send(h.ended+poolLag, "UpgradeVersion", target)
		if at, failure := r.awaitCluster(h); failure != "" {
			send(at, "UpgradeFailed", failure)
		} else {
			send(at, "UpgradeComplete", target)
		}
	}
	return events
}

// awaitCluster waits as the upgrade test does after Completed: for every unpaused pool to say Updated, and then
// for the operators to settle. It returns when it stops, and why if it gave up.
func (r *Run) awaitCluster(h *hop) (at moment, failure string) {
	const poll, forPools, forOperators = 10 * time.Second, 30 * time.Minute, 5 * time.Minute
	from := h.finished + poll
	if from > h.ended+forPools || slices.ContainsFunc(r.list(kindPool, from), func(w write) bool {
		p := w.object.(pool)
		return !p.paused && p.updated.status != isTrue
	}) {
		return h.ended + forPools, "failed to upgrade nodes: Pools did not complete upgrade"
	}
	for at = from; at < from+forOperators; at += poll {
		if r.areOperatorsAtRest(at) {
			return at, ""
		}
	}
	return at, "failed to settle operators: timed out waiting for the condition"
}

// jobType fills a format with the release and the topology, in openshift-tests' words.
func (r *Run) jobType(format string) []byte {
	topology := "ha"
	if r.hosted {
		topology = "external"
	}
	if r.single {
		topology = "single"
	}
	version := r.hops[len(r.hops)-1].target.version
	return fmt.Appendf(nil, format, version[:strings.LastIndexByte(version, '.')], topology)
}

// keys locate the object. The upgrade test's Events are in the CVO's namespace.
func (i interval) keys() map[string]string {
	keys := map[string]string{i.key: i.name}
	if i.source == kubeEvent && i.key == "clusterversion" {
		keys["namespace"] = "openshift-cluster-version"
	}
	return keys
}

func (r *Run) eventLine(i interval) string {
	words := []string{r.time(i.at).Format("Jan 02 15:04:05.000"), "W"}
	if namespace := i.keys()["namespace"]; namespace != "" {
		words = append(words, "namespace/"+namespace)
	}
	words = append(words, i.key+"/"+i.name)
	for _, key := range slices.Sorted(maps.Keys(i.annotations)) {
		words = append(words, key+"/"+i.annotations[key])
	}
	return strings.TrimSpace(strings.Join(append(words, i.text), " "))
}

// writeBuildLog lists the operators' changes by operator, as each of the tests that read them does.
// What other sources logged comes first, in order of time.
func (s *Save) writeBuildLog(intervals []interval, seen watch) {
	r := s.Run
	head := r.jobType(jobTypeLine)
	var listed []interval
	places := map[string]int{}
	for _, i := range intervals {
		if i.source != operatorMonitor {
			head = append(append(head, r.eventLine(i)...), '\n')
			continue
		}
		listed = append(listed, i)
		if places[i.name] == 0 {
			places[i.name] = 1 + s.style.IntN(1<<30)
		}
	}
	slices.SortStableFunc(listed, func(a, b interval) int { return cmp.Compare(places[a.name], places[b.name]) })
	var listing []byte
	printed := r.time(seen.to + time.Minute).Format(time.RFC3339)
	for _, i := range listed {
		owner := i.name
		if i.key != "clusteroperator" {
			owner = ""
		}
		listing = fmt.Appendf(listing, listingLine, printed, r.eventLine(i), owner)
	}
	file := bytes.NewBuffer(bytes.Repeat(listing, 2))
	if s.listingEnds != "" && file.Len() > 0 {
		start := s.tear(file.Bytes())
		if s.listingEnds == Cut {
			start = start[:bytes.LastIndexByte(start, '\n')+1]
		}
		s.detail("%s: after %d bytes of %d", s.listingEnds, len(start), file.Len())
		s.Files["build-log.txt"] = append(head, start...)
		return
	}
	end := r.stamp(seen.to).String()
	fmt.Fprintf(file, "  last interval time: From = %s; To = %s\n", end, end)
	s.Files["build-log.txt"] = append(head, file.Bytes()...)
}

func (s *Save) writeIntervals(intervals []interval, seen watch) {
	// Other sources log all the time, which shows how long the monitor ran.
	other := interval{at: seen.from, source: kubeEvent, key: "namespace", name: "openshift-etcd", text: "pod is ready"}
	intervals = slices.Insert(intervals, 0, other)
	other.at = seen.to
	var items [][]byte
	for _, i := range append(intervals, other) {
		w := wireInterval{Level: "Warning", Source: i.source, From: s.Run.stamp(i.at), To: s.Run.stamp(i.at)}
		w.Locator.Keys = i.keys()
		w.Message.Reason, w.Message.HumanMessage, w.Message.Annotations = i.annotations["reason"], i.text, i.annotations
		items = append(items, must(json.Marshal(w)))
	}
	ending := "\n]}\n"
	if seen.endedBy == Torn {
		items[len(items)-1], ending = s.tear(items[len(items)-1]), ""
	}
	s.Files["cluster-data_1.json"] = s.Run.jobType(clusterData)
	s.Files["e2e-events_1.json"] = fmt.Appendf(nil, "{\"items\": [\n%s%s", bytes.Join(items, []byte(",\n")), ending)
}
