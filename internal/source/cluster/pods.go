package cluster

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// podStartTimeout bounds the wait for the pods' first lists. They are optional.
const podStartTimeout = 10 * time.Second

// pods follows the pods of the namespaces that operators claim, with a watch
// for each, so that other namespaces cost nothing.
type pods struct {
	recorder *Recorder
	running  sync.WaitGroup

	mu  sync.Mutex
	ctx context.Context
	// claims holds each operator's namespaces.
	claims     map[string][]string
	namespaces map[string]*namespace
	// broken holds the namespaces that are not being watched just now. They share
	// one gap.
	broken map[string]bool
	gap    *recording.Gap
	// news is set if a list in the present gap made an event.
	news bool
	// connected is closed while the operators are being watched.
	connected chan struct{}
}

func newPods(r *Recorder) *pods {
	p := &pods{
		recorder: r, claims: map[string][]string{}, namespaces: map[string]*namespace{}, broken: map[string]bool{},
		connected: make(chan struct{}),
	}
	close(p.connected)
	return p
}

// restore takes in an earlier recorder's events.
func (p *pods) restore(events []recording.Event) {
	watched := false
	for i := range events {
		e := &events[i]
		switch {
		case e.Pod != nil:
			p.namespace(e.Pod.Namespace).tracker.Restore(e)
		case e.Source != nil && e.Source.Kind == recording.KindPod && e.Source.Namespace == "":
			watched = e.Source.Present
		case e.Source != nil && e.Source.Kind == recording.KindPod:
			p.namespace(e.Source.Namespace).denied = !e.Source.Present
		case e.Operator != nil:
			p.claim(e)
		}
	}
	if watched {
		p.gap = &recording.Gap{
			Kind:    recording.KindPod,
			From:    events[len(events)-1].Time,
			Cause:   notRunning,
			Closure: recording.Open,
		}
	}
}

func (p *pods) namespace(name string) *namespace {
	if p.namespaces[name] == nil {
		p.namespaces[name] = newNamespace(p, name)
	}
	return p.namespaces[name]
}

// start returns once every namespace has been tried.
func (p *pods) start(ctx, startCtx context.Context) {
	r := p.recorder
	r.log.Append(sourceEvent(r.Now(), recording.KindPod, ""))
	p.mu.Lock()
	p.ctx = ctx
	if p.gap != nil {
		r.log.Append(recording.Event{Time: r.Now(), Type: recording.GapEvent, Gap: p.gap})
	}
	p.follow(true)
	first := slices.Collect(maps.Values(p.namespaces))
	p.mu.Unlock()
	p.running.Go(func() { p.tick(ctx) })

	startCtx, cancel := context.WithTimeout(startCtx, podStartTimeout)
	defer cancel()
	for _, n := range first {
		select {
		case <-n.tried:
		case <-startCtx.Done():
		}
	}
}

// notice follows the operators' events: their claims, and whether the server answers.
func (p *pods) notice(events []recording.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	changed := false
	for i := range events {
		e := &events[i]
		switch {
		case e.Operator != nil:
			changed = p.claim(e) || changed
		case e.Gap != nil && e.Gap.Kind == recording.KindOperator:
			p.setConnected(e.Gap.Closure != recording.Open)
		}
	}
	if changed && p.ctx != nil {
		p.follow(false)
	}
}

func (p *pods) setConnected(connected bool) {
	select {
	case <-p.connected:
		if !connected {
			p.connected = make(chan struct{})
		}
	default:
		if connected {
			close(p.connected)
		}
	}
}

// awaitServer keeps dozens of pod watches from retrying at a server that the
// operators' watch has not got through to yet.
func (p *pods) awaitServer(ctx context.Context) {
	p.mu.Lock()
	connected := p.connected
	p.mu.Unlock()
	select {
	case <-connected:
	case <-ctx.Done():
	}
}

func (p *pods) claim(e *recording.Event) (changed bool) {
	var claimed []string
	if e.Type != recording.Deleted {
		claimed = e.Operator.Namespaces
	}
	changed = !slices.Equal(p.claims[e.Operator.Name], claimed)
	p.claims[e.Operator.Name] = claimed
	return changed
}

// follow starts and stops watches to match the claims.
func (p *pods) follow(first bool) {
	claimed := map[string]bool{}
	for _, names := range p.claims {
		for _, name := range names {
			claimed[name] = len(validation.IsDNS1123Label(name)) == 0
		}
	}
	for name, n := range p.namespaces {
		if !claimed[name] {
			delete(p.namespaces, name)
			delete(p.broken, name)
			p.running.Go(n.drop)
		}
	}
	for name, valid := range claimed {
		if !valid || p.namespace(name).stop != nil {
			continue
		}
		n := p.namespaces[name]
		if first && p.gap != nil {
			p.broken[name], n.lastSeen = true, p.gap.From
		}
		var ctx context.Context
		ctx, n.stop = context.WithCancel(p.ctx)
		p.running.Go(func() { n.run(ctx) })
	}
	p.closeGap()
}

func (p *pods) tick(ctx context.Context) {
	for ; ctx.Err() == nil; sleep(ctx, time.Second, nil) {
		p.mu.Lock()
		var watched []*namespace
		for name, n := range p.namespaces {
			if !p.broken[name] {
				watched = append(watched, n)
			}
		}
		p.mu.Unlock()
		for _, n := range watched {
			n.record(n.tracker.Tick)
		}
	}
}

// broke opens the gap, unless another namespace has.
func (p *pods) broke(n *namespace, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.namespaces[n.name] != n {
		return
	}
	p.broken[n.name] = true
	if p.gap == nil {
		now := p.recorder.Now()
		p.gap = &recording.Gap{Kind: recording.KindPod, From: now, Cause: describe(err), Closure: recording.Open}
		p.recorder.log.Append(recording.Event{Time: now, Type: recording.GapEvent, Gap: p.gap})
	}
}

// resumed closes the gap, if this namespace was the last in it.
func (p *pods) resumed(n *namespace, news bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.news = p.news || (news && p.broken[n.name])
	delete(p.broken, n.name)
	p.closeGap()
}

func (p *pods) closeGap() {
	if p.gap == nil || len(p.broken) > 0 {
		return
	}
	closed := *p.gap
	closed.Closure = recording.Unchanged
	if p.news {
		closed.Closure = recording.Relisted
	}
	p.gap, p.news = nil, false
	p.recorder.log.Append(recording.Event{Time: p.recorder.Now(), Type: recording.GapEvent, Gap: &closed})
}

// finish is called once the context has ended and no operator event can come.
func (p *pods) finish() {
	p.running.Wait()
	for _, name := range slices.Sorted(maps.Keys(p.namespaces)) {
		if n := p.namespaces[name]; !p.broken[name] {
			n.record(n.tracker.Flush)
		}
	}
}
