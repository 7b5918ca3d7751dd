package events

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const (
	callTimeout = 10 * time.Second
	// backlogTimeout is how long a run that ends by itself waits for the events before its last.
	backlogTimeout = 30 * time.Second
	// After a signal, those get hurriedBacklog and the last gets until hurriedEnd. CI allows 10 s.
	hurriedBacklog = 6 * time.Second
	hurriedEnd     = 9 * time.Second
	// lastChance is what the last event gets even if the reports used up its time.
	lastChance = 2 * time.Second
	// abandonAfter is how long a call may outlast its context before the next one starts without it.
	abandonAfter = time.Second / 4
)

// courier calls the hook for one event after another, on a goroutine of its own.
type courier struct {
	// hook is nil if there is none.
	hook func(context.Context, result.Event) error
	warn func(string)

	// backlog bounds all calls but the last.
	backlog     context.Context
	dropBacklog context.CancelFunc

	mu sync.Mutex
	// queue begins with the event whose call is under way, if there is one.
	queue []result.Event
	// dropped counts those that were never sent, and end is when the last call must be over, or zero.
	dropped int
	end     time.Time
	sending sync.WaitGroup
}

func newCourier(hook func(context.Context, result.Event) error, warn func(string)) *courier {
	c := &courier{hook: hook, warn: warn}
	c.backlog, c.dropBacklog = context.WithCancel(context.Background())
	return c
}

func (c *courier) post(e result.Event) {
	if c.hook == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.queue = append(c.queue, e); len(c.queue) == 1 {
		c.sending.Go(func() { c.drain(e) })
	}
}

func (c *courier) drain(next result.Event) {
	for {
		late := c.backlog.Err() != nil
		if !late {
			c.call(c.backlog, next, callTimeout)
		}
		c.mu.Lock()
		if late {
			c.dropped++
		}
		if c.queue = c.queue[1:]; len(c.queue) == 0 {
			c.mu.Unlock()
			return
		}
		next = c.queue[0]
		c.mu.Unlock()
	}
}

func (c *courier) call(parent context.Context, e result.Event, timeout time.Duration) {
	ctx, cancel := context.WithTimeout(parent, timeout)
	defer cancel()
	returned := make(chan error, 1)
	go func() { returned <- c.hook(ctx, e) }()
	select {
	case err := <-returned:
		if err != nil && ctx.Err() == nil {
			c.warn(fmt.Sprintf("the hook failed for the %s event: %v", e.Type, err))
		}
		if err == nil || ctx.Err() == nil {
			return
		}
	case <-ctx.Done():
		select {
		case <-returned: //nolint:errcheck // It can only say that it was stopped.
		case <-time.After(abandonAfter):
		}
	}
	c.warn(fmt.Sprintf("the hook took too long for the %s event, and was stopped", e.Type))
}

func (c *courier) hurry() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.end.IsZero() {
		c.end = time.Now().Add(hurriedEnd)
		time.AfterFunc(hurriedBacklog, c.dropBacklog)
	}
}

// close delivers the last event, for which the others make way if time is short.
func (c *courier) close(last result.Event) {
	defer c.dropBacklog()
	if c.hook == nil {
		return
	}
	defer time.AfterFunc(backlogTimeout, c.dropBacklog).Stop()
	c.sending.Wait()
	if c.dropped > 0 {
		c.warn("the hook was too slow to get " + text.Count(c.dropped, "event") + " before the end; see " + FileName)
	}
	timeout := hurriedEnd // A signal may yet come.
	c.mu.Lock()
	if !c.end.IsZero() {
		timeout = max(time.Until(c.end), lastChance)
	}
	c.mu.Unlock()
	c.call(context.Background(), last, timeout)
}
