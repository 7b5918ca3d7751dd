package simulator

import (
	"slices"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

type kind = recording.Kind

const (
	kindVersion        = recording.KindClusterVersion
	kindOperator       = recording.KindOperator
	kindInfrastructure = recording.KindInfrastructure
	kindNode           = recording.KindNode
	kindPool           = recording.KindPool
)

const (
	isTrue    = recording.True
	isFalse   = recording.False
	isUnknown = recording.Unknown
)

// object is the state of an API object. It is a value: a write keeps a copy.
type object interface {
	identity() meta
	// wire is the object as the API server sends it, less its metadata's common part.
	wire(r *Run) wireObject
	// recorded is the object as the recorder keeps it.
	recorded(r *Run) recording.Event
}

type meta struct {
	kind      kind
	name, uid string
	created   moment
}

func (m meta) identity() meta { return m }

// condition has no status until it is first reported.
type condition struct {
	status          recording.Status
	reason, message string
	since           moment
}

// set moves lastTransitionTime only with the status, as library-go does.
func (c *condition) set(now moment, status recording.Status, reason, message string) {
	if c.status != status {
		c.since = now
	}
	c.status, c.reason, c.message = status, reason, message
}

func statusOf(holds bool) recording.Status {
	if holds {
		return isTrue
	}
	return isFalse
}

type operator struct {
	meta
	payload                          bool
	available, progressing, degraded condition
	versions                         []recording.Version
	// extension is status.extension. It is replaced and never edited, since earlier writes share it.
	extension map[string]string
}

// report sets an entry of status.versions in a copy of the list, which earlier writes share.
func (o *operator) report(name, version string) {
	o.versions = slices.DeleteFunc(slices.Clone(o.versions), func(v recording.Version) bool { return v.Name == name })
	place := slices.IndexFunc(o.versions, func(v recording.Version) bool { return v.Name > name })
	if place < 0 {
		place = len(o.versions)
	}
	o.versions = slices.Insert(o.versions, place, recording.Version{Name: name, Version: version})
}

func (o *operator) reportHealthy(now moment) {
	o.available.set(now, isTrue, "AsExpected", "")
	o.progressing.set(now, isFalse, "AsExpected", "")
	o.degraded.set(now, isFalse, "AsExpected", "")
}

type release struct{ version, image string }

type historyEntry struct {
	release
	completed bool
	// ended is zero while the entry is being worked on.
	started, ended moment
}

type clusterVersion struct {
	meta
	// history has the newest entry first.
	history                        []historyEntry
	progressing, failing, accepted condition
}

type infrastructure struct {
	meta
	// topology is the control plane's, and workers the infrastructure's.
	topology, workers string
}

type node struct {
	meta
	role      string
	ready     condition
	heartbeat moment
	cordoned  bool
	bootID    string
	// The machine-config daemon's annotations, which are absent while state is empty.
	state, currentConfig, desiredConfig, desiredDrain, appliedDrain string
}

type pool struct {
	meta
	paused                         bool
	generation, observedGeneration int
	// wanted is spec.configuration, and reached status.configuration.
	wanted, reached                          string
	machines, updatedMachines, readyMachines int
	updated, updating                        condition
}
