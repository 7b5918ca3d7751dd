// Package vocabulary turns the names that people and other tools give to
// topologies, platforms and architectures into those that a cluster reports.
package vocabulary

import "strings"

// Topologies lists the control-plane topologies that OpenShift defines.
var Topologies = []string{"HighlyAvailable", "HighlyAvailableArbiter", "DualReplica", "SingleReplica", "External"}

// Platforms lists the platform types that OpenShift defines.
var Platforms = []string{
	"AWS", "AlibabaCloud", "Azure", "BareMetal", "EquinixMetal", "External", "GCP", "IBMCloud",
	"KubeVirt", "Libvirt", "None", "Nutanix", "OpenStack", "oVirt", "PowerVS", "VSphere",
}

// Architectures lists the node architectures that OpenShift runs on.
var Architectures = []string{"amd64", "arm64", "ppc64le", "s390x"}

// Other spellings, folded. They come from openshift/origin, CI job names and uname.
var (
	topologyAliases = map[string]string{
		"ha":         "HighlyAvailable",
		"arbiter":    "HighlyAvailableArbiter",
		"dual":       "DualReplica",
		"single":     "SingleReplica",
		"singlenode": "SingleReplica",
		"sno":        "SingleReplica",
		"hosted":     "External",
		"hypershift": "External",
	}
	platformAliases     = map[string]string{"metal": "BareMetal", "gce": "GCP", "alibaba": "AlibabaCloud"}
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
