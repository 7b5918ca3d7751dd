package simulator

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// lasting is how long something must hold an upgrade up to be named once it has
// cleared, as docs/obstacles.md gives it.
const lasting = 5 * time.Minute

// Obstacle is something that stood in an upgrade's way.
type Obstacle struct {
	Kind, Name string
	span
}

func (o Obstacle) String() string { return o.Kind + " " + o.Name }

// Times returns when it began and ended. The end is zero for one that never cleared.
func (r *Run) Times(o Obstacle) (from, to time.Time) {
	if o.to > r.end {
		return r.time(o.from), time.Time{}
	}
	return r.time(o.from), r.time(o.to)
}

// obstruct notes an obstacle that must be found.
func (s *script) obstruct(kind, name string, during span) {
	s.obstacles = append(s.obstacles, Obstacle{kind, name, during})
	s.tell(during.from, "OBSTACLE: %s %s, until %s", kind, name, s.clock(during.to))
	s.suspect(kind, name)
}

// Link is a step of a planted chain: while it lasted, whatever is wrong with Effect is Cause's doing.
// Both are KIND/NAME.
type Link struct {
	Cause, Effect string
	From, To      time.Time
}

// chain notes that each of the objects led to the next.
func (s *script) chain(during span, objects ...string) {
	for i := 1; i < len(objects); i++ {
		s.links = append(s.links, Link{objects[i-1], objects[i], s.time(during.from), s.time(during.to)})
	}
}

// Links returns those that the files prove.
func (s *Save) Links() []Link {
	return slices.DeleteFunc(slices.Clone(s.Run.links), func(l Link) bool {
		return !strings.HasPrefix(l.Cause, "node/") && !s.hasWorkloads()
	})
}

// starveOperator now and then gives a long outage a cause: a pod of the operator's that cannot be scheduled.
func (s *script) starveOperator(a *actor, during span) {
	if during.to-during.from < lasting || !s.mischief.percent(60) {
		return
	}
	name := fmt.Sprintf("operand-%d", during.from/time.Second)
	operand := pod{meta: meta{kindPod, name, s.mischief.uid(), during.from}, namespace: namespaceOf(a.name)}
	s.strand(operand, during)
	s.suspect("pod", operand.key())
	s.chain(during, "pod/"+operand.key(), "operator/"+a.name)
}

// suspect notes an object that may be named, since something is wrong with it at some time.
func (s *script) suspect(kind, name string) {
	s.suspects = append(s.suspects, Obstacle{Kind: kind, Name: name})
}

// refuseRelease now and then has the first hop's release refused for a while, and returns when it is accepted.
func (s *script) refuseRelease(h *hop, now moment) moment {
	if !s.mischief.percent(6) {
		return now
	}
	during := span{now, now + s.mischief.between(lasting+margin, 15*time.Minute)}
	s.obstruct("release", h.target.version, during)
	say := func(at moment, c condition) {
		s.store.at(at, func() {
			s.version.accepted.set(at, c.status, c.reason, c.message)
			s.store.put(modified, s.version)
		})
	}
	say(during.from, condition{status: isFalse, reason: "RetrievePayload", message: fmt.Sprintf(
		"Retrieving payload failed version=%q image=%q failure=The update cannot be verified",
		h.target.version, h.target.image)})
	say(during.to, condition{status: isTrue, reason: "PayloadLoaded", message: "Payload loaded"})
	return during.to + time.Second
}

const rejectedManifest = "openshift-console/console-reader"

// rejectManifest now and then holds up one of the manifests that follow the last operator,
// and returns when it is applied.
func (s *script) rejectManifest(now moment) moment {
	if !s.mischief.percent(8) {
		return now
	}
	during := span{now + time.Second, now + s.mischief.between(lasting+margin, 25*time.Minute)}
	s.obstruct("manifest", rejectedManifest, during)
	s.rejections = append(s.rejections, during)
	s.store.at(during.from, s.syncVersion)
	s.store.at(during.to+time.Millisecond, s.syncVersion)
	return during.to + time.Second
}

