package cluster

import (
	"context"
	"fmt"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// createPool makes the pool of the nodes that have its name as their role.
func (a *Actor) createPool(name string, since metav1.Time) {
	a.step("creating MachineConfigPool "+name, func(ctx context.Context) error {
		pool := &mcfgv1.MachineConfigPool{ObjectMeta: metav1.ObjectMeta{Name: name}}
		pool.Spec.Configuration.Name = renderedConfig(name, 0)
		_, err := a.server.Machines.MachineConfigPools().Create(ctx, pool, metav1.CreateOptions{})
		return err
	})
	a.syncPool(name, since)
}

func renderedConfig(pool string, generation int64) string {
	return fmt.Sprintf("rendered-%s-%d", pool, generation)
}

// EditPool changes a pool's status in one write.
func (a *Actor) EditPool(name string, change func(*mcfgv1.MachineConfigPool)) {
	client := a.server.Machines.MachineConfigPools()
	edit(a, "MachineConfigPool", name, client.Get, client.UpdateStatus, change)
}

func (a *Actor) editPoolSpec(name string, change func(*mcfgv1.MachineConfigPool)) {
	client := a.server.Machines.MachineConfigPools()
	edit(a, "MachineConfigPool", name, client.Get, client.Update, change)
}

// RenderConfig gives a pool work that its status has yet to show: until SyncPool
// it still says Updated=True, with observedGeneration behind.
func (a *Actor) RenderConfig(name string) {
	a.editPoolSpec(name, func(pool *mcfgv1.MachineConfigPool) {
		pool.Spec.Configuration.Name = renderedConfig(name, pool.Generation)
	})
}

// SyncPool works out a pool's status from its nodes. No step of a node does
// that, so a pool's counts lag, as they do by some seconds on a real cluster.
func (a *Actor) SyncPool(name string) { a.syncPool(name, metav1.Now()) }

func (a *Actor) syncPool(name string, now metav1.Time) {
	nodes := a.nodesOf(name)
	a.EditPool(name, func(pool *mcfgv1.MachineConfigPool) { setPoolStatus(pool, nodes, now) })
}

// BeginPoolUpdate gives a pool work, and then has it say so: it is no longer
// Updated, and is Updating unless it is paused.
func (a *Actor) BeginPoolUpdate(name string) {
	a.RenderConfig(name)
	a.SyncPool(name)
}

// FinishPoolUpdate reboots each node that lacks the pool's config. The pool is
// then Updated, unless a node is cordoned or not Ready.
func (a *Actor) FinishPoolUpdate(name string) {
	config := a.poolConfig(name)
	for _, node := range a.nodesOf(name) {
		if !hasConfig(&node, config) {
			a.Drain(node.Name)
			a.SyncPool(name)
			a.PowerOff(node.Name)
			a.PowerOn(node.Name)
		}
	}
	a.SyncPool(name)
}

// DegradePool has a pool report trouble with a node, such as a failed drain.
func (a *Actor) DegradePool(name, message string) {
	a.EditPool(name, func(pool *mcfgv1.MachineConfigPool) {
		setPoolCondition(pool, mcfgv1.MachineConfigPoolNodeDegraded, true, message, metav1.Now())
		setPoolCondition(pool, mcfgv1.MachineConfigPoolDegraded, true, "", metav1.Now())
	})
}

// PausePool pauses a pool.
func (a *Actor) PausePool(name string) { a.setPaused(name, true) }

// UnpausePool undoes PausePool. With work pending, the pool goes Updating.
func (a *Actor) UnpausePool(name string) { a.setPaused(name, false) }

func (a *Actor) setPaused(name string, paused bool) {
	a.editPoolSpec(name, func(pool *mcfgv1.MachineConfigPool) { pool.Spec.Paused = paused })
	a.SyncPool(name)
}

// poolConfig is the config that a pool's nodes should have, or "" if there is no such pool.
func (a *Actor) poolConfig(name string) (config string) {
	a.step("reading MachineConfigPool "+name, func(ctx context.Context) error {
		pool, err := a.server.Machines.MachineConfigPools().Get(ctx, name, metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return nil
		}
		if err == nil {
			config = pool.Spec.Configuration.Name
		}
		return err
	})
	return config
}

func (a *Actor) nodesOf(pool string) (nodes []corev1.Node) {
	a.step("listing the Nodes of "+pool, func(ctx context.Context) error {
		list, err := a.server.Core.Nodes().List(ctx, metav1.ListOptions{LabelSelector: rolePrefix + pool})
		if err == nil {
			nodes = list.Items
		}
		return err
	})
	return nodes
}

// setPoolStatus counts as machine-config's node controller does. A node that is
// cordoned or not Ready counts as updated, yet keeps the pool from being Updated
// and its status.configuration from moving.
func setPoolStatus(pool *mcfgv1.MachineConfigPool, nodes []corev1.Node, now metav1.Time) {
	s := &pool.Status
	s.ObservedGeneration, s.MachineCount = pool.Generation, int32(len(nodes))
	s.UpdatedMachineCount, s.ReadyMachineCount, s.UnavailableMachineCount = 0, 0, 0
	for i := range nodes {
		node := &nodes[i]
		available := isReady(node) && !node.Spec.Unschedulable && hasConfig(node, node.Annotations[desiredConfig])
		if !available {
			s.UnavailableMachineCount++
		}
		if hasConfig(node, pool.Spec.Configuration.Name) {
			s.UpdatedMachineCount++
			if available {
				s.ReadyMachineCount++
			}
		}
	}
	updated := s.ReadyMachineCount == s.MachineCount
	setPoolCondition(pool, mcfgv1.MachineConfigPoolUpdated, updated, "", now)
	setPoolCondition(pool, mcfgv1.MachineConfigPoolUpdating, !updated && !pool.Spec.Paused, "", now)
	if updated {
		s.Configuration = pool.Spec.Configuration
		setPoolCondition(pool, mcfgv1.MachineConfigPoolNodeDegraded, false, "", now)
		setPoolCondition(pool, mcfgv1.MachineConfigPoolDegraded, false, "", now)
	}
}

func setPoolCondition(pool *mcfgv1.MachineConfigPool,
	condition mcfgv1.MachineConfigPoolConditionType, holds bool, message string, now metav1.Time,
) {
	next := mcfgv1.MachineConfigPoolCondition{
		Type:               condition,
		Status:             corev1.ConditionFalse,
		Message:            message,
		LastTransitionTime: now,
	}
	if holds {
		next.Status = corev1.ConditionTrue
	}
	for i, old := range pool.Status.Conditions {
		if old.Type == condition {
			if old.Status == next.Status {
				next.LastTransitionTime = old.LastTransitionTime
			}
			pool.Status.Conditions[i] = next
			return
		}
	}
	pool.Status.Conditions = append(pool.Status.Conditions, next)
}
