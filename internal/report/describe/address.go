package describe

import (
	"net/url"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// FindingAddress is a finding's place on its run's page, as in "etcd/degraded/20260302T113448Z".
func FindingAddress(c *result.Case, f *result.Finding) string {
	if c.Operator == "" {
		return address("run:", c.Rule, f.From)
	}
	return address(AddressPart(c.Operator), c.Rule, f.From)
}

// ObstacleAddress is an obstacle's place on its run's page.
func ObstacleAddress(o *result.Obstacle) string {
	return address("obstacle:"+AddressPart(string(o.Kind)), o.Name, o.From)
}

func address(subject, what string, at time.Time) string {
	return subject + "/" + AddressPart(what) + "/" + at.UTC().Format("20060102T150405Z")
}

// AddressPart percent-encodes a name, which makes it safe in a link and in an attribute.
func AddressPart(name string) string { return url.QueryEscape(text.Line(name, maxName)) }
