package cluster

import (
	"context"
	"crypto/rand"

	corev1 "k8s.io/api/core/v1"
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

func newNode(name, role string, ready bool, since metav1.Time) *corev1.Node {
	config := "rendered-" + role + "-0"
	node := &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{
			Name:   name,
			Labels: map[string]string{"node-role.kubernetes.io/" + role: "", corev1.LabelArchStable: "amd64"},
			Annotations: map[string]string{
				configState: "Done", currentConfig: config, desiredConfig: config,
				desiredDrain: "uncordon-" + config, lastAppliedDrain: "uncordon-" + config,
			},
		},
		Status: corev1.NodeStatus{NodeInfo: corev1.NodeSystemInfo{Architecture: "amd64", BootID: rand.Text()}},
	}
	setReady(&node.Status, ready, since)
	return node
}

func setReady(s *corev1.NodeStatus, ready bool, now metav1.Time) {
	next := corev1.NodeCondition{Type: corev1.NodeReady, Status: corev1.ConditionFalse, Reason: "KubeletNotReady", LastHeartbeatTime: now, LastTransitionTime: now}
	if ready {
		next.Status, next.Reason = corev1.ConditionTrue, "KubeletReady"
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

// AddWorker creates a worker that is not yet Ready. Pools do not notice.
func (a *Actor) AddWorker(name string) { a.createNode(newNode(name, "worker", false, metav1.Now())) }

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

// Drain gives a node a new desired config and leaves it cordoned and draining.
func (a *Actor) Drain(name string) {
	a.EditNode(name, func(node *corev1.Node) {
		config := "rendered-" + node.ResourceVersion
		node.Spec.Unschedulable = true
		node.Annotations[configState] = "Working"
		node.Annotations[desiredConfig] = config
		node.Annotations[desiredDrain] = "drain-" + config
	})
}

// PowerOff ends a node's drain and makes it not Ready.
func (a *Actor) PowerOff(name string) {
	a.EditNode(name, func(node *corev1.Node) { node.Annotations[lastAppliedDrain] = node.Annotations[desiredDrain] })
	a.SetReady(name, false)
}

// PowerOn brings a node back with a new boot ID: Ready, updated and uncordoned.
func (a *Actor) PowerOn(name string) {
	a.EditNodeStatus(name, func(s *corev1.NodeStatus) {
		s.NodeInfo.BootID = rand.Text()
		setReady(s, true, metav1.Now())
	})
	a.EditNode(name, func(node *corev1.Node) {
		config := node.Annotations[desiredConfig]
		node.Spec.Unschedulable = false
		node.Annotations[configState] = "Done"
		node.Annotations[currentConfig] = config
		node.Annotations[desiredDrain] = "uncordon-" + config
		node.Annotations[lastAppliedDrain] = "uncordon-" + config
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
