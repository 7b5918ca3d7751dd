package rehearsal

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"slices"

	configv1 "github.com/openshift/api/config/v1"
	"github.com/openshift/api/features"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

//go:embed openshift.yaml
var openShift []byte

// The cluster begins with so many nodes of each pool, at release major.minor.0.
const (
	poolSize     = 3
	major, minor = 4, 21
)

// releaseAfter is the version after so many upgrades.
func releaseAfter(upgrades int) string { return fmt.Sprintf("%d.%d.%d", major, minor, upgrades) }

// setStage starts a cluster that lacks nothing but the operator.
func (s *script) setStage(ctx context.Context, objects []cluster.Object, log *operatorLog) (err error) {
	s.say("starting a control plane on loopback")
	s.cluster, err = cluster.Start(ctx, cluster.Options{Flavor: cluster.Rehearsal, Logf: s.say})
	if err != nil {
		return err
	}
	api := s.cluster.API
	s.act, s.workers = api.Actor(s.abort), poolSize
	s.act.Install(cluster.Installation{
		Version: s.release(), Platform: configv1.NonePlatformType, Operators: []string{machineConfig}, Workers: poolSize,
	})
	s.act.CreateOperator(s.operator)
	if _, err := api.Config.Networks().Create(ctx, network(), metav1.CreateOptions{}); err != nil {
		return fmt.Errorf("creating the Network: %w", err)
	}
	if err := api.Apply(ctx, openShift); err != nil {
		return err
	}
	if len(objects) > 0 {
		s.say("applying %s", text.Count(len(objects), "object"))
	}
	if err := api.ApplyObjects(ctx, objects); err != nil {
		return err
	}
	if err := s.publishFeatureGates(ctx); err != nil {
		return fmt.Errorf("writing the FeatureGate's status: %w", err)
	}
	own, err := makeSurroundings(s.cluster.Dir())
	if err != nil {
		return err
	}
	if err := s.cluster.WriteKubeconfig(own.kubeconfig(), api.URL, cluster.Admin); err != nil {
		return err
	}
	s.process = &operatorProcess{command: s.command, surroundings: own, log: log, onExit: s.abort}
	s.status = followStatus(ctx, api, s.operator)
	return s.cluster.StartWorkloads(ctx, s.abort)
}

// network is created, not applied, so that a manifest which gives only a spec leaves its status.
func network() *configv1.Network {
	const networkType = "OVNKubernetes"
	pods := []configv1.ClusterNetworkEntry{{CIDR: "10.128.0.0/14", HostPrefix: 23}}
	services := []string{cluster.ServiceNetwork}
	return &configv1.Network{
		ObjectMeta: metav1.ObjectMeta{Name: "cluster"},
		Spec:       configv1.NetworkSpec{NetworkType: networkType, ClusterNetwork: pods, ServiceNetwork: services},
		Status:     configv1.NetworkStatus{NetworkType: networkType, ClusterNetwork: pods, ServiceNetwork: services},
	}
}

// publishFeatureGates lists the gates for every release of the rehearsal, since an operator
// waits for its own. Those that the manifests list, for any release, replace openshift/api's.
func (s *script) publishFeatureGates(ctx context.Context) error {
	client := s.cluster.API.Config.FeatureGates()
	gate, err := client.Get(ctx, "cluster", metav1.GetOptions{})
	if err != nil {
		return err
	}
	enabled := map[configv1.FeatureGateName]bool{}
	usual := features.FeatureSets(major, features.SelfManaged, gate.Spec.FeatureSet)
	for _, g := range slices.Concat(usual.Disabled, usual.Enabled) {
		enabled[g.FeatureGateAttributes.Name] = slices.Contains(usual.Enabled, g)
	}
	for _, given := range gate.Status.FeatureGates {
		for _, g := range slices.Concat(given.Disabled, given.Enabled) {
			enabled[g.Name] = slices.Contains(given.Enabled, g)
		}
	}
	var details configv1.FeatureGateDetails
	for _, name := range slices.Sorted(maps.Keys(enabled)) {
		if enabled[name] {
			details.Enabled = append(details.Enabled, configv1.FeatureGateAttributes{Name: name})
		} else {
			details.Disabled = append(details.Disabled, configv1.FeatureGateAttributes{Name: name})
		}
	}
	gate.Status.FeatureGates = nil
	for upgrades := range s.repeat + 1 {
		details.Version = releaseAfter(upgrades)
		gate.Status.FeatureGates = append(gate.Status.FeatureGates, details)
	}
	_, err = client.UpdateStatus(ctx, gate, metav1.UpdateOptions{})
	return err
}

// stop ends whatever setStage and the acts started.
func (s *script) stop() (err error) {
	if s.process != nil {
		s.process.stop()
	}
	if s.cluster != nil {
		err = s.cluster.Stop()
	}
	return err
}
