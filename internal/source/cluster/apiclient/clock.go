package apiclient

import (
	"net/http"
	"sync"
	"time"
)

// Clock tells the cluster's time, so that what is observed can be compared with
// API timestamps. It is set by the first response's Date header, and then runs on
// the local monotonic clock. It never goes back, and never stands still.
type Clock struct {
	mu sync.Mutex
	// At the local instant base, the cluster's time was baseTime.
	base, baseTime time.Time
	latest         time.Time
	// set is false until the first response. skew is how far the cluster was ahead
	// of the local wall clock at the last one that was believed.
	set  bool
	skew time.Duration
	// slept is added to the wall clock, for tests.
	slept time.Duration
}

const (
	// dateSlack allows for the header's whole seconds, and for API servers that
	// differ a little.
	dateSlack = time.Second
	// maxDrift is the largest correction that a Date header can make on its own word.
	maxDrift = 5 * time.Second
)

// Now is the cluster's time in UTC, to the microsecond.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	local := time.Now()
	if c.at(local).Before(c.latest) {
		c.base, c.baseTime = local, c.latest
	}
	c.latest = c.at(local).Truncate(time.Microsecond)
	return c.latest
}

// ContinueFrom makes the clock go on from t until the server says better, and
// never tell a time before it.
func (c *Clock) ContinueFrom(t time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t.After(c.latest) {
		c.base, c.baseTime, c.latest = time.Now(), t, t
	}
}

// Skew is how far the cluster's clock is ahead of the local one. It drops when
// the machine has slept, since the monotonic clock stands still then.
func (c *Clock) Skew() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	local := time.Now()
	return c.at(local).Sub(c.wall(local))
}

func (c *Clock) wall(local time.Time) time.Time { return local.Round(0).UTC().Add(c.slept) }

func (c *Clock) at(local time.Time) time.Time {
	if c.base.IsZero() {
		c.base, c.baseTime = local, c.wall(local)
	}
	return c.baseTime.Add(local.Sub(c.base))
}

// observe takes in a Date that the server wrote between sent and received. A
// large step is believed only if the local wall clock has made it too, as after
// a sleep: one API server with a wrong clock must not lengthen every turn.
func (c *Clock) observe(date, sent, received time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.set {
		c.base, c.baseTime = received, c.wall(received)
	}
	told := date.Add(time.Second / 2).UTC()
	agrees := !date.Before(c.at(sent).Add(-time.Second-dateSlack)) && !date.After(c.at(received).Add(dateSlack))
	if !agrees {
		drift := min(told.Sub(c.at(received)).Abs(), told.Sub(c.wall(received).Add(c.skew)).Abs())
		if c.set && drift > maxDrift {
			return
		}
		c.base, c.baseTime = received, told
	}
	c.set, c.skew = true, c.at(received).Sub(c.wall(received))
}

type clockReader struct {
	next  http.RoundTripper
	clock *Clock
}

func (r clockReader) RoundTrip(request *http.Request) (*http.Response, error) {
	sent := time.Now()
	response, err := r.next.RoundTrip(request)
	// An error page may come from a load balancer, with a clock of its own.
	if err == nil && response.StatusCode == http.StatusOK {
		if date, err := http.ParseTime(response.Header.Get("Date")); err == nil {
			r.clock.observe(date, sent, time.Now())
		}
	}
	return response, err
}
