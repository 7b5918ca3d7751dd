package cluster

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
)

// ErrNoControllers is returned where the servers came without kube-controller-manager,
// as setup-envtest's do.
var ErrNoControllers = errors.New("there is no kube-controller-manager beside kube-apiserver")

// StartDisruptionController runs Kubernetes' own controller of disruption budgets
// until the cluster stops. It does not wait for it: Actor.AwaitBudget does.
func (c *Cluster) StartDisruptionController(ctx context.Context) error {
	_, err := c.StartController(ctx, "disruption")
	return err
}

// StartController runs one of kube-controller-manager's controllers until stop is
// called or the cluster stops. It catches up with what is written before it is up.
func (c *Cluster) StartController(ctx context.Context, name string) (stop func(), err error) {
	path, err := exec.LookPath(filepath.Join(filepath.Dir(c.binaries.apiServer), "kube-controller-manager"))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoControllers, err)
	}
	kubeconfig := filepath.Join(c.dir, "controller-kubeconfig")
	if err := c.WriteKubeconfig(kubeconfig, c.API.URL, Admin); err != nil {
		return nil, err
	}
	controller := &process{
		name:    "kube-controller-manager",
		path:    path,
		logFile: filepath.Join(c.dir, "kube-controller-manager.log"),
		ready:   func(context.Context) error { return nil },
		args:    []string{"--kubeconfig=" + kubeconfig, "--controllers=" + name, "--leader-elect=false", "--secure-port=0"},
	}
	c.mu.Lock()
	c.controllers = append(c.controllers, controller)
	c.mu.Unlock()
	return controller.Kill, controller.Start(ctx)
}
