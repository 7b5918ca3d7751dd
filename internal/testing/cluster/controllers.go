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
	path, err := exec.LookPath(filepath.Join(filepath.Dir(c.binaries.apiServer), "kube-controller-manager"))
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNoControllers, err)
	}
	kubeconfig := filepath.Join(c.dir, "controller-kubeconfig")
	if err := c.WriteKubeconfig(kubeconfig, c.API.URL, Admin); err != nil {
		return err
	}
	controller := &process{
		name:    "kube-controller-manager",
		path:    path,
		logFile: filepath.Join(c.dir, "kube-controller-manager.log"),
		ready:   func(context.Context) error { return nil },
		args:    []string{"--kubeconfig=" + kubeconfig, "--controllers=disruption", "--leader-elect=false", "--secure-port=0"},
	}
	c.mu.Lock()
	c.controllers = append(c.controllers, controller)
	c.mu.Unlock()
	return controller.Start(ctx)
}
