package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

const podsPerNamespace = 5

// tenantsOnNode is how many of the namespaces have their pods on the node whose drain stalls.
const tenantsOnNode = 10

// tenants measures the monitor with and without users' namespaces, pods and budgets.
func (b *bench) tenants(ctx context.Context, cluster *testcluster.Cluster) error {
	act, core := cluster.API.Actor(fatal), cluster.API.Core
	operators := []string{"etcd", "kube-apiserver", "console", "ingress", "dns", "network"}
	act.Install(testcluster.Installation{Operators: operators})
	tenantNamespaces, tenantUpdates := b.namespaces, b.namespaces/4
	fill := func(namespace, node string) {
		for i := range podsPerNamespace {
			act.CreatePod(&corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("pod-", i)},
				Spec:       corev1.PodSpec{NodeName: node},
			})
		}
	}
	for _, operator := range operators {
		act.SetNamespaces(operator, "openshift-"+operator)
		fill("openshift-"+operator, "master-0")
	}
	without, err := b.footprint(ctx, cluster, func(int) error { return nil })
	if err != nil {
		return err
	}
	if err := inParallel(0, tenantNamespaces, func(i int) error {
		namespace, node := fmt.Sprint("tenant-", i), "worker-1"
		if i < tenantsOnNode {
			node = "worker-0"
		}
		act.CreateNamespace(namespace)
		fill(namespace, node)
		act.SetBudget(namespace, "app", 1)
		return nil
	}); err != nil {
		return err
	}
	with, err := b.footprint(ctx, cluster, func(round int) error {
		return inParallel(0, tenantUpdates, func(i int) error {
			patch := fmt.Appendf(nil, `{"metadata":{"labels":{"round":"%d"}}}`, round)
			_, err := core.Pods(fmt.Sprint("tenant-", i)).Patch(ctx, "pod-0", types.MergePatchType, patch, metav1.PatchOptions{})
			return err
		})
	})
	if err != nil {
		return err
	}
	growth := with.megabytes/without.megabytes - 1
	fmt.Printf("Without and with %d user namespaces holding %d pods: %.0f and %.0f requests (target the same: %s), "+
		"%.1f and %.1f MB, %+.1f%% (target 10%%: %s)\n", tenantNamespaces, tenantNamespaces*podsPerNamespace,
		without.requests, with.requests, against(with.requests == without.requests),
		without.megabytes, with.megabytes, 100*growth, against(math.Abs(growth) <= 0.1))

	// A drain that is old when the monitor starts is looked at at once, and next after 15 s.
	act.Drain("worker-0")
	act.DateCordon("worker-0", time.Now().Add(-time.Hour))
	stalled, err := b.footprint(ctx, cluster, func(int) error {
		time.Sleep(5 * time.Second)
		return nil
	})
	if err != nil {
		return err
	}
	fmt.Printf("One look at a stalled drain, on a node with pods of %d of those namespaces: %.0f requests more\n",
		min(tenantsOnNode, tenantNamespaces), stalled.requests-with.requests)
	return nil
}

type footprint struct{ requests, megabytes float64 }

// footprint counts requests at a proxy, from the monitor's start to its end.
func (b *bench) footprint(
	ctx context.Context, cluster *testcluster.Cluster, meanwhile func(round int) error,
) (footprint, error) {
	var requests, memory []float64
	for round := range b.rounds {
		proxy, err := cluster.NewProxy(cluster.API.URL)
		if err != nil {
			return footprint{}, err
		}
		monitor, err := b.startMonitor(ctx, cluster, proxy.URL)
		if err != nil {
			return footprint{}, err
		}
		err = meanwhile(round)
		used, stopErr := monitor.stop()
		proxy.Close()
		if err := errors.Join(err, stopErr); err != nil {
			return footprint{}, err
		}
		requests, memory = append(requests, float64(countRequests(proxy.Requests()))), append(memory, used.megabytes)
	}
	return footprint{median(requests), median(memory)}, nil
}

// countRequests counts the watches of one resource as one. Whether a watch is opened
// again between the last list and the exit is a race.
func countRequests(requests []*url.URL) int {
	lists, watched := 0, map[string]bool{}
	for _, request := range requests {
		if request.Query().Has("watch") {
			watched[request.Path] = true
		} else {
			lists++
		}
	}
	return lists + len(watched)
}
