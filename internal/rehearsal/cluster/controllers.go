package cluster

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ErrNoControllers is returned where the servers came without kube-controller-manager,
// as setup-envtest's do.
var ErrNoControllers = errors.New("the servers came without their controllers")

// StartDisruptionController runs Kubernetes' own controller of disruption budgets
// until the cluster stops. It does not wait for it: Actor.AwaitBudget does.
func (c *Cluster) StartDisruptionController(ctx context.Context) error {
	_, err := c.StartController(ctx, "disruption")
	return err
}

// StartController runs one of kube-controller-manager's controllers until stop is
// called or the cluster stops. It catches up with what is written before it is up.
func (c *Cluster) StartController(ctx context.Context, name string) (stop func(), err error) {
	controller, err := c.startCompanion(ctx, controllerManager, "--controllers="+name)
	if err != nil {
		return nil, err
	}
	return controller.Kill, nil
}

// workloadControllers are those that an operator's operands depend on.
var workloadControllers = []string{
	"daemonset", "deployment", "replicaset", "statefulset", "job", "cronjob", "disruption", "nodelifecycle",
	"garbagecollector", "namespace", "serviceaccount", "root-ca-cert-publisher", "endpoint", "endpointslice",
	"clusterrole-aggregation",
}

// StartWorkloads runs Kubernetes' own controllers and scheduler, and a stand-in for every
// node's kubelet, so that workloads get pods and those become Ready. It returns once the
// controllers are at work. Until the context ends, fail is told if any server exits.
func (c *Cluster) StartWorkloads(ctx context.Context, fail func(error)) error {
	const qps = "--kube-api-qps=200"
	controllers, err := c.startCompanion(ctx, controllerManager, qps,
		"--controllers="+strings.Join(workloadControllers, ","),
		// Nodes send no heartbeats: the script alone says when one is away.
		"--node-monitor-grace-period=720h", "--node-monitor-period=1s")
	if err != nil {
		return err
	}
	scheduling, err := c.startCompanion(ctx, scheduler, qps)
	if err != nil {
		return err
	}
	for _, server := range []*process{&c.Etcd.process, &c.API.process, controllers, scheduling} {
		go server.watch(ctx, fail)
	}
	go (&kubelet{server: c.API}).run(ctx)

	starting, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := poll(starting, c.API.nodesAdmitted); err != nil {
		return fmt.Errorf("waiting for %s: %w", controllerManager, err)
	}
	return nil
}

// nodesAdmitted succeeds once the node-lifecycle controller has lifted the taint that new nodes get.
func (s *APIServer) nodesAdmitted(ctx context.Context) error {
	nodes, err := s.Core.Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, node := range nodes.Items {
		if slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeNotReady }) {
			return fmt.Errorf("node %s is still tainted", node.Name)
		}
	}
	return nil
}

// startCompanion starts one of the API server's clients, and does not wait for it.
func (c *Cluster) startCompanion(ctx context.Context, name string, flags ...string) (*process, error) {
	path, err := c.binaries.companion(name)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoControllers, err)
	}
	kubeconfig := filepath.Join(c.dir, "controller-kubeconfig")
	if err := c.WriteKubeconfig(kubeconfig, c.API.URL, Admin); err != nil {
		return nil, err
	}
	p := &process{
		name:    name,
		path:    path,
		logFile: filepath.Join(c.dir, name+".log"),
		ready:   func(context.Context) error { return nil },
		args:    append([]string{"--kubeconfig=" + kubeconfig, "--leader-elect=false", "--secure-port=0"}, flags...),
	}
	c.mu.Lock()
	c.controllers = append(c.controllers, p)
	c.mu.Unlock()
	return p, p.Start(ctx)
}
