// Package vocabulary turns the names that people and other tools give to
// topologies, platforms and architectures into those that a cluster reports.
package vocabulary

import (
	"strings"

	configv1 "github.com/openshift/api/config/v1"
)

// Topologies lists the control-plane topologies that OpenShift defines.
var Topologies = Names(
	configv1.HighlyAvailableTopologyMode, configv1.HighlyAvailableArbiterMode, configv1.DualReplicaTopologyMode,
	configv1.SingleReplicaTopologyMode, configv1.ExternalTopologyMode,
)

// Platforms lists the platform types that OpenShift defines.
var Platforms = Names(
	configv1.AWSPlatformType, configv1.AlibabaCloudPlatformType, configv1.AzurePlatformType,
	configv1.BareMetalPlatformType, configv1.EquinixMetalPlatformType, configv1.ExternalPlatformType,
	configv1.GCPPlatformType, configv1.IBMCloudPlatformType, configv1.KubevirtPlatformType,
	configv1.LibvirtPlatformType, configv1.NonePlatformType, configv1.NutanixPlatformType,
	configv1.OpenStackPlatformType, configv1.OvirtPlatformType, configv1.PowerVSPlatformType,
	configv1.VSpherePlatformType,
)

// Names returns an API's constants as plain strings.
func Names[S ~string](constants ...S) []string {
	names := make([]string, len(constants))
	for i, constant := range constants {
		names[i] = string(constant)
	}
	return names
}

// Architectures lists the node architectures that OpenShift runs on.
var Architectures = []string{"amd64", "arm64", "ppc64le", "s390x"}

// Other spellings, folded. They come from openshift/origin, CI job names and uname.
var (
	topologyAliases = map[string]string{
		"ha":         string(configv1.HighlyAvailableTopologyMode),
		"arbiter":    string(configv1.HighlyAvailableArbiterMode),
		"dual":       string(configv1.DualReplicaTopologyMode),
		"single":     string(configv1.SingleReplicaTopologyMode),
		"singlenode": string(configv1.SingleReplicaTopologyMode),
		"sno":        string(configv1.SingleReplicaTopologyMode),
		"hosted":     string(configv1.ExternalTopologyMode),
		"hypershift": string(configv1.ExternalTopologyMode),
	}
	platformAliases = map[string]string{
		"metal":   string(configv1.BareMetalPlatformType),
		"gce":     string(configv1.GCPPlatformType),
		"alibaba": string(configv1.AlibabaCloudPlatformType),
	}
	architectureAliases = map[string]string{"x8664": "amd64", "aarch64": "arm64"}
)

// Topology returns the one of Topologies that s stands for.
func Topology(s string) (string, error) { return lookUp("topology", s, Topologies, topologyAliases) }

// Platform returns the one of Platforms that s stands for.
func Platform(s string) (string, error) { return lookUp("platform", s, Platforms, platformAliases) }

// Architecture returns the one of Architectures that s stands for.
func Architecture(s string) (string, error) {
	return lookUp("architecture", s, Architectures, architectureAliases)
}

// OneOf returns the name that s spells, whatever its case and separators. Its
// error calls s an unknown kind, such as "rule", and offers the nearest name.
func OneOf(kind, s string, names []string) (string, error) { return lookUp(kind, s, names, nil) }

func lookUp(kind, s string, names []string, aliases map[string]string) (string, error) {
	folded := fold(s)
	for _, name := range names {
		if fold(name) == folded {
			return name, nil
		}
	}
	if name, ok := aliases[folded]; ok {
		return name, nil
	}
	return "", Unknown(kind, s, names)
}

var separators = strings.NewReplacer("-", "", "_", "", " ", "")

func fold(s string) string { return separators.Replace(strings.ToLower(strings.TrimSpace(s))) }
