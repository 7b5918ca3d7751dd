package source

import (
	"cmp"
	"strings"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const (
	daemonPrefix = "machineconfiguration.openshift.io/"
	rolePrefix   = "node-role.kubernetes.io/"
	// requiredLabel marks the pools that machine-config waits for.
	requiredLabel = "operator.machineconfiguration.openshift.io/required-for-upgrade"
)

// The beginnings of the keys that Node reads, so that a decoder can skip the rest.
var (
	NodeLabels      = []string{rolePrefix, corev1.LabelArchStable}
	NodeAnnotations = []string{daemonPrefix}
)

// Node reduces a node. The recorder decodes no more of one than is read here.
func Node(node *corev1.Node) Object {
	drain := node.Annotations[daemonPrefix+"desiredDrain"]
	n := &recording.Node{
		Meta:          meta(&node.ObjectMeta),
		Architecture:  cmp.Or(node.Status.NodeInfo.Architecture, node.Labels[corev1.LabelArchStable]),
		Cordoned:      node.Spec.Unschedulable,
		BootID:        node.Status.NodeInfo.BootID,
		ConfigState:   node.Annotations[daemonPrefix+"state"],
		CurrentConfig: node.Annotations[daemonPrefix+"currentConfig"],
		DesiredConfig: node.Annotations[daemonPrefix+"desiredConfig"],
		ConfigReason:  text.Clean(node.Annotations[daemonPrefix+"reason"], maxMessage),
		Draining:      strings.HasPrefix(drain, "drain-") && drain != node.Annotations[daemonPrefix+"lastAppliedDrain"],
	}
	for _, taint := range node.Spec.Taints {
		if n.Cordoned && taint.Key == corev1.TaintNodeUnschedulable && taint.TimeAdded != nil {
			n.CordonedSince = taint.TimeAdded.UTC()
		}
	}
	for _, role := range []string{"master", "control-plane", "arbiter"} {
		if _, ok := node.Labels[rolePrefix+role]; ok {
			n.ControlPlane = true
		}
	}
	for _, c := range node.Status.Conditions {
		var kept *recording.Condition
		switch {
		case c.Type == corev1.NodeReady:
			kept = &n.Ready
		case c.Type == corev1.NodeDiskPressure && c.Status != corev1.ConditionFalse:
			kept = &n.DiskPressure
		case c.Type == corev1.NodeNetworkUnavailable && c.Status != corev1.ConditionFalse:
			kept = &n.NetworkUnavailable
		default:
			continue
		}
		*kept = Condition(string(c.Status), c.Reason, "", c.LastTransitionTime.Time)
	}
	return object(&node.ObjectMeta, recording.Event{Node: n})
}

// machineConfigPool stands in for openshift/api's type, which cannot tell an
// absent machineCount from 0.
type machineConfigPool struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     struct {
		Paused         bool                `json:"paused"`
		MaxUnavailable *intstr.IntOrString `json:"maxUnavailable"`
	} `json:"spec"`
	Status struct {
		MachineCount        *int               `json:"machineCount"`
		UpdatedMachineCount int                `json:"updatedMachineCount"`
		Conditions          []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

func pool(mcp *machineConfigPool) Object {
	p := &recording.Pool{
		Meta:            meta(&mcp.Metadata),
		Paused:          mcp.Spec.Paused,
		Machines:        mcp.Status.MachineCount,
		UpdatedMachines: mcp.Status.UpdatedMachineCount,
	}
	_, p.Required = mcp.Metadata.Labels[requiredLabel]
	if limit := mcp.Spec.MaxUnavailable; limit != nil {
		p.MaxUnavailable = text.Clean(limit.String(), maxReason)
	}
	for _, c := range mcp.Status.Conditions {
		condition := Condition(string(c.Status), c.Reason, c.Message, c.LastTransitionTime.Time)
		switch mcfgv1.MachineConfigPoolConditionType(c.Type) { //nolint:exhaustive // No rule reads the others.
		case mcfgv1.MachineConfigPoolUpdated:
			p.Updated = condition
		case mcfgv1.MachineConfigPoolUpdating:
			p.Updating = condition
		case mcfgv1.MachineConfigPoolDegraded:
			p.Degraded = condition
		case mcfgv1.MachineConfigPoolNodeDegraded:
			p.NodeDegraded = condition
		case mcfgv1.MachineConfigPoolRenderDegraded:
			p.RenderDegraded = condition
		case mcfgv1.MachineConfigPoolImageBuildDegraded:
			p.BuildDegraded = condition
		}
	}
	return object(&mcp.Metadata, recording.Event{Pool: p})
}
