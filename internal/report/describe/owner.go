package describe

import (
	"cmp"
	"strings"
)

// components are the bug tracker's components that are not simply named after
// their operator. They are part of the JUnit names, which must never change.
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

// CaseOwner is the component that answers for a case.
func CaseOwner(rule, operator string) string {
	if rule == "node-update" {
		return Owner("machine-config")
	}
	return Owner(operator)
}

// Owner is the bug tracker's component for an operator, or for the whole run if
// operator is "". Unlike the rest of this package, it leaves the name as it is.
func Owner(operator string) string {
	if operator == "" {
		return "Cluster Version Operator"
	}
	if strings.HasPrefix(operator, "operator-lifecycle-manager") {
		return "OLM"
	}
	return cmp.Or(components[operator], operator)
}
