package obstacle

import (
	"cmp"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// remedies are by kind and reason, or by kind alone. None has a pod deleted by force:
// its process may still be running, and holding its data.
var remedies = map[string]string{
	"release":                   "Mend what the message names. The cluster-version operator tries again by itself.",
	"release InstallIncomplete": "Get the operators that never came up healthy. An update does not mend an installation.",
	"release Progressing":       "Wait for the work that is under way to finish.",
	"release Rollback":          "Choose a later version. OpenShift does not support going back.",
	"release SkipsMinor":        "Update through each minor release in turn.",
	"release UpdateIncomplete":  "Let the update under way finish, and start no other on top of it.",
	"release NoProgress":        "Find out from the cluster-version operator's log what it is waiting for.",
	"risk":                      "Choose a recommended version, or read about the risk and take it with --accept.",
	"manifest":                  "Find what rejects it, often a webhook or a quota. It is tried again every few minutes.",
	"operator":                  "Mend what its message names, starting with its pods and their logs.",
	"pool":                      "Find the node, or the image build, that it is waiting for.",
	"pool Degraded":             "Correct the MachineConfig, the image build or the node that the message names.",
	"pool Paused":               "Unpause it once its nodes may reboot.",
	"pool Updating":             "Wait for the rollout to finish.",
	"node":                      "Read the machine-config daemon's log on it, and mend what that names.",
	"node NotReady":             "Check the machine's console and its kubelet. If it is gone for good, replace it.",
	"node RebootStuck":          "Check the machine's console, and any certificate requests that await approval.",
	"node DrainStuck":           "Find the pods that are left on it, and the budget or the webhook that keeps them there.",
	"node Cordoned":             "Find out who cordoned it and why, and uncordon it when that is over.",
	"node DiskPressure":         "Free space on its disk, or enlarge that.",
	"node NetworkUnavailable":   "Mend the network plugin's pod on it, or its cloud route.",
	"pod":                       "Find out from its events and its log why it does not run.",
	"pod Unschedulable":         "Make room for it, or bring back a node that it may run on.",
	"pod Terminating":           "Let it shut down, or mend the controller of its finalizer or the volume that it holds.",
	"pod NotEvicted":            "Look for a webhook or a budget that refuses its eviction, and have its owner move it.",
	"budget":                    "Add a replica, or have the budget's owner allow one pod to be down.",
	"budget InsufficientPods":   "Get its pods that are down Ready again, or add a replica.",
	"budget MultipleBudgets":    "Narrow the selectors, or remove a budget, so that each pod has only one.",
	"budget CannotCountPods":    "Give it a whole number as minAvailable, which needs no count of replicas, or remove it.",
}

// remedy says what to do, and how to look closer. No name can become an option or another command.
func (s *badState) remedy() string {
	const maxName = 600
	name, reason := text.Line(s.name, maxName), s.reason
	if s.kind == result.ObstacleNode && reason == degradedReason && strings.Contains(s.message, "drain") {
		reason = "DrainStuck"
	}
	advice := cmp.Or(remedies[string(s.kind)+" "+reason], remedies[string(s.kind)])
	namespace, local, _ := strings.Cut(name, "/")
	look := []string{"describe", "clusterversion/version"}
	switch {
	case s.kind == result.ObstacleOperator:
		look[1] = "clusteroperator/" + name
	case s.kind == result.ObstaclePool:
		look[1] = "machineconfigpool/" + name
	case s.kind == result.ObstacleNode && reason == "DrainStuck":
		look = []string{"get", "pods", "--all-namespaces", "--field-selector=spec.nodeName=" + name}
	case s.kind == result.ObstacleNode:
		look[1] = "node/" + name
	case s.kind == result.ObstaclePod:
		look = []string{"describe", "pod/" + local, "--namespace=" + namespace}
	case s.kind == result.ObstacleBudget:
		look = []string{"describe", "poddisruptionbudget/" + local, "--namespace=" + namespace}
	}
	switch {
	case s.reason == result.Awaited:
		advice = "Nothing was seen to be wrong with it, so it may only need time."
	case s.rank == rankOperatorNotUpgradeable:
		advice = "Do what the message asks. With --to, status says whether it stops that update."
	case s.kind == result.ObstacleBudget && s.hint != "":
		advice = "Its operator would undo an edit, and may move the pod itself if there is another instance. " +
			"If it will, take the risk with status --accept."
	}
	return advice + " To look closer: oc " + shellescape.QuoteCommand(look)
}
