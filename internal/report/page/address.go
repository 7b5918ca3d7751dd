package page

import (
	"fmt"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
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
	claim := func(address string) string {
		taken[address]++
		if n := taken[address]; n > 1 {
			return fmt.Sprintf("%s-%d", address, n)
		}
		return address
	}
	for i := range r.Cases {
		c := &r.Cases[i]
		for k := range c.Findings {
			a.findings[&c.Findings[k]] = claim(describe.FindingAddress(c, &c.Findings[k]))
		}
	}
	for i := range r.Obstacles {
		o := &r.Obstacles[i]
		a.obstacles[o] = claim(describe.ObstacleAddress(o))
	}
	return a
}
