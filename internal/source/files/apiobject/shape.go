package apiobject

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// marks are the members that only one kind has. Each entry needs all of its own.
var marks = []struct {
	kind    recording.Kind
	members string
}{
	{recording.KindPod, "containers"}, {recording.KindBudget, "disruptionsAllowed"},
	{recording.KindPool, "machineCount"}, {recording.KindClusterVersion, "history"},
	{recording.KindInfrastructure, "infrastructureName"}, {recording.KindInfrastructure, "controlPlaneTopology"},
	{recording.KindInfrastructure, "platformStatus"},
	{recording.KindNode, "nodeInfo"}, {recording.KindNode, "conditions node-role.kubernetes.io"},
	{recording.KindOperator, "conditions versions relatedObjects"},
}

// KindByShape tells the kind of an object that names none by its spec, its status and the domains
// of its labels, or returns "". A typed Go client drops the kind, so an Insights archive has many such.
func KindByShape(object []byte) recording.Kind {
	var o decoded[map[string]unread, map[string]unread]
	if _, err := o.read(object); err != nil {
		return ""
	}
	members := slices.AppendSeq(slices.Collect(maps.Keys(o.Spec)), maps.Keys(o.Status))
	for label := range o.Metadata.Labels {
		members = append(members, path.Dir(label))
	}
	lacking := func(member string) bool { return !slices.Contains(members, member) }
	for _, mark := range marks {
		namespaced := mark.kind == recording.KindPod || mark.kind == recording.KindBudget
		if namespaced == (o.Metadata.Namespace != "") && !slices.ContainsFunc(strings.Fields(mark.members), lacking) {
			return mark.kind
		}
	}
	return ""
}
