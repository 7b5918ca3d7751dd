package events

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/status"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// A subject that has been told of stormAfter times within stormWindow is in a storm. What it does
// then is summed up once it has been calm for calmAfter, or after sumUpAfter. Only what lasts
// for noFlapAfter is still told by itself.
const (
	stormAfter  = 5
	stormWindow = 10 * time.Minute
	calmAfter   = time.Minute
	sumUpAfter  = 5 * time.Minute
	noFlapAfter = 30 * time.Second
)

// matter is something that a judgement shows of a subject, such as one outage.
type matter struct {
	sight.Span
	open bool
	// grade is what is to be said of it. It is told again if that changes.
	grade string
	// line words it as it is now.
	line func() Line
}

// record is what has been told of a matter.
type record struct {
	// Span has no end while it is open.
	sight.Span
	grades []string
	// event is the open event that a cleared one must follow, if there is one.
	event result.Event
}

func (r *record) open() bool { return r.To.Equal(sight.Never) }

func (r *record) has(grade string) bool { return r != nil && slices.Contains(r.grades, grade) }

// subject is what has been told of one case, object or probe.
type subject struct {
	name string
	// records are by the microsecond in which their matters began.
	records map[int64]*record
	// told has the last times that it was told of.
	told []time.Time
}

// teller compares each judgement with what it has told.
type teller struct {
	deadline func(began time.Time) time.Time
	subjects map[string]*subject
	// phase is that of the last judgement.
	phase status.Phase

	// now is the time of the present judgement, and lines are its news. final is set for the last one.
	now   time.Time
	lines []Line
	final bool
}

func newTeller(deadline func(time.Time) time.Time) *teller {
	return &teller{deadline: deadline, subjects: map[string]*subject{}}
}

func (t *teller) subject(name string) *subject {
	if t.subjects[name] == nil {
		t.subjects[name] = &subject{name: name, records: map[int64]*record{}}
	}
	return t.subjects[name]
}

// gradeOf is that of a matter which is told as an event. It follows from the event, so that it survives a resume.
func gradeOf(e *result.Event) string { return fmt.Sprint(e.Type, e.Informing, e.Aside, " ", e.Reason) }

// recall takes in an event of the run that is resumed.
func (t *teller) recall(e result.Event) {
	s := t.subject(e.Subject)
	key := e.From
	if e.Count > 0 {
		key = key.Add(-time.Microsecond) // It must not pass for the record of the first flap alone.
	}
	r := s.record(key)
	if e.Type == result.EventCleared {
		r.To, r.event = e.To, result.Event{}
		return
	}
	r.note(sight.Span{From: e.From, To: cmp.Or(e.To, e.From)}, e.Open, gradeOf(&e))
	if r.event = (result.Event{}); e.Open {
		r.event = e
	}
}

func (s *subject) any(wanted func(*record) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(s.records)), wanted)
}

func (s *subject) record(from time.Time) *record {
	if s.records[from.UnixMicro()] == nil {
		s.records[from.UnixMicro()] = &record{Span: sight.At(from)}
	}
	return s.records[from.UnixMicro()]
}

func (r *record) note(when sight.Span, open bool, grade string) {
	if r.Span = when; open {
		r.To = sight.Never
	}
	if !r.has(grade) {
		r.grades = append(r.grades, grade)
	}
}

// review tells what is new among all the present matters of a subject, which are in order.
func (t *teller) review(name string, matters ...matter) {
	s := t.subject(name)
	gone := s.match(matters)
	var held []matter
	for _, m := range matters {
		r := s.records[m.From.UnixMicro()]
		underWay := r != nil && r.open()
		isNews := !r.has(m.grade) || m.open && !underWay
		switch {
		case isNews && t.holdsBack(s, &m, len(held) > 0) && (!underWay || m.open):
			held = append(held, m)
		case isNews:
			t.tell(s, &m)
		case underWay && !m.open && r.event.Type == "":
			r.To = m.To
			t.say(s, m.line())
		}
		if r != nil && !m.open && r.event.Type != "" {
			t.clear(r, m.To, m.line().Message)
		}
	}
	for _, r := range gone {
		if r.open() {
			t.clear(r, t.now, name+", after "+text.Duration(t.now.Sub(r.From).Round(time.Second)))
		}
	}
	t.sumUp(s, held)
}

