package vocabulary

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// Operators lists those that OpenShift's releases have had.
var Operators = []string{
	"authentication", "baremetal", "cloud-controller-manager", "cloud-credential", "cluster-api", "cluster-autoscaler",
	"config-operator", "console", "control-plane-machine-set", "csi-snapshot-controller", "dns", "etcd",
	"image-registry", "ingress", "insights", "kube-apiserver", "kube-controller-manager", "kube-scheduler",
	"kube-storage-version-migrator", "machine-api", "machine-approver", "machine-config", "marketplace", "monitoring",
	"network", "node-tuning", "olm", "openshift-apiserver", "openshift-controller-manager", "openshift-samples",
	"operator-lifecycle-manager", "operator-lifecycle-manager-catalog", "operator-lifecycle-manager-packageserver",
	"service-ca", "storage",
}

var operatorName = regexp.MustCompile(`^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$`)

// Operator returns s as the name of a ClusterOperator. Any cluster may bring
// operators of its own, so only the form is checked.
func Operator(s string) (string, error) {
	name := strings.ToLower(strings.TrimSpace(s))
	if len(name) > 253 || !operatorName.MatchString(name) {
		return "", fmt.Errorf(`"%s" is not an operator's name: write one name as "oc get clusteroperators" shows it, `+
			`such as kube-apiserver`,
			text.Line(s, longestName))
	}
	return name, nil
}
