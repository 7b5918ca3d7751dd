// Package probe asks URLs once a second whether they are up, and writes what changes to a recording.
//
// It promises that down means a request which failed while the monitor was running. A time
// in which the monitor slept, was frozen or was dead is recorded as unseen.
package probe

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

const (
	// slack is how late the monitor may be before it counts as having been away.
	slack = 1500 * time.Millisecond
	// maxPending bounds a probe's requests that are under way.
	maxPending = 64
)

// Options say what to ask.
type Options struct {
	Targets []Target
	// Cluster gives the way to the API server.
	Cluster func() (*rest.Config, error)
	// Now is the recording's clock.
	Now func() time.Time
	// Interval is the time between requests. The default is a second.
	Interval time.Duration
}

// Prober asks the targets from Start until Stop.
type Prober struct {
	Options
	log *recording.Log

	stop    context.CancelFunc
	running sync.WaitGroup
}

// New returns a prober that continues the log. Call it before anything is added to that.
func New(log *recording.Log, opts Options) *Prober {
	if opts.Interval == 0 {
		opts.Interval = time.Second
	}
	log.Preface(abandoned(log.Recording().Events)...)
	return &Prober{Options: opts, log: log, stop: func() {}}
}

// abandoned returns an end for each probe of a run that was killed, at its last sign of life.
func abandoned(events []recording.Event) []recording.Event {
	var alive time.Time
	states := map[string]recording.ProbeState{}
	for i := range events {
		e := &events[i]
		if e.Time.After(alive) {
			alive = e.Time
		}
		if e.Probe != nil {
			states[e.Probe.Name] = e.Probe.State
		}
	}
	var ends []recording.Event
	for _, name := range slices.Sorted(maps.Keys(states)) {
		if states[name] != recording.ProbeUnseen {
			end := &recording.Probe{Name: name, State: recording.ProbeUnseen, Why: "the monitor was not running"}
			ends = append(ends, recording.Event{Time: alive, Type: recording.ProbeEvent, Probe: end})
		}
	}
	return ends
}

// Start returns once every target's first state is recorded, or ctx has ended. It asks on until Stop.
func (p *Prober) Start(ctx context.Context) error {
	var probes []*probe
	for _, target := range p.Targets {
		first, err := target.endpoint(p.Cluster)
		if err != nil {
			return err
		}
		probes = append(probes, &probe{Prober: p, target: target, endpoint: first})
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	p.stop = stop
	begun := make(chan struct{}, len(probes))
	for _, one := range probes {
		p.running.Go(func() { one.run(running, sync.OnceFunc(func() { begun <- struct{}{} })) })
	}
	for range probes {
		select {
		case <-begun:
		case <-ctx.Done():
		}
	}
	return nil
}

// Stop gives up the requests that are under way.
func (p *Prober) Stop() {
	p.stop()
	p.running.Wait()
}

// instant is a moment on two clocks. The recording's stands still while the machine
// sleeps, and leaps some seconds after it wakes, so either may show that time was missed.
type instant struct{ recorded, wall time.Time }

func (p *Prober) instant() instant { return instant{p.Now(), time.Now().Round(0)} }

func (i instant) since(earlier instant) time.Duration {
	return max(i.recorded.Sub(earlier.recorded), i.wall.Sub(earlier.wall))
}

// sample is one request.
type sample struct {
	sent, ended instant
	err         error
}

// probe follows one target.
type probe struct {
	*Prober
	target   Target
	endpoint *endpoint

	state recording.ProbeState
	// changed is the time of the last event, and last when the last sample that counted was sent.
	changed time.Time
	last    instant
}

// run sends on time however long answers take, and takes the samples in the order in which they were sent.
func (p *probe) run(ctx context.Context, begun func()) {
	ticker := time.NewTicker(p.Interval)
	defer ticker.Stop()
	pending := []<-chan sample{p.send(ctx)}
	for {
		var oldest <-chan sample
		if len(pending) > 0 {
			oldest = pending[0]
		}
		select {
		case <-ctx.Done():
			p.record(p.last.recorded, recording.ProbeUnseen, "the monitor was stopped")
			return
		case <-ticker.C:
			if len(pending) < maxPending {
				pending = append(pending, p.send(ctx))
			}
		case s := <-oldest:
			pending = pending[1:]
			if ctx.Err() == nil {
				p.take(s)
			}
			begun()
		}
	}
}

func (p *probe) send(ctx context.Context) <-chan sample {
	done, to, sent := make(chan sample, 1), p.endpoint, p.instant()
	go func() {
		err := to.ask(ctx)
		done <- sample{sent, p.instant(), err}
	}()
	return done
}

// take dates an outage from its first request until the next answer. Each lies up to an
// interval after the change that it shows, so the length is right to within one.
func (p *probe) take(s sample) {
	overslept := s.ended.since(s.sent) > p.endpoint.timeout+slack/3
	if overslept || s.sent.since(p.last) > p.Interval+slack {
		p.record(p.last.recorded, recording.ProbeUnseen, "the monitor was asleep")
	}
	if overslept {
		return
	}
	p.last = s.sent
	if s.err == nil {
		p.record(s.ended.recorded, recording.ProbeUp, "")
		return
	}
	p.record(s.sent.recorded, recording.ProbeDown, p.endpoint.describe(s.err))
	if untrusted(s.err) {
		p.reload()
	}
}

// reload picks up an authority that has been rotated, but never another server.
func (p *probe) reload() {
	if fresh, err := p.target.endpoint(p.Cluster); err == nil && fresh.origin() == p.endpoint.origin() {
		p.endpoint = fresh
	}
}

// record writes a state if it is new.
func (p *probe) record(at time.Time, state recording.ProbeState, why string) {
	if state == p.state || p.state == "" && state == recording.ProbeUnseen {
		return
	}
	if at.After(p.changed) {
		p.changed = at
	}
	p.state = state
	p.log.Append(recording.Event{Time: p.changed, Type: recording.ProbeEvent, Probe: &recording.Probe{
		Name: p.target.Name, State: state, Target: p.endpoint.origin(), Why: why,
	}})
}