// match gives a matter whose start has been dated anew, or which was summed up before a resume, the record
// that overlaps it. It returns the records that are left with no matter, in order.
func (s *subject) match(matters []matter) []*record {
	loose := maps.Clone(s.records)
	for _, m := range matters {
		delete(loose, m.From.UnixMicro())
	}
	keys := slices.Sorted(maps.Keys(loose))
	for _, m := range matters {
		if s.records[m.From.UnixMicro()] != nil {
			continue
		}
		i := slices.IndexFunc(keys, func(key int64) bool { return loose[key] != nil && loose[key].Overlaps(m.Span) })
		if i < 0 {
			continue
		}
		r := loose[keys[i]]
		if r.open() {
			delete(s.records, keys[i])
			delete(loose, keys[i])
		} else {
			r = &record{Span: m.Span, grades: slices.Clone(r.grades)}
		}
		s.records[m.From.UnixMicro()] = r
	}
	var gone []*record
	for _, key := range keys {
		if loose[key] != nil {
			gone = append(gone, loose[key])
		}
	}
	return gone
}

// holdsBack reports whether a matter is part of a storm, which goes on for as long as others are held.
func (t *teller) holdsBack(s *subject, m *matter, othersHeld bool) bool {
	storm := othersHeld || len(s.told) == stormAfter && t.now.Sub(s.told[0]) < stormWindow
	r := s.records[m.From.UnixMicro()]
	brief := m.Duration() < noFlapAfter || r != nil && r.event.Type != "" // Or else it only has a new reason.
	return storm && brief && !(m.open && t.final)
}

func (t *teller) tell(s *subject, m *matter) {
	line := m.line()
	line.From, line.Open = m.From, m.open
	if !m.open && m.To.After(m.From) {
		line.To = m.To
	}
	r := s.record(m.From)
	r.note(m.Span, m.open, m.grade)
	t.say(s, line)
	if m.open && line.Type != "" {
		r.event = t.lines[len(t.lines)-1].Event
	}
	s.told = append(s.told[max(len(s.told)-stormAfter+1, 0):], t.now)
}

func (t *teller) say(s *subject, line Line) {
	line.Time, line.Subject = t.now, s.name
	t.lines = append(t.lines, line)
}

// clear closes a record, and the event that it has left open.
func (t *teller) clear(r *record, at time.Time, message string) {
	e := r.event
	if r.To, r.event = at, (result.Event{}); e.Type == "" {
		return
	}
	labels := map[result.EventType]string{result.EventViolation: "ended", result.EventUnreachable: "reconnected"}
	line := Line{e, cmp.Or(labels[e.Type], "cleared"), result.Pass}
	if e.Type == result.EventViolation {
		line.Tone = result.Skip
	}
	line.Type, line.Clears, line.Message = result.EventCleared, e.Type, message
	line.Time, line.To, line.Open = t.now, at, false
	t.lines = append(t.lines, line)
}

// sumUp tells of the held matters that have ended in one line for each grade, once it is time to.
func (t *teller) sumUp(s *subject, held []matter) {
	if len(held) == 0 {
		return
	}
	calm := t.now.Sub(held[len(held)-1].To) >= calmAfter
	if !t.final && !calm && t.now.Sub(held[0].From) < sumUpAfter {
		return
	}
	byGrade := map[string][]matter{}
	for _, m := range held {
		if !m.open {
			byGrade[m.grade] = append(byGrade[m.grade], m)
		}
	}
	for _, grade := range slices.Sorted(maps.Keys(byGrade)) {
		flaps := byGrade[grade]
		var total time.Duration
		for _, m := range flaps {
			total += m.Duration()
			s.record(m.From).note(m.Span, false, grade)
		}
		last := flaps[len(flaps)-1]
		line := last.line()
		line.From, line.To, line.Count = flaps[0].From, last.To, len(flaps)
		line.Message = fmt.Sprintf("%s is flapping: %s since %s, for %s in all; the last: %s", s.name,
			text.Count(len(flaps), "more time"), text.Clock(line.From), text.Duration(total), line.Message)
		t.say(s, line)
	}
	if !calm && len(byGrade) > 0 {
		s.told = slices.Repeat([]time.Time{t.now}, stormAfter)
	}
}

// openSubjects names those that have an open event of a type, in order.
func (t *teller) openSubjects(of result.EventType) []string {
	var names []string
	for name, s := range t.subjects {
		if s.any(func(r *record) bool { return r.event.Type == of }) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
