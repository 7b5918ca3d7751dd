package main

import (
	"context"
	"errors"
	"fmt"
	"math"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/testing/cluster"
)

const tenantNamespaces, podsPerNamespace, tenantUpdates = 2000, 5, 500

// tenants measures the monitor with and without users' namespaces and pods.
func (b *bench) tenants(ctx context.Context, cluster *testcluster.Cluster) error {
	act, core := cluster.API.Actor(fatal), cluster.API.Core
	operators := []string{"etcd", "kube-apiserver", "console", "ingress", "dns", "network"}
	act.Install(testcluster.Installation{Operators: operators})
	fill := func(namespace string) {
		for i := range podsPerNamespace {
			act.CreatePod(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprint("pod-", i)}})
		}
	}
	for _, operator := range operators {
		act.SetNamespaces(operator, "openshift-"+operator)
		fill("openshift-" + operator)
	}
	without, err := b.footprint(ctx, cluster, func(int) error { return nil })
	if err != nil {
		return err
	}
	if err := inParallel(0, tenantNamespaces, func(i int) error {
		act.CreateNamespace(fmt.Sprint("tenant-", i))
		fill(fmt.Sprint("tenant-", i))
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
	return nil
}

type footprint struct{ requests, megabytes float64 }

// footprint counts requests at a proxy, from the monitor's start to its end.
func (b *bench) footprint(ctx context.Context, cluster *testcluster.Cluster, meanwhile func(round int) error) (footprint, error) {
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
		requests, memory = append(requests, float64(len(proxy.Requests()))), append(memory, used.megabytes)
	}
	return footprint{median(requests), median(memory)}, nil
}
