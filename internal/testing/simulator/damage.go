package simulator

import (
	"cmp"
	"slices"
	"time"
)

// Damage is something that goes wrong with saving a run.
type Damage string

// The kinds of damage.
const (
	// Restart is a watch that breaks and lists again, and RestartWithError one that first says why.
	Restart          Damage = "restart"
	RestartWithError Damage = "restart-with-error"
	// Cut ends a file early, between two events, and Torn in the middle of one.
	// Where each kind has a file, the other files go on.
	Cut  Damage = "cut"
	Torn Damage = "torn"
	// LateKind starts one kind's watch late, and LateStart every one.
	LateKind    Damage = "late-kind"
	LateStart   Damage = "late-start"
	KindLeftOut Damage = "kind-left-out"
	// OneOperator watches one ClusterOperator by name, as oc get co etcd --watch does.
	OneOperator Damage = "one-operator"
	// StaleEvent writes an old event again, as a lagging API server does.
	StaleEvent Damage = "stale-event"
	ClockOff   Damage = "clock-off"
	// The recorder's gaps are named for their closure. The first three lose nothing.
	GapUnchanged Damage = "gap-unchanged"
	GapResumed   Damage = "gap-resumed"
	GapWalked    Damage = "gap-walked"
	GapInferred  Damage = "gap-inferred"
	GapLost      Damage = "gap-lost"
	GapOpen      Damage = "gap-open"
)

var streamDamage = []Damage{
	Restart, RestartWithError, Cut, Torn, LateKind, LateStart, KindLeftOut, OneOperator, StaleEvent,
}

// damages has what can happen to each format.
var damages = map[Format][]Damage{
	Stream:    append(slices.Clone(streamDamage), ClockOff),
	Streams:   append(slices.Clone(streamDamage), ClockOff),
	Untimed:   streamDamage,
	Recording: {GapUnchanged, GapResumed, GapWalked, GapInferred, GapInferred, GapLost, GapOpen, Cut, Torn, LateStart},
	BuildLog:  {Cut, Torn, LateStart},
	Intervals: {Cut, Torn, LateStart},
}

// Losses lists the damages of a format that only leave something out.
func (f Format) Losses() []Damage {
	return slices.DeleteFunc(slices.Compact(slices.Clone(damages[f])), func(d Damage) bool {
		return d == StaleEvent || d == ClockOff || d.losesNothing()
	})
}

func (d Damage) isLate() bool { return d == LateKind || d == LateStart }

func (d Damage) losesNothing() bool { return d == GapUnchanged || d == GapResumed || d == GapWalked }

// blindness is a stretch in which a kind was not watched. It may start before the run, or end after it.
type blindness struct {
	span
	kind  kind
	cause Damage
}

// suffer decides where a damage strikes. The formats' writers act on that.
func (s *Save) suffer(d Damage) {
	r, at := s.Run, s.sensitiveMoment()
	one := []kind{pick(s.dice, kindOperator, kindOperator, kindOperator, kindVersion, kindVersion, kindNode, kindPool)}
	if !slices.Contains(r.kinds(), one[0]) {
		one[0] = kindNode
	}
	some := pick(s.dice, one, one, r.kinds())
	file := r.kinds()
	if s.Format == Streams || s.Format == Untimed {
		file = one
	}
	if d.isLate() {
		s.start = max(s.start, at)
	}
	// A build log is printed when the monitor has stopped, so its end is no moment of the run.
	if s.Format == BuildLog && (d == Torn || d == Cut && s.dice.percent(50)) {
		s.listingEnds = d
		return
	}
	switch d {
	case Cut, Torn:
		s.miss(d, file, span{at, never})
	case GapOpen:
		s.miss(d, some, span{at, never})
	case LateKind:
		s.miss(d, one, span{installed, at})
	case LateStart:
		s.miss(d, r.kinds(), span{installed, at})
	case KindLeftOut:
		left := pick(s.dice, r.kinds()...)
		s.absent = append(s.absent, left)
		s.detail("%s left out", left)
	case OneOperator:
		s.only = pick(s.dice, "etcd", "etcd", "console", "dns")
		s.detail("only %s is watched", s.only)
	case StaleEvent:
		s.repeats = append(s.repeats, one[0])
	case ClockOff:
		isBehind := s.dice.IntN(2) == 0
		skew := pick(s.dice, 20*time.Second, 3*time.Minute, 40*time.Minute, 2*time.Hour)
		if isBehind {
			skew = -skew
		}
		skewed := pick(s.dice, file, r.kinds(), r.kinds())
		for _, k := range skewed {
			s.skew[k] = skew
		}
		s.detail("the clock of %v is off by %s", skewed, skew)
	default:
		longest := pick(s.dice, 10*time.Second, 2*time.Minute, 15*time.Minute, 45*time.Minute)
		length := s.dice.between(time.Second, longest)
		s.miss(d, some, span{at, min(at+length, r.end-time.Second)})
	}
}

