package cluster

import (
	"cmp"
	"context"
	"fmt"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Installation describes a healthy cluster. Every field has a default.
type Installation struct {
	// Version defaults to 4.21.0.
	Version string
	// Topology defaults to HighlyAvailable. An External cluster has no pools, no
	// control-plane nodes and, by default, no machine-config.
	Topology configv1.TopologyMode
	// InfrastructureTopology defaults to HighlyAvailable, or with a single node SingleReplica.
	InfrastructureTopology configv1.TopologyMode
	// Platform defaults to AWS.
	Platform configv1.PlatformType
	// Operators defaults to config-operator, etcd, kube-apiserver, console,
	// ingress, dns, network and machine-config.
	Operators []string
	// Workers is the number of nodes named worker-0, worker-1 and so on. It
	// defaults to 2, or 0 on SingleReplica. Control-plane nodes are master-0 and
	// so on, as many as the topology has.
	Workers int
}

func (in *Installation) setDefaults() {
	in.Version = cmp.Or(in.Version, "4.21.0")
	in.Topology = cmp.Or(in.Topology, configv1.HighlyAvailableTopologyMode)
	in.Platform = cmp.Or(in.Platform, configv1.AWSPlatformType)
	if in.Topology == configv1.SingleReplicaTopologyMode {
		in.InfrastructureTopology = cmp.Or(in.InfrastructureTopology, configv1.SingleReplicaTopologyMode)
	} else {
		in.InfrastructureTopology = cmp.Or(in.InfrastructureTopology, configv1.HighlyAvailableTopologyMode)
		in.Workers = cmp.Or(in.Workers, 2)
	}
	if in.Operators == nil {
		in.Operators = []string{"config-operator", "etcd", "kube-apiserver", "console", "ingress", "dns", "network"}
		if in.Topology != configv1.ExternalTopologyMode {
			in.Operators = append(in.Operators, "machine-config")
		}
	}
}

func (in *Installation) controlPlaneNodes() int {
	switch in.Topology {
	case configv1.ExternalTopologyMode:
		return 0
	case configv1.SingleReplicaTopologyMode:
		return 1
	case configv1.DualReplicaTopologyMode, configv1.HighlyAvailableArbiterMode:
		return 2
	default:
		return 3
	}
}

// Install fills an empty cluster. Its install ended an hour ago, so that any
// flip moves a lastTransitionTime, which has only whole seconds.
func (a *Actor) Install(in Installation) {
	in.setDefaults()
	installed := metav1.NewTime(time.Now().Add(-time.Hour))
	a.installInfrastructure(&in)
	a.installClusterVersion(in.Version, installed)
	for _, name := range in.Operators {
		a.CreateOperator(name)
		a.reportHealthy(name, in.Version, installed)
	}
	hasPools := a.server.cluster.flavor == OpenShift || a.server.cluster.flavor == Rehearsal
	for _, pool := range []struct {
		role  string
		nodes int
	}{{"master", in.controlPlaneNodes()}, {"worker", in.Workers}} {
		config := renderedConfig(pool.role, 0)
		for i := range pool.nodes {
			a.createNode(newNode(fmt.Sprintf("%s-%d", pool.role, i), pool.role, config, true, installed))
		}
		if hasPools && in.Topology != configv1.ExternalTopologyMode {
			a.createPool(pool.role, installed)
		}
	}
}

func (a *Actor) installInfrastructure(in *Installation) {
	a.step("creating the Infrastructure", func(ctx context.Context) error {
		client := a.server.Config.Infrastructures()
		empty := &configv1.Infrastructure{ObjectMeta: metav1.ObjectMeta{Name: "cluster"}}
		infra, err := client.Create(ctx, empty, metav1.CreateOptions{})
		if err != nil {
			return err
		}
		infra.Status = configv1.InfrastructureStatus{
			ControlPlaneTopology:   in.Topology,
			InfrastructureTopology: in.InfrastructureTopology,
			Platform:               in.Platform, //nolint:staticcheck // Operators still read it.
			PlatformStatus:         &configv1.PlatformStatus{Type: in.Platform},
		}
		_, err = client.UpdateStatus(ctx, infra, metav1.UpdateOptions{})
		return err
	})
}
