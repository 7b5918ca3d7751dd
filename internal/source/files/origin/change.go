package origin

import (
	"regexp"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// unended is the length of a span that has no end.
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

// track is one thing about one object.
type track struct {
	subject
	topic topic
}

// change is one thing that happened to an object, as every generation of origin's intervals can be read.
type change struct {
	at time.Time
	track
	message
	// A span stands for the change at its start and that at its end.
	isSpan bool
	length time.Duration
}

var (
	// nodeStatuses is keyed by the node monitor's messages.
	nodeStatuses = map[string]recording.Status{"node is ready": recording.True, "node is not ready": recording.False}
	lifeStatuses = map[string]recording.Status{"created": recording.True, "deleted": recording.False}
	// restStatuses are those that end a span of an operator's condition.
	restStatuses = map[topic]recording.Status{
		available: recording.True, degraded: recording.False, progressing: recording.False,
	}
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

// classify gives a change its topic and status by its message. It leaves no topic if nothing that is kept changes.
func (c *change) classify() {
	isNode, isVersion := c.kind == recording.KindNode, c.kind == recording.KindClusterVersion
	switch condition := topic(c.condition); {
	case condition != "":
		if c.kind == recording.KindOperator && restStatuses[condition] != "" ||
			isVersion && (condition == progressing || condition == failing || condition == releaseAccepted) {
			c.topic = condition
		}
	case isVersion && upgradeStatuses[c.reason] != "":
		c.topic, c.status = upgradeTest, upgradeStatuses[c.reason]
	case isVersion && strings.HasPrefix(c.text, "cluster upgrading to "):
		c.topic, c.status = history, recording.True
	case isVersion && strings.HasPrefix(c.text, "cluster reached "):
		c.topic, c.status = history, recording.False
	case !isVersion && lifeStatuses[c.text] != "":
		c.topic, c.status = existence, lifeStatuses[c.text]
	case isNode && !c.isSpan && nodeStatuses[c.text] != "":
		c.topic, c.status = ready, nodeStatuses[c.text]
	case isNode && updateStatuses[c.reason] != "":
		c.topic, c.status = update, updateStatuses[c.reason]
	case c.kind == recording.KindOperator && strings.HasPrefix(c.text, "versions: "):
		c.topic = versions
	}
	c.isSpan = c.isSpan && !c.saysChanged && c.condition != ""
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
