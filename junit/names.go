package junit

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// maxName is the longest name that Kubernetes gives an object.
const maxName = 253

// components are the bug tracker's components that are not simply named after
// their operator. They are part of the test names, which must never change.
var components = map[string]string{
	"authentication":            "apiserver-auth",
	"baremetal":                 "Bare Metal Hardware Provisioning",
	"cloud-controller-manager":  "Cloud Compute",
	"cloud-credential":          "Cloud Credential Operator",
	"cluster-autoscaler":        "Cloud Compute",
	"console":                   "Management Console",
	"control-plane-machine-set": "Cloud Compute",
	"csi-snapshot-controller":   "Storage",
	"dns":                       "DNS",
	"etcd":                      "Etcd",
	"image-registry":            "Image Registry",
	"ingress":                   "Routing",
	"insights":                  "Insights Operator",
	"machine-api":               "Cloud Compute",
	"machine-approver":          "Cloud Compute",
	"machine-config":            "Machine Config Operator",
	"marketplace":               "OLM",
	"monitoring":                "Monitoring",
	"network":                   "Networking",
	"node-tuning":               "Node Tuning Operator",
	"olm":                       "OLM",
	"openshift-samples":         "Samples",
	"storage":                   "Storage",
}

func component(operator string) string {
	if strings.HasPrefix(operator, "operator-lifecycle-manager") {
		return "OLM"
	}
	return cmp.Or(components[operator], operator)
}

func testName(operator, sentence string) string {
	const prefix = "[Monitor:upgrade-conformance]"
	sentence = safeName(sentence)
	if operator == "" {
		return prefix + "[bz-Cluster Version Operator] " + sentence
	}
	operator = safeName(operator)
	return fmt.Sprintf("%s[bz-%s] clusteroperator/%s %s", prefix, component(operator), operator, sentence)
}

// safeName leaves any real name as it is. One that has to be changed gains a
// digest, so that it stays distinct and the same from run to run.
func safeName(name string) string {
	safe := text.Line(name, maxName)
	if safe == name {
		return name
	}
	digest := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s~%x", safe, digest[:4])
}

// nameSet hands out each name once. Prow reads a repeated name as a flake,
// which would hide a failure.
type nameSet map[string]int

func (s nameSet) claim(name string) string {
	unique := name
	for s[unique] > 0 {
		s[name]++
		unique = fmt.Sprintf("%s (%d)", name, s[name])
	}
	s[unique] = 1
	return unique
}
