package apiclient

import (
	"net/http"
	"sync"
	"time"
)

// Clock tells the cluster's time, so that what is observed can be compared with
// API timestamps. It runs on the local monotonic clock, and is corrected when a
// response's Date header disagrees. It never goes back.
type Clock struct {
	mu sync.Mutex
	// At the local instant base, the cluster's time was baseTime.
	base, baseTime time.Time
	latest         time.Time
}

// dateSlack allows for the header's whole seconds, and for API servers that
// differ a little.
const dateSlack = time.Second

// Now is the cluster's time in UTC, to the microsecond.
func (c *Clock) Now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now := c.at(time.Now()).Truncate(time.Microsecond); now.After(c.latest) {
		c.latest = now
	}
	return c.latest
}

// NotBefore keeps the clock from ever telling a time before t.
func (c *Clock) NotBefore(t time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t.After(c.latest) {
		c.latest = t
	}
}

// Skew is how far the cluster's clock is ahead of the local one.
func (c *Clock) Skew() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	local := time.Now()
	return c.at(local).Sub(local.Round(0))
}

func (c *Clock) at(local time.Time) time.Time {
	if c.base.IsZero() {
		c.base, c.baseTime = local, local.Round(0).UTC()
	}
	return c.baseTime.Add(local.Sub(c.base))
}

// observe takes in a Date that the server wrote between sent and received.
func (c *Clock) observe(date, sent, received time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if date.Before(c.at(sent).Add(-time.Second-dateSlack)) || date.After(c.at(received).Add(dateSlack)) {
		c.base, c.baseTime = received, date.Add(time.Second/2).UTC()
	}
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
