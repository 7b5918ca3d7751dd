package simulator

import (
	"fmt"
	"slices"
	"time"
)

// installed is when the cluster's objects were made, long before the run.
const installed = -30 * time.Hour

const machineConfig = "machine-config"

// payload has the operators that a run draws from, in their stages.
var payload = [][]string{
	{"config-operator"},
	{"etcd", "kube-apiserver"},
	{"kube-controller-manager", "kube-scheduler"},
	{"cloud-controller-manager"},
	{"machine-api"},
	{"baremetal"},
	{"authentication", "console", "ingress", "monitoring", "openshift-apiserver", "storage"},
	{"olm"},
	{"dns", "network"},
	{machineConfig},
}

// Every run has these, but for machine-config in a hosted cluster.
var essential = []string{"config-operator", "etcd", "kube-apiserver", "console", "dns", "network", machineConfig}

// standIns are a hosted cluster's operators that always say healthy.
var standIns = []string{"kube-apiserver", "kube-controller-manager", "kube-scheduler", "openshift-apiserver"}

// actor is an operator, and what is planned for it.
type actor struct {
	// operator is its state while the script plays.
	operator
	// rollouts counts the reasons that it has to be Progressing, while the script plays.
	rollouts int
	// gone is set while its object is deleted.
	gone bool

	stage int
	// release is the version that the turns planned so far leave it at.
	release string
	// newcomer is set until the turn that creates it is planned, and leftover if no release has it any more.
	newcomer, leftover bool
	// interrupted is set from a turn that is cut short until its next one is planned.
	interrupted bool
	// busy has the stretches in which no outage may be planted.
	busy []span
	// flips are when it is Progressing outside its turns, and recreated when its object is made again.
	flips, recreated []span
}

// script is a run being planned, and then played.
type script struct {
	*Run
	dice
	// mischief makes the choices of obstacles, apart from the others.
	mischief dice
	store    store

	version clusterVersion
	actors  []*actor
	nodes   []*machine
	pools   []*pool
	joins   []join
	// resyncing has the pools that are about to count their nodes.
	resyncing map[string]bool
	// faults are those still to be planted.
	faults []fault
	// outages has every stretch in which an operator is unwell, guilty or not.
	outages []span
	// rejections are the stretches in which a manifest cannot be applied.
	rejections []span
	// pausedWorkers is set if the worker pool is paused from the start, and workersPending once it has been given work.
	pausedWorkers, workersPending bool
	// lingersUntil is when the last rollout that outlasts its turn is over.
	lingersUntil moment
	// reportsSlowness is unset for a cluster-version operator too old to say "over 30 minutes".
	reportsSlowness bool
}

func newScript(seed uint64) *script {
	d := newDice(seed, 0)
	year := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	run := &Run{Seed: seed, epoch: year.Add(d.between(0, 300*24*time.Hour)), hosted: d.percent(12)}
	s := &script{Run: run, dice: d, store: store{dice: d, revision: 20_000}, resyncing: map[string]bool{}}
	s.mischief = newDice(seed, 2000)
	s.single = !s.hosted && d.percent(8)
	s.pausedWorkers = !s.hosted && !s.single && d.percent(12)
	s.reportsSlowness = d.percent(70)
	s.chooseFaults()
	return s
}

func (s *script) tell(at moment, format string, args ...any) {
	s.story = append(s.story, line{at, fmt.Sprintf(format, args...)})
}

func (s *script) newMeta(k kind, name string, created moment) meta {
	return meta{k, name, s.uid(), created}
}

func (s *script) newRelease(version string) release {
	return release{version, "example.invalid/release@sha256:" + s.digest()}
}

// install makes a healthy cluster at its first release.
func (s *script) install() {
	first := s.newRelease("4.20.8")
	s.version = clusterVersion{
		meta:    s.newMeta(kindVersion, "version", installed),
		history: []historyEntry{{first, true, installed, installed + 40*time.Minute}},
	}
	s.version.progressing.set(installed+40*time.Minute, isFalse, "", "Cluster version is "+first.version)
	s.version.failing.set(installed, isFalse, "", "")
	s.version.accepted.set(installed, isTrue, "PayloadLoaded", "Payload loaded")
	shape := infrastructure{s.newMeta(kindInfrastructure, "cluster", installed), "HighlyAvailable", "HighlyAvailable"}
	if s.hosted {
		shape.topology = "External"
	}
	if s.single {
		shape.topology, shape.workers = "SingleReplica", "SingleReplica"
	}
	s.tell(0, "the cluster is %s, at %s", shape.topology, first.version)
	s.store.at(installed+40*time.Minute, func() {
		s.store.put(added, s.version)
		s.store.put(added, shape)
	})
	s.installOperators(first.version)
	s.installMachines()
}

func (s *script) installOperators(version string) {
	for stage, names := range payload {
		for _, name := range names {
			wanted := slices.Contains(essential, name) || s.percent(25)
			if !wanted || s.hosted && name == machineConfig {
				continue
			}
			a := &actor{stage: stage, release: version}
			a.meta, a.payload = s.newMeta(kindOperator, name, installed), true
			s.actors = append(s.actors, a)
			optional := !slices.Contains(essential, name) && stage > 4 && !s.isStandIn(a)
			a.newcomer = optional && s.percent(12)
			a.leftover = optional && !a.newcomer && s.percent(8)
			if a.newcomer {
				a.busy = []span{{installed, never}}
				continue
			}
			if a.leftover {
				s.tell(0, "%s is left over: no later release has it", name)
			}
			a.reportHealthy(installed)
			for _, entry := range s.versionsOf(name, version) {
				a.report(entry.Name, entry.Version)
			}
			s.store.at(installed, func() { s.store.put(added, a.operator) })
		}
	}
	if s.percent(10) {
		addOn := operator{meta: s.newMeta(kindOperator, "aro", installed)}
		addOn.reportHealthy(installed)
		addOn.report("operator", "v20260105.00")
		s.tell(0, "aro is an add-on with versions of its own")
		s.store.at(installed, func() { s.store.put(added, addOn) })
	}
}

func (s *script) isStandIn(a *actor) bool { return s.hosted && slices.Contains(standIns, a.name) }

func (s *script) actorNamed(name string) *actor {
	return s.actors[slices.IndexFunc(s.actors, func(a *actor) bool { return a.name == name })]
}

// change has an operator write its status.
func (s *script) change(a *actor, at moment, edit func()) {
	s.store.at(at, func() {
		if !a.gone {
			edit()
			s.store.put(modified, a.operator)
		}
	})
}

// startProgressing and stopProgressing nest, so that stretches which overlap make one.
func (s *script) startProgressing(a *actor, at moment, reason string) {
	s.change(a, at, func() {
		a.rollouts++
		a.progressing.set(s.store.now, isTrue, reason, "Waiting for pods to be updated")
	})
}

func (s *script) stopProgressing(a *actor, at moment) {
	s.store.at(at, func() {
		a.rollouts--
		if a.rollouts == 0 {
			a.progressing.set(s.store.now, isFalse, "AsExpected", "")
			s.store.put(modified, a.operator)
		}
	})
}

func (s *script) progress(a *actor, during span, reason string) {
	s.startProgressing(a, during.from, reason)
	s.stopProgressing(a, during.to)
}
