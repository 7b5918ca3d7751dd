package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The machine-config daemon's annotations.
const (
	configState      = "machineconfiguration.openshift.io/state"
	currentConfig    = "machineconfiguration.openshift.io/currentConfig"
	desiredConfig    = "machineconfiguration.openshift.io/desiredConfig"
	desiredDrain     = "machineconfiguration.openshift.io/desiredDrain"
	lastAppliedDrain = "machineconfiguration.openshift.io/lastAppliedDrain"
)

const rolePrefix = "node-role.kubernetes.io/"

// controlPlaneRole is a master's second role, which names no pool.
const controlPlaneRole = "control-plane"

func newNode(name, role, config string, ready bool, since metav1.Time) *corev1.Node {
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name: name,
			Labels: map[string]string{
				rolePrefix + role: "", corev1.LabelHostname: name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64",
			},
			Annotations: map[string]string{
				configState: "Done", currentConfig: config, desiredConfig: config,
				desiredDrain: "uncordon-" + config, lastAppliedDrain: "uncordon-" + config,
			},
		},
		Status: corev1.NodeStatus{
			NodeInfo: corev1.NodeSystemInfo{Architecture: "amd64", BootID: rand.Text()},
			Capacity: corev1.ResourceList{
				corev1.ResourceCPU: resource.MustParse("32"), corev1.ResourceMemory: resource.MustParse("128Gi"),
				corev1.ResourceEphemeralStorage: resource.MustParse("1Ti"), corev1.ResourcePods: resource.MustParse("250"),
			},
		},
	}
	if role == "master" {
		node.Labels[rolePrefix+controlPlaneRole] = ""
		node.Spec.Taints = []corev1.Taint{{Key: rolePrefix + role, Effect: corev1.TaintEffectNoSchedule}}
	}
	setReady(&node.Status, ready, since)
	return node
}

func roleOf(node *corev1.Node) string {
	for label := range node.Labels {
		if role, ok := strings.CutPrefix(label, rolePrefix); ok && role != controlPlaneRole {
			return role
		}
	}
	return ""
}

// hasConfig reports whether the node is done updating to that config.
func hasConfig(node *corev1.Node, config string) bool {
	is := node.Annotations
	return is[currentConfig] == config && is[desiredConfig] == config && is[configState] == "Done"
}

func isReady(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}

func setReady(s *corev1.NodeStatus, ready bool, now metav1.Time) {
	if ready {
		setReadyStatus(s, corev1.ConditionTrue, "KubeletReady", now)
	} else {
		setReadyStatus(s, corev1.ConditionFalse, "KubeletNotReady", now)
	}
}

func setReadyStatus(s *corev1.NodeStatus, status corev1.ConditionStatus, reason string, now metav1.Time) {
	next := corev1.NodeCondition{
		Type: corev1.NodeReady, Status: status, Reason: reason, LastHeartbeatTime: now, LastTransitionTime: now,
	}
	for i, old := range s.Conditions {
		if old.Type == next.Type {
			if old.Status == next.Status {
				next.LastTransitionTime = old.LastTransitionTime
			}
			s.Conditions[i] = next
			return
		}
	}
	s.Conditions = append(s.Conditions, next)
}

func (a *Actor) createNode(node *corev1.Node) {
	a.step("creating Node "+node.Name, func(ctx context.Context) error {
		_, err := a.server.Core.Nodes().Create(ctx, node, metav1.CreateOptions{})
		return err
	})
}

// AddWorker creates a worker that is not yet Ready. Its pool does not notice until SyncPool.
func (a *Actor) AddWorker(name string) {
	config := cmp.Or(a.poolConfig("worker"), renderedConfig("worker", 0))
	a.createNode(newNode(name, "worker", config, false, metav1.Now()))
}

