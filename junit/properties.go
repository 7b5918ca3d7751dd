package junit

import (
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// maxURL is in bytes.
const maxURL = 2000

type properties struct {
	List []property `xml:"property"`
}

type property struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

// propertiesOf says which run the suite is of. It is nil if nothing is known.
func propertiesOf(run result.Run) *properties {
	var known []property
	for _, p := range []property{
		{"run.id", text.Line(run.ID, maxName)},
		{"run.name", text.Line(run.Name, 2*maxName)},
		{"run.url", text.Line(run.URL, maxURL)},
		{"run.clusterID", text.Line(run.ClusterID, maxName)},
		{"run.tool", text.Line(run.Tool, maxName)},
		{"run.policy", text.Line(run.Policy, maxName)},
	} {
		if p.Value != "" {
			known = append(known, p)
		}
	}
	if known == nil {
		return nil
	}
	return &properties{known}
}
