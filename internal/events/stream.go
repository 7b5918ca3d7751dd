// Package events tells what happens in a live run: as lines for a person, in events.jsonl, and to a hook.
//
// It promises that each thing is told once, even across a resume, that an open event gets a
// cleared one when it is seen to end, and that nothing here delays the recording or changes the verdict.
package events

import (
	"context"
	"sync"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Line is a piece of news. One with no Type, such as a finding that is excused, is only for the terminal.
type Line struct {
	result.Event
	// Label goes before the message, in the colour of Tone.
	Label string
	Tone  result.Outcome
}

// Options say where events go. The zero value only returns lines.
type Options struct {
	// Dir is the artifact folder.
	Dir string
	// Resumed is set if the run continues a recording, and so the events that are in Dir.
	Resumed bool
	// Deadline gives when the upgrade should have finished, from when the recording began. It may be nil.
	Deadline func(began time.Time) time.Time
	// Hook gets each event, one at a time. It should return when its context ends.
	Hook func(context.Context, result.Event) error
	// Warn gets the failures of the hook and of the file, from any goroutine.
	Warn func(message string)
}

// Stream is one run's events. It is safe for concurrent use.
type Stream struct {
	mu      sync.Mutex
	teller  *teller
	journal journal
	courier *courier
}

// Open starts a stream. Call it once the folder is this run's.
func Open(opts Options) *Stream {
	if opts.Warn == nil {
		opts.Warn = func(string) {}
	}
	s := &Stream{teller: newTeller(opts.Deadline), courier: newCourier(opts.Hook, opts.Warn)}
	s.journal = journal{dir: opts.Dir, warn: opts.Warn}
	for _, e := range s.journal.open(opts.Resumed) {
		s.teller.recall(e)
	}
	return s
}

// Preflight tells what is in the way before COMMAND starts.
func (s *Stream) Preflight(j *judge.Judgement) []Line { return s.publish(s.teller.preflight, j) }

// Observe tells what is new in a judgement of the run so far.
func (s *Stream) Observe(j *judge.Judgement) []Line { return s.publish(s.teller.observe, j) }

// Conclude is Observe for the last judgement. It holds nothing back.
func (s *Stream) Conclude(j *judge.Judgement) []Line { return s.publish(s.teller.conclude, j) }

func (s *Stream) publish(tell func(*judge.Judgement), j *judge.Judgement) []Line {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.teller.now, s.teller.lines = j.To, nil
	tell(j)
	for _, line := range s.teller.lines {
		if line.Type != "" {
			s.journal.append(line.Event)
			s.courier.post(line.Event)
		}
	}
	return s.teller.lines
}

// Hurry says that the run has been told to stop, so that Finish must return within 10 s from now.
func (s *Stream) Hurry() { s.courier.hurry() }

// Finish sends the last event, and waits for the hook. Call it once the reports are written. why
// says why the run stopped. If j is nil the folder is not this run's, and is left alone.
func (s *Stream) Finish(j *judge.Judgement, why string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := result.Event{Time: time.Now().UTC(), Type: result.EventFinished, Subject: "run", Verdict: result.Inconclusive}
	e.Message = text.Line(text.Redact(why), 1000)
	if j != nil {
		e.Time, e.Verdict, e.Message = j.To, j.Verdict, describe.Verdict(j.Result)+"; "+e.Message
		s.journal.append(e)
	}
	s.courier.close(e)
}
