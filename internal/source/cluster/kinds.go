package cluster

import (
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/cluster/apiclient"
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
	{
		name:     recording.KindClusterVersion,
		resource: apiclient.Resource{Group: configGroup, Plural: "clusterversions", Name: "version"},
	},
	{
		name:     recording.KindOperator,
		resource: apiclient.Resource{Group: configGroup, Plural: "clusteroperators"},
	},
	{
		name:     recording.KindInfrastructure,
		resource: apiclient.Resource{Group: configGroup, Plural: "infrastructures", Name: "cluster"},
		optional: true,
	},
	{
		name:     recording.KindPool,
		resource: apiclient.Resource{Group: "machineconfiguration.openshift.io", Plural: "machineconfigpools"},
		optional: true,
	},
	{
		name:     recording.KindNode,
		resource: apiclient.Resource{Plural: "nodes", Protobuf: true, Batched: true},
	},
}

type fields = apiclient.Fields

var whole = apiclient.Whole

// nodeFields are what source.Node reads. Most of a node is its list of images.
var nodeFields = fields{
	1: {Within: fields{ // metadata
		1: whole, 5: whole, 6: whole, 8: whole, // name, uid, resourceVersion, creationTimestamp
		11: {Keys: source.NodeLabels},
		12: {Keys: source.NodeAnnotations},
		17: {Within: fields{4: whole}}, // managedFields' times
	}},
	2: {Within: fields{4: whole, 5: {Keys: []string{corev1.TaintNodeUnschedulable}}}}, // spec.unschedulable, taints
	3: {Within: fields{ // status
		4: {
			Keys:   []string{string(corev1.NodeReady), string(corev1.NodeDiskPressure), string(corev1.NodeNetworkUnavailable)},
			Within: fields{1: whole, 2: whole, 4: whole, 5: whole},
		},
		7: {Within: fields{3: whole, 10: whole}}, // nodeInfo's bootID and architecture
	}},
}

// nodeDecoder is used again for each node, whose maps are most of what decoding allocates.
type nodeDecoder struct {
	kept []byte
	node corev1.Node
}

var spareDecoders = sync.Pool{New: func() any { return new(nodeDecoder) }}

func (d *nodeDecoder) reduce(data []byte) (source.Object, error) {
	labels, annotations := d.node.Labels, d.node.Annotations
	clear(labels)
	clear(annotations)
	d.node = corev1.Node{}
	d.node.Labels, d.node.Annotations = labels, annotations
	var err error
	d.kept, err = nodeFields.Keep(d.kept[:0], data)
	if err == nil {
		err = d.node.Unmarshal(d.kept)
	}
	return source.Node(&d.node), err
}

func (k kind) reduce(raw apiclient.Raw) (source.Object, error) {
	if !raw.Protobuf {
		return source.JSON(k.name, raw.Data)
	}
	decoder := spareDecoders.Get().(*nodeDecoder)
	defer spareDecoders.Put(decoder)
	return decoder.reduce(raw.Data)
}