// cordonWorker now and then has an admin cordon a worker before its pool gets to work, and returns when it is let go.
func (s *script) cordonWorker(m *machine, now moment) moment {
	if s.hosted || m.joined > now || !s.mischief.percent(6) {
		return now
	}
	during := span{now, now + s.mischief.between(lasting+3*margin, 20*time.Minute)}
	s.obstruct("node", m.name, during)
	s.suspect("pool", worker)
	s.chain(during, "node/"+m.name, "pool/"+worker)
	s.changeNode(m, during.from, func() { m.cordoned = true })
	s.changeNode(m, during.to, func() { m.cordoned = false })
	return during.to
}

// delay is how much longer than usual a node's drain and its reboot take.
type delay struct{ drain, reboot time.Duration }

// chooseDelay now and then holds up a worker's update.
func (s *script) chooseDelay() delay {
	roll := s.mischief.IntN(100)
	switch {
	case roll < 7:
		return delay{drain: s.mischief.between(11*time.Minute, 40*time.Minute)}
	case roll < 9:
		return delay{reboot: s.mischief.between(21*time.Minute, 40*time.Minute)}
	}
	return delay{}
}

// planDrain has users' pods leave a node. A healthy budget drops to zero in passing, and
// one that allows nothing covers a DaemonSet's pod, which stays. If the drain is stuck,
// that is on a pod with a finalizer, one that a webhook keeps, a budget that wants all its
// pods up, or one whose other pod is down.
func (s *script) planDrain(m *machine, during span, stuck bool) {
	id := fmt.Sprintf("%s-%d", m.name, during.from/time.Second)
	web := s.deploy("web-"+id, m, during.from, 2)
	agent := s.deploy("agent-"+id, m, during.from, 1)
	agent.pod.daemon = true
	s.suspect("budget", agent.budget.key()) // It can never allow an eviction, which matters before an upgrade.
	s.evict(web, during.from+time.Second, min(during.from+20*time.Second, during.to))
	s.remove(agent, during.to)
	if !stuck {
		return
	}
	s.obstruct("node", m.name, during)
	s.suspect("pool", worker)
	var kept *workload
	switch s.mischief.IntN(4) {
	case 0:
		kept = s.deploy("db-"+id, m, during.from, 2)
		kept.pod.finalizer = "example.invalid/backup"
		s.evict(kept, during.from+time.Second, during.to)
	case 1:
		kept = s.deploy("vm-"+id, m, during.from, 2)
		s.remove(kept, during.to)
	case 2:
		kept = s.deploy("ledger-"+id, m, during.from, 1)
		s.refuse(kept, during)
	default:
		kept = s.deploy("queue-"+id, m, during.from, 2)
		kept.budget.healthy--
		peer := pod{meta: meta{kindPod, "peer-" + id, s.mischief.uid(), during.from}, namespace: shop, app: kept.pod.app}
		s.strand(peer, during)
		s.obstruct("pod", peer.key(), during)
		s.chain(during, "pod/"+peer.key(), "budget/"+kept.budget.key())
		s.refuse(kept, during)
	}
	s.obstruct("pod", kept.pod.key(), during)
	s.chain(during, "pod/"+kept.pod.key(), "node/"+m.name, "pool/"+worker)
}

// refuse has a workload's budget keep its pod, until an admin deletes both.
func (s *script) refuse(w *workload, during span) {
	s.remove(w, during.to)
	s.obstruct("budget", w.budget.key(), during)
	s.chain(during, "budget/"+w.budget.key(), "pod/"+w.pod.key())
}

// Obstacles returns those that the files prove, and that must be named.
func (s *Save) Obstacles() []Obstacle {
	if !s.Whole() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Run.obstacles), func(o Obstacle) bool {
		return (o.Kind == "pod" || o.Kind == "budget") && !s.hasWorkloads()
	})
}

// Innocent reports whether nothing was ever wrong with an object.
func (r *Run) Innocent(kind, name string) bool {
	if slices.Contains(r.suspects, Obstacle{Kind: kind, Name: name}) {
		return false
	}
	if kind == "operator" {
		return !slices.ContainsFunc(slices.Concat(r.Violations, r.decoys, r.exempt), func(v Violation) bool {
			return v.Operator == name && v.Rule != "scale-up"
		})
	}
	return true
}
