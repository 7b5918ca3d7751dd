package apiobject

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

// shape has the members that only one kind has.
type shape struct {
	Metadata struct {
		Name      string            `json:"name"`
		Namespace string            `json:"namespace"`
		Labels    map[string]string `json:"labels"`
	} `json:"metadata"`
	Spec struct {
		Containers jsontext.Value `json:"containers"`
	} `json:"spec"`
	Status struct {
		Conditions         jsontext.Value `json:"conditions"`
		History            jsontext.Value `json:"history"`
		InfrastructureName jsontext.Value `json:"infrastructureName"`
		Topology           jsontext.Value `json:"controlPlaneTopology"`
		PlatformStatus     jsontext.Value `json:"platformStatus"`
		NodeInfo           jsontext.Value `json:"nodeInfo"`
		RelatedObjects     jsontext.Value `json:"relatedObjects"`
		Versions           jsontext.Value `json:"versions"`
		DisruptionsAllowed jsontext.Value `json:"disruptionsAllowed"`
		MachineCount       jsontext.Value `json:"machineCount"`
	} `json:"status"`
}

// KindByShape tells the kind of an object that names none, or returns "". A typed
// Go client drops the kind, so an Insights archive has many such objects.
func KindByShape(object []byte) recording.Kind {
	var s shape
	if json.Unmarshal(object, &s, source.Lenient) != nil {
		return ""
	}
	name, status := s.Metadata.Name, &s.Status
	if s.Metadata.Namespace != "" {
		if s.Spec.Containers != nil {
			return recording.KindPod
		}
		if status.DisruptionsAllowed != nil {
			return recording.KindBudget
		}
		return ""
	}
	switch {
	case status.MachineCount != nil:
		return recording.KindPool
	case name == "version" && status.History != nil:
		return recording.KindClusterVersion
	case name == "cluster" && (status.InfrastructureName != nil || status.Topology != nil || status.PlatformStatus != nil):
		return recording.KindInfrastructure
	case status.NodeInfo != nil || status.Conditions != nil && s.hasNodeRole():
		return recording.KindNode
	case status.Conditions != nil && status.Versions != nil && status.RelatedObjects != nil:
		return recording.KindOperator
	}
	return ""
}

func (s *shape) hasNodeRole() bool {
	for label := range s.Metadata.Labels {
		if strings.HasPrefix(label, "node-role.kubernetes.io/") {
			return true
		}
	}
	return false
}
