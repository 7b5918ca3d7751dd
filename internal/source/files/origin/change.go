package origin

import (
	"regexp"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// interval is origin's unit of record, as every generation of it can be read.
type interval struct {
	from time.Time
	// length is that of a span. It is unended for one that has no end.
	length time.Duration
	isSpan bool
	subject
	message
}

const unended time.Duration = -1

// subject is the object that an interval is about.
type subject struct {
	kind recording.Kind
	name string
}

var clusterVersion = subject{recording.KindClusterVersion, "version"}

// subjectOf returns the zero subject for a locator's key that does not count.
func subjectOf(key, name string) subject {
	switch {
	case key == "clusterversion", key == "clusteroperator" && name == "":
		// origin gives ClusterVersion's unfinished spans to an operator with no name.
		return clusterVersion
	case key == "clusteroperator":
		return subject{recording.KindOperator, strings.Clone(name)}
	case key == "node" && name != "":
		return subject{recording.KindNode, strings.Clone(name)}
	}
	return subject{}
}

// topic is what about its subject a change changes.
type topic string

const (
	available       topic = "Available"
	degraded        topic = "Degraded"
	progressing     topic = "Progressing"
	failing         topic = "Failing"
	releaseAccepted topic = "ReleaseAccepted"
	ready           topic = "Ready"
	// existence is True for a creation and False for a deletion.
	existence topic = "existence"
	versions  topic = "versions"
	// update is True when a node is given a new configuration and False when it reaches it.
	update topic = "update"
	// history is True when an entry is added to ClusterVersion's and False when it completes.
	history topic = "history"
	// upgradeTest is True when origin asks for an upgrade and False when it is content.
	upgradeTest topic = "upgrade test"
)

// change is one thing that happened to an object.
type change struct {
	at time.Time
	subject
	topic        topic
	status       recording.Status
	reason, text string
	// controlPlane and config are for nodes.
	controlPlane bool
	config       string
}

var (
	historyMessage = regexp.MustCompile(`^cluster (upgrading to|reached) `)
	// nodeStatuses is keyed by the node monitor's messages.
	nodeStatuses = map[string]recording.Status{"node is ready": recording.True, "node is not ready": recording.False}
	lifeStatuses = map[string]recording.Status{"created": recording.True, "deleted": recording.False}
	// updateStatuses and upgradeStatuses are keyed by reasons.
	updateStatuses = map[string]recording.Status{
		"MachineConfigChange":  recording.True,
		"MachineConfigReached": recording.False,
	}
	upgradeStatuses = map[string]recording.Status{
		"UpgradeStarted":  recording.True,
		"UpgradeRollback": recording.True,
		"UpgradeComplete": recording.False,
	}
	controlPlaneRoles = regexp.MustCompile(`\b(?:master|control-plane|arbiter)\b`)
)

// change returns no topic for an interval that changes nothing that is kept.
func (i *interval) change() change {
	c := change{at: i.from, subject: i.subject, reason: i.reason, text: i.text}
	isNode, isVersion := i.kind == recording.KindNode, i.kind == recording.KindClusterVersion
	condition := topic(i.condition)
	switch {
	case condition != "":
		if i.kind == recording.KindOperator && restStatus(condition) != "" ||
			isVersion && (condition == progressing || condition == failing || condition == releaseAccepted) {
			c.topic, c.status = condition, recording.Status(i.status)
		}
	case isVersion && upgradeStatuses[i.reason] != "":
		c.topic, c.status = upgradeTest, upgradeStatuses[i.reason]
	case isVersion && historyMessage.MatchString(i.text):
		c.topic, c.status = history, recording.True
		if strings.HasPrefix(i.text, "cluster reached") {
			c.status = recording.False
		}
	case isVersion:
		return c // The messages below are those of operators and nodes.
	case lifeStatuses[i.text] != "":
		c.topic, c.status = existence, lifeStatuses[i.text]
	case isNode && !i.isSpan && nodeStatuses[i.text] != "":
		c.topic, c.status, c.controlPlane = ready, nodeStatuses[i.text], controlPlaneRoles.MatchString(i.roles)
	case isNode && updateStatuses[i.reason] != "":
		c.topic, c.status, c.controlPlane = update, updateStatuses[i.reason], controlPlaneRoles.MatchString(i.roles)
		c.config = i.config
	case !isNode && strings.HasPrefix(i.text, "versions: "):
		c.topic = versions
	}
	return c
}

// restStatus is the status that ends a span of an operator's condition, or "".
func restStatus(t topic) recording.Status {
	switch t {
	case available:
		return recording.True
	case degraded, progressing:
		return recording.False
	default:
		return ""
	}
}

// versionChange is one entry of a "versions:" message.
type versionChange struct{ name, from, to string }

var versionEntry = regexp.MustCompile(`(?:: |, )([^\s,]+) ([^\s,]*) -> ([^\s,]*)`)

func (c *change) versionChanges() []versionChange {
	if c.topic != versions {
		return nil
	}
	var changes []versionChange
	for _, match := range versionEntry.FindAllStringSubmatch(c.text, -1) {
		changes = append(changes, versionChange{match[1], match[2], match[3]})
	}
	return changes
}