// sensitiveMoment is any moment of the run, or often one just before something was planted.
func (s *Save) sensitiveMoment() moment {
	r := s.Run
	at := s.dice.between(time.Second, r.end-margin)
	if planted := slices.Concat(r.Violations, r.decoys, r.exempt); len(planted) > 0 && s.dice.percent(35) {
		at = min(pick(s.dice, planted...).from, r.end-margin) - s.dice.between(0, pick(s.dice, 5*time.Second, 2*time.Minute))
	}
	if at < s.start+time.Second {
		at = s.dice.between(s.start+time.Second, min(s.start+5*time.Minute, r.end-2*time.Second))
	}
	// No write is on a half millisecond, so each is clearly before or after.
	return at + time.Millisecond/2
}

// missReboots breaks every watch while a single node's API server is away. Nothing is written meanwhile.
// openshift-tests' informers catch up without a word.
func (s *Save) missReboots() {
	cause := Restart
	if s.Format == Recording {
		cause = GapUnchanged
	}
	for _, down := range s.Run.away {
		if !s.Format.isLog() {
			s.miss(cause, s.Run.kinds(), down)
		}
	}
}

func (s *Save) miss(cause Damage, kinds []kind, during span) {
	for _, k := range kinds {
		s.blind = append(s.blind, blindness{during, k, cause})
	}
	switch {
	case during.from == installed:
		s.detail("%s: %v from %s", cause, kinds, s.Run.clock(during.to))
	case during.to == never:
		s.detail("%s: %v at %s", cause, kinds, s.Run.clock(during.from))
	default:
		s.detail("%s: %v from %s to %s", cause, kinds, s.Run.clock(during.from), s.Run.clock(during.to))
	}
}

// watch is one unbroken watch of a kind.
type watch struct {
	span
	// endedBy is empty for a watch that lasts to the run's end. Where breaks overlap it is the first,
	// and resumedAfter, on the next watch, is the one that loses most.
	endedBy, resumedAfter Damage
}

// watches returns the stretches in which a kind was watched, in order.
func (s *Save) watches(k kind) []watch {
	if slices.Contains(s.absent, k) {
		return nil
	}
	blind := slices.DeleteFunc(slices.Clone(s.blind), func(b blindness) bool { return b.kind != k })
	slices.SortFunc(blind, func(a, b blindness) int { return cmp.Compare(a.from, b.from) })
	var watches []watch
	var from moment
	var worst Damage
	for _, b := range blind {
		if b.from > from {
			watches = append(watches, watch{span{from, b.from}, b.cause, worst})
			worst = b.cause
		} else if worst.losesNothing() || b.cause == GapLost {
			worst = b.cause
		}
		from = max(from, b.to)
	}
	if from < s.Run.end {
		watches = append(watches, watch{span: span{from, s.Run.end}, resumedAfter: worst})
	}
	return watches
}

// seen runs from the first moment at which any kind was watched to the last.
func (s *Save) seen() span {
	seen := span{never, installed}
	for _, k := range s.kinds() {
		for _, w := range s.watches(k) {
			seen = span{min(seen.from, w.from), max(seen.to, w.to)}
		}
	}
	return seen
}

// tear returns the start of an event's text, as a saver that dies in mid-write leaves it.
func (s *Save) tear(text []byte) []byte { return text[:5+s.dice.IntN(len(text)-10)] }
