package page

import (
	"fmt"
	"net/url"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// addresses name the findings and obstacles in a link, as in
// "etcd/degraded/20260302T113448Z". They come from what happened, not from a
// place in a list, so a link outlasts a change of policy or exceptions.
//
// An address is percent-encoded, which makes it safe in an attribute.
type addresses struct {
	findings  map[*result.Finding]string
	obstacles map[*result.Obstacle]string
}

func newAddresses(r *result.Result) addresses {
	a := addresses{map[*result.Finding]string{}, map[*result.Obstacle]string{}}
	taken := map[string]int{}
	claim := func(subject, what string, at time.Time) string {
		address := subject + "/" + addressPart(what) + "/" + at.UTC().Format("20060102T150405Z")
		taken[address]++
		if n := taken[address]; n > 1 {
			return fmt.Sprintf("%s-%d", address, n)
		}
		return address
	}
	for i := range r.Cases {
		c := &r.Cases[i]
		subject := "run:"
		if c.Operator != "" {
			subject = addressPart(c.Operator)
		}
		for k := range c.Findings {
			a.findings[&c.Findings[k]] = claim(subject, c.Rule, c.Findings[k].From)
		}
	}
	for i := range r.Obstacles {
		o := &r.Obstacles[i]
		a.obstacles[o] = claim("obstacle:"+addressPart(string(o.Kind)), o.Name, o.From)
	}
	return a
}

func addressPart(name string) string { return url.QueryEscape(text.Line(name, maxName)) }
