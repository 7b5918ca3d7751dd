package recorder

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/apiclient"
	"github.com/upgrade-conformance/upgrade-monitor/internal/extract"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// kind is one of the cluster-scoped kinds that are recorded in full.
type kind struct {
	name     recording.Kind
	resource apiclient.Resource
	// optional kinds need not be served.
	optional bool
}

const configGroup = "config.openshift.io"

var kinds = []kind{
	{recording.KindClusterVersion, apiclient.Resource{Group: configGroup, Plural: "clusterversions", Name: "version"}, false},
	{recording.KindOperator, apiclient.Resource{Group: configGroup, Plural: "clusteroperators"}, false},
	{recording.KindInfrastructure, apiclient.Resource{Group: configGroup, Plural: "infrastructures", Name: "cluster"}, true},
	{recording.KindPool, apiclient.Resource{Group: "machineconfiguration.openshift.io", Plural: "machineconfigpools"}, true},
	{recording.KindNode, apiclient.Resource{Plural: "nodes", Protobuf: true, Batched: true}, false},
}

// metaFields are name, namespace, uid, resourceVersion, creationTimestamp, the
// two about deletion, labels, annotations, owners, and managedFields' times.
var metaFields = apiclient.Fields{1: nil, 3: nil, 5: nil, 6: nil, 8: nil, 9: nil, 10: nil, 11: nil, 12: nil, 13: nil, 17: {4: nil}}

// nodeFields are what extract.Node reads. Most of a node is its list of images.
var nodeFields = apiclient.Fields{
	1: metaFields,
	2: {4: nil},                                                    // spec.unschedulable
	3: {4: {1: nil, 2: nil, 4: nil, 5: nil}, 7: {3: nil, 10: nil}}, // status.conditions, and nodeInfo's bootID and architecture
}

func (k kind) reduce(raw apiclient.Raw) (extract.Object, error) {
	if !raw.Protobuf {
		return extract.JSON(k.name, raw.Data)
	}
	var node corev1.Node
	kept, err := nodeFields.Keep(make([]byte, 0, 2048), raw.Data)
	if err == nil {
		err = node.Unmarshal(kept)
	}
	return extract.Node(&node), err
}
