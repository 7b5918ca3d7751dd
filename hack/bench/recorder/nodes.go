package main

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

// inParallel calls do for each of from up to to.
func inParallel(from, to int, do func(int) error) error {
	var group errgroup.Group
	group.SetLimit(8)
	for i := from; i < to; i++ {
		group.Go(func() error { return do(i) })
	}
	return group.Wait()
}

func nodeName(i int) string { return fmt.Sprintf("ip-10-0-%d-%d.ec2.internal", i/250, i%250) }

// realNode has what a worker has, with 50 images.
func realNode(i int) *corev1.Node {
	const daemon, config = "machineconfiguration.openshift.io/", "rendered-worker-5c1a6e0b9d7f4a3e8b2c6d1f0a9e7b4c"
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{
		Name: nodeName(i),
		Labels: map[string]string{
			"node-role.kubernetes.io/worker": "",
			corev1.LabelArchStable:           "amd64",
			corev1.LabelOSStable:             "linux",
			corev1.LabelHostname:             nodeName(i),
			corev1.LabelInstanceTypeStable:   "m6a.xlarge",
			corev1.LabelTopologyRegion:       "us-east-1",
			corev1.LabelTopologyZone:         "us-east-1a",
		},
		Annotations: map[string]string{
			daemon + "currentConfig": config, daemon + "desiredConfig": config, daemon + "state": "Done",
			daemon + "desiredDrain": "uncordon-" + config, daemon + "lastAppliedDrain": "uncordon-" + config,
		},
	}}
	status := &node.Status
	status.Capacity = corev1.ResourceList{
		"cpu":    resource.MustParse("4"),
		"memory": resource.MustParse("16Gi"),
		"pods":   resource.MustParse("250"),
	}
	status.Allocatable = status.Capacity
	status.NodeInfo = corev1.NodeSystemInfo{
		Architecture:   "amd64",
		BootID:         rand.Text(),
		MachineID:      rand.Text(),
		KubeletVersion: "v1.34.3",
	}
	kinds := []corev1.NodeConditionType{
		corev1.NodeMemoryPressure, corev1.NodeDiskPressure, corev1.NodePIDPressure, corev1.NodeReady,
	}
	for _, kind := range kinds {
		c := corev1.NodeCondition{
			Type:               kind,
			Status:             corev1.ConditionFalse,
			Reason:             "Kubelet" + string(kind),
			LastHeartbeatTime:  metav1.Now(),
			LastTransitionTime: metav1.Now(),
		}
		if kind == corev1.NodeReady {
			c.Status = corev1.ConditionTrue
		}
		status.Conditions = append(status.Conditions, c)
	}
	for image := range 50 {
		digest := sha256.Sum256(fmt.Append(nil, image))
		name := fmt.Sprintf("registry.example.invalid/openshift-release/images@sha256:%x", digest)
		status.Images = append(status.Images, corev1.ContainerImage{Names: []string{name}, SizeBytes: 500 << 20})
	}
	return node
}

// nodes runs both side by side while every node is updated once, in a way that
// the monitor must record.
func (b *bench) nodes(ctx context.Context, cluster *testcluster.Cluster) error {
	cluster.API.Actor(fatal).Install(testcluster.Installation{})
	nodes, created := cluster.API.Core.Nodes(), 0
	for _, size := range []struct {
		nodes  int
		target float64
	}{{250, 1.25}, {2500, 0.5}} {
		if err := inParallel(created, size.nodes, func(i int) error {
			_, err := nodes.Create(ctx, realNode(i), metav1.CreateOptions{})
			return err
		}); err != nil {
			return err
		}
		created = size.nodes
		var memory, cpu [2][]float64
		for range b.rounds {
			monitor, informer, err := b.startBoth(ctx, cluster)
			if err != nil {
				return err
			}
			err = inParallel(0, size.nodes, func(i int) error {
				patch := fmt.Appendf(nil, `{"status":{"nodeInfo":{"bootID":%q}}}`, rand.Text())
				_, err := nodes.Patch(ctx, nodeName(i), types.MergePatchType, patch, metav1.PatchOptions{}, "status")
				return err
			})
			time.Sleep(time.Second)
			for k, p := range []*process{monitor, informer} {
				used, stopErr := p.stop()
				memory[k] = append(memory[k], used.megabytes)
				cpu[k] = append(cpu[k], used.cpuSeconds)
				err = errors.Join(err, stopErr)
			}
			if err != nil {
				return err
			}
		}
		for _, figure := range []struct {
			name, unit string
			of         [2][]float64
		}{{"peak memory", "MB", memory}, {"CPU", "s", cpu}} {
			ours, theirs := median(figure.of[0]), median(figure.of[1])
			fmt.Printf("%d nodes, %s: monitor %.3g %s, informer %.3g %s, %.2fx (target %.2fx: %s)\n", size.nodes, figure.name,
				ours, figure.unit, theirs, figure.unit, ours/theirs, size.target, against(ours/theirs <= size.target))
		}
	}
	return nil
}
