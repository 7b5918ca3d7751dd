package recording

import (
	"bytes"
	"fmt"
)

// Weight estimates the memory, in bytes, that judging will take for what has
// been read so far. Readers add to it, so that whoever unpacks their input can
// refuse a small file that would fill the machine. A nil Weight counts nothing.
type Weight int64

const (
	// eventWeight covers an event, its object, and its share of the timeline and the reports.
	eventWeight = 1000
	// passedWeight stands for the time that an event takes which is not kept.
	passedWeight = 25
)

// Keep counts an event that holds so many bytes of text.
func (w *Weight) Keep(text int) {
	if w != nil {
		*w += Weight(eventWeight + text)
	}
}

// KeepState counts an event with the messages of its object, if it has one.
func (w *Weight) KeepState(e *Event) {
	text := 0
	if e != nil {
		e.eachCondition(func(c *Condition) { text += len(c.Reason) + len(c.Message) })
	}
	w.Keep(text)
}

// keepLine counts an event by its line. A member takes more memory than its text.
func (w *Weight) keepLine(line []byte) {
	const usual = 1500 // eventWeight allows for that much.
	decoded := len(line) + 100*bytes.Count(line, []byte("{")) + 16*bytes.Count(line, []byte(","))
	w.Keep(max(decoded-usual, 0))
}

// CheckMembers refuses JSON with so many objects in it that decoding it would
// take hundreds of times its size.
func CheckMembers(value []byte) error {
	const limit = 250_000
	if len(value) > limit && bytes.Count(value, []byte("{")) > limit {
		return fmt.Errorf("it holds more than the limit of %d objects, which no real one comes near", limit)
	}
	return nil
}

// Pass counts an event that was read and left out.
func (w *Weight) Pass() {
	if w != nil {
		*w += passedWeight
	}
}

// eachCondition visits the conditions of the event's object.
func (e *Event) eachCondition(visit func(*Condition)) {
	each := func(conditions ...*Condition) {
		for _, c := range conditions {
			visit(c)
		}
	}
	switch {
	case e.Operator != nil:
		each(&e.Operator.Available, &e.Operator.Progressing, &e.Operator.Degraded)
		for i := range e.Operator.Conditions {
			visit(&e.Operator.Conditions[i].Condition)
		}
	case e.ClusterVersion != nil:
		v := e.ClusterVersion
		each(&v.Progressing, &v.Failing, &v.ReleaseAccepted, &v.Upgradeable, &v.Invalid)
	case e.Node != nil:
		each(&e.Node.Ready, &e.Node.DiskPressure, &e.Node.NetworkUnavailable)
	case e.Pool != nil:
		p := e.Pool
		each(&p.Updated, &p.Updating, &p.Degraded, &p.NodeDegraded, &p.RenderDegraded, &p.BuildDegraded)
	}
}
