package main

import (
	"context"
	"time"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

const fromVersion, toVersion = "4.21.0", "4.22.0"

// actedOut is every case that upgrade keeps from passing, sorted by rule.
var actedOut = []outcome{
	{"available", "ingress", result.Fail},
	{"degraded", "etcd", result.Excused},
	{"disruption", "", result.Fail},
	{"scale-up", "dns", result.Fail},
	{"time-limit", "console", result.Fail},
}

type scene struct {
	narration string
	act       func()
	// expected is what the monitor must say before the demo goes on, or "".
	expected string
	// then is how much longer the cluster stays as the scene left it.
	then time.Duration
}

func (s scene) play(ctx context.Context, progress *transcript) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	say("%s", s.narration)
	s.act()
	if err := progress.await(ctx, s.expected); err != nil {
		return err
	}
	return sleep(ctx, s.then)
}

func upgrade(act *testcluster.Actor, app *shop) []scene {
	const beat = 2 * time.Second
	return []scene{
		{"The cluster starts upgrading from " + fromVersion + " to " + toVersion, func() {
			act.StartUpgrade(toVersion)
			act.RollOut("config-operator")
		}, "late the upgrade should finish", beat},
		{"etcd is Degraded while it updates, for a reason that has an exception", func() {
			act.BeginRollout("etcd")
			act.Flip("etcd", testcluster.Degraded, "EtcdMembers_UnhealthyMembers", "2 of 3 members are available")
		}, "", beat},
		{"etcd recovers, and the control plane finishes updating", func() {
			act.Recover("etcd", testcluster.Degraded)
			act.FinishRollout("etcd")
			act.RollOut("kube-apiserver")
		}, "", beat},
		{"ingress is unavailable from one write to the next", func() {
			act.Blip("ingress", testcluster.Available, "IngressUnavailable",
				`The "default" ingress controller has no ready replicas`)
			act.RollOut("ingress")
		}, "", beat},
		{"A worker joins, and dns goes Progressing over it", func() {
			act.AddWorker("worker-2")
			act.Blip("dns", testcluster.Progressing, "DNSReportsProgressingIsTrue", "Have 5 available DNS pods, want 6")
			act.SetReady("worker-2", true)
		}, "", beat},
		{"console takes too long to update", func() {
			act.BeginRollout("console")
		}, "", 3 * beat},
		{"The other operators update and the release is Completed, with workers still to reboot", func() {
			act.FinishRollout("console")
			act.RollOut("dns", "network")
			act.BeginRollout("machine-config")
			act.BeginPoolUpdate("master")
			act.BeginPoolUpdate("worker")
			act.Reboot("master-0", "master-1", "master-2")
			act.FinishPoolUpdate("master")
			act.FinishRollout("machine-config")
			act.CompleteUpgrade()
		}, "", beat / 2},
		{"worker-0 is drained, and the shop goes down with it", func() {
			act.Drain("worker-0")
			app.down.Store(true)
		}, "disruption probe shop", beat},
		{"worker-0 reboots, but worker-1's drain is stuck on a budget that wants both of its pods up", func() {
			app.down.Store(false)
			act.PowerOff("worker-0")
			act.PowerOn("worker-0")
			act.SyncPool("worker")
			act.RunApp("shop", "ledger", "worker-1", "worker-2")
			act.SetBudget("shop", "ledger", 2)
			act.SyncBudget("shop", "ledger", 2)
			act.Drain("worker-1")
			act.Evict("shop", "ledger-0")
		}, "obstacle budget shop/ledger", beat},
		{"An admin relaxes the budget, and the pod is evicted", func() {
			act.SetBudget("shop", "ledger", 1)
			act.SyncBudget("shop", "ledger", 2)
			act.Evict("shop", "ledger-0")
			act.PowerOff("worker-1")
		}, "cleared budget shop/ledger", beat / 2},
		{"The last workers reboot, which finishes the upgrade", func() {
			act.PowerOn("worker-1")
			act.Reboot("worker-2")
			act.FinishPoolUpdate("worker")
		}, "", 0},
	}
}
