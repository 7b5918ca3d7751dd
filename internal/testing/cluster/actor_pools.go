package cluster

import (
	"context"

	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (a *Actor) createPool(name string, machines int, since metav1.Time) {
	a.step("creating MachineConfigPool "+name, func(ctx context.Context) error {
		pool := &mcfgv1.MachineConfigPool{ObjectMeta: metav1.ObjectMeta{Name: name}}
		_, err := a.server.Machines.MachineConfigPools().Create(ctx, pool, metav1.CreateOptions{})
		return err
	})
	a.EditPool(name, func(pool *mcfgv1.MachineConfigPool) {
		pool.Status.MachineCount = int32(machines)
		setProgress(pool, pool.Status.MachineCount, since)
	})
}

// EditPool changes a pool's status in one write.
func (a *Actor) EditPool(name string, change func(*mcfgv1.MachineConfigPool)) {
	client := a.server.Machines.MachineConfigPools()
	edit(a, "MachineConfigPool", name, client.Get, client.UpdateStatus, change)
}

// BeginPoolUpdate gives a pool work: it is no longer Updated, and is Updating
// unless it is paused.
func (a *Actor) BeginPoolUpdate(name string) {
	a.EditPool(name, func(pool *mcfgv1.MachineConfigPool) { setProgress(pool, 0, metav1.Now()) })
}

// FinishPoolUpdate makes a pool Updated. It does not touch the nodes.
func (a *Actor) FinishPoolUpdate(name string) {
	a.EditPool(name, func(pool *mcfgv1.MachineConfigPool) { setProgress(pool, pool.Status.MachineCount, metav1.Now()) })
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
	client := a.server.Machines.MachineConfigPools()
	edit(a, "MachineConfigPool", name, client.Get, client.Update, func(pool *mcfgv1.MachineConfigPool) { pool.Spec.Paused = paused })
	a.EditPool(name, func(pool *mcfgv1.MachineConfigPool) { setProgress(pool, pool.Status.UpdatedMachineCount, metav1.Now()) })
}

func setProgress(pool *mcfgv1.MachineConfigPool, updatedMachines int32, now metav1.Time) {
	pool.Status.UpdatedMachineCount, pool.Status.ReadyMachineCount = updatedMachines, updatedMachines
	updated := updatedMachines == pool.Status.MachineCount
	setPoolCondition(pool, mcfgv1.MachineConfigPoolUpdated, updated, "", now)
	setPoolCondition(pool, mcfgv1.MachineConfigPoolUpdating, !updated && !pool.Spec.Paused, "", now)
	if updated {
		setPoolCondition(pool, mcfgv1.MachineConfigPoolNodeDegraded, false, "", now)
		setPoolCondition(pool, mcfgv1.MachineConfigPoolDegraded, false, "", now)
	}
}

func setPoolCondition(pool *mcfgv1.MachineConfigPool, condition mcfgv1.MachineConfigPoolConditionType, holds bool, message string, now metav1.Time) {
	next := mcfgv1.MachineConfigPoolCondition{Type: condition, Status: corev1.ConditionFalse, Message: message, LastTransitionTime: now}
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