// DeleteNode deletes a node.
func (a *Actor) DeleteNode(name string) {
	a.step("deleting Node "+name, func(ctx context.Context) error {
		return a.server.Core.Nodes().Delete(ctx, name, metav1.DeleteOptions{})
	})
}

// EditNode changes a node's metadata or spec in one write.
func (a *Actor) EditNode(name string, change func(*corev1.Node)) {
	client := a.server.Core.Nodes()
	edit(a, "Node", name, client.Get, client.Update, change)
}

// EditNodeStatus changes a node's status in one write.
func (a *Actor) EditNodeStatus(name string, change func(*corev1.NodeStatus)) {
	client := a.server.Core.Nodes()
	edit(a, "Node", name, client.Get, client.UpdateStatus, func(node *corev1.Node) { change(&node.Status) })
}

// SetReady sets a node's Ready condition. If that is unchanged, it is a heartbeat.
func (a *Actor) SetReady(name string, ready bool) {
	a.EditNodeStatus(name, func(s *corev1.NodeStatus) { setReady(s, ready, metav1.Now()) })
}

// Cordon marks a node unschedulable.
func (a *Actor) Cordon(name string) {
	a.EditNode(name, func(node *corev1.Node) { node.Spec.Unschedulable = true })
}

// DateCordon gives a cordoned node the taint that the node-lifecycle controller would have at that time.
func (a *Actor) DateCordon(name string, at time.Time) {
	a.EditNode(name, func(node *corev1.Node) {
		node.Spec.Taints = []corev1.Taint{
			{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule, TimeAdded: new(metav1.NewTime(at))},
		}
	})
}

// Drain begins a node's update, with a write for each step, and leaves it
// cordoned and draining. A node in no pool gets a config of its own.
func (a *Actor) Drain(name string) {
	var config string
	a.EditNode(name, func(node *corev1.Node) {
		config = cmp.Or(a.poolConfig(roleOf(node)), "rendered-"+node.ResourceVersion)
		node.Annotations[desiredConfig] = config
	})
	a.annotate(name, configState, "Working")
	a.annotate(name, desiredDrain, "drain-"+config)
	a.Cordon(name)
}

func (a *Actor) annotate(name, key, value string) {
	a.EditNode(name, func(node *corev1.Node) { node.Annotations[key] = value })
}

// PowerOff ends a node's drain. Its kubelet then goes silent, so Ready is Unknown.
func (a *Actor) PowerOff(name string) {
	a.acknowledgeDrain(name)
	a.EditNodeStatus(name, func(s *corev1.NodeStatus) {
		setReadyStatus(s, corev1.ConditionUnknown, "NodeStatusUnknown", metav1.Now())
	})
}

func (a *Actor) acknowledgeDrain(name string) {
	a.EditNode(name, func(node *corev1.Node) { node.Annotations[lastAppliedDrain] = node.Annotations[desiredDrain] })
}

// PowerOn brings a node back, with a write for each step: a new boot ID, Ready,
// uncordoned, and last of all Done.
func (a *Actor) PowerOn(name string) {
	a.EditNodeStatus(name, func(s *corev1.NodeStatus) {
		s.NodeInfo.BootID = rand.Text()
		setReady(s, false, metav1.Now())
	})
	a.SetReady(name, true)
	a.EditNode(name, func(node *corev1.Node) {
		node.Annotations[desiredDrain] = "uncordon-" + node.Annotations[desiredConfig]
	})
	a.EditNode(name, func(node *corev1.Node) { node.Spec.Unschedulable = false })
	a.acknowledgeDrain(name)
	a.EditNode(name, func(node *corev1.Node) {
		node.Annotations[configState], node.Annotations[currentConfig] = "Done", node.Annotations[desiredConfig]
	})
}

// Reboot takes nodes through Drain, PowerOff and PowerOn, one after another.
func (a *Actor) Reboot(names ...string) {
	for _, name := range names {
		a.Drain(name)
		a.PowerOff(name)
		a.PowerOn(name)
	}
}
