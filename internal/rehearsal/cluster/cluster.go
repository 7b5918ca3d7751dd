// Package cluster runs a real etcd and real kube-apiservers with OpenShift's
// CRDs on loopback, and scripts what a cluster's controllers would write to them.
//
// It does less than controller-runtime's envtest, and a few things that envtest
// cannot: several servers on one etcd, each killed, frozen and restarted at will.
// The specs, the demo and upgrade-rehearsal share it. It reads no kubeconfig, and its
// clients reach only the servers that it started.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

// Flavor says which of OpenShift's CRDs a cluster serves.
type Flavor int

const (
	// OpenShift serves ClusterOperator, ClusterVersion, Infrastructure and MachineConfigPool.
	OpenShift Flavor = iota
	// Hosted serves no MachineConfigPool.
	Hosted
	// Kubernetes serves none of them.
	Kubernetes
	// Rehearsal is a cluster for a real operator. It serves all of OpenShift's config and
	// operator kinds, and can StartWorkloads. Only this flavor works away from the repository:
	// the others read the real CRDs from the openshift/api module, so that specs are held to them.
	Rehearsal
)

// Options configure a cluster. The zero value is a self-managed OpenShift.
type Options struct {
	Flavor Flavor
	// Users are unprivileged users beyond Alice, Bob and Carol.
	Users []User
	// Server configures the first API server.
	Server ServerOptions
	// Logf, if set, is told of slow steps such as installing the servers.
	Logf func(format string, args ...any)
}

// Cluster is one etcd and the API servers on it.
type Cluster struct {
	Etcd *Etcd
	// API is the first API server.
	API *APIServer

	flavor      Flavor
	dir         string
	binaries    binaries
	credentials *credentials

	mu      sync.Mutex
	servers []*APIServer
	// controllers are the kube-controller-managers and the scheduler.
	controllers []*process
	applied     []objectRef
}

// Start returns a cluster that is ready for requests and holds no objects. The
// context bounds only the start: call Stop to end the cluster.
func Start(ctx context.Context, opts Options) (*Cluster, error) {
	if opts.Logf == nil {
		opts.Logf = func(string, ...any) {}
	}
	found, err := findBinaries(ctx, opts.Logf, opts.Flavor)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(os.TempDir())
	if err == nil {
		dir, err = os.MkdirTemp(dir, "upgrade-rehearsal-")
	}
	if err != nil {
		return nil, fmt.Errorf("making the cluster's folder: %w", err)
	}
	c := &Cluster{flavor: opts.Flavor, dir: dir, binaries: found}
	if err := c.start(ctx, opts); err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context, opts Options) (err error) {
	c.credentials, err = newCredentials(c.dir, opts.Users)
	if err != nil {
		return fmt.Errorf("making credentials: %w", err)
	}
	c.Etcd, err = startEtcd(ctx, c.binaries.etcd, c.dir)
	if err != nil {
		return err
	}
	c.API, err = c.AddAPIServer(ctx, opts.Server)
	if err != nil {
		return err
	}
	if err := c.API.installCRDs(ctx); err != nil {
		return fmt.Errorf("installing OpenShift's CRDs: %w", err)
	}
	return nil
}

// Dir is the absolute path of the cluster's own folder, which Stop removes.
func (c *Cluster) Dir() string { return c.dir }

// Stop kills every server and removes their files. It may be called twice.
func (c *Cluster) Stop() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, controller := range c.controllers {
		controller.Kill()
	}
	for _, server := range c.servers {
		server.Kill()
	}
	if c.Etcd != nil {
		c.Etcd.Kill()
	}
	if err := os.RemoveAll(c.dir); err != nil {
		return fmt.Errorf("removing the cluster's folder: %w", err)
	}
	return nil
}
