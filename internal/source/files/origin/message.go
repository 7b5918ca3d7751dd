package origin

import (
	"regexp"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// message is an interval's annotations and its text for people.
type message struct {
	condition, reason, roles, config, text string
	status                                 recording.Status
	// saysChanged is set by wording that only instants have.
	saysChanged bool
}

var (
	// changedTo is how ClusterVersion was logged before 4.22, and operators at first.
	changedTo = regexp.MustCompile(`(?s)^changed (\w+) to (\w*)(?:: (?:([\w.-]+(?:::[\w.-]+)*): )?(.*))?`)
	// restated repeats the annotations, for ClusterVersion from 4.22.
	restated = regexp.MustCompile(`^changed to \w+=\w+(?:: |$)`)
	// annotationsFollow finds a status or a reason after nothing but key/value words.
	annotationsFollow = regexp.MustCompile(`^(?:[\w-]+/\S*[ \t]+)*(?:status|reason)/`)
)

// parseMessage reads a message that is one string: key/value annotations, then text.
func parseMessage(s string) message {
	var m message
	for {
		word, rest := s, ""
		if end := strings.IndexAny(s, " \t"); end >= 0 {
			word, rest = s[:end], strings.TrimLeft(s[end:], " \t")
		}
		key, value, isPair := strings.Cut(word, "/")
		var field *string
		switch key {
		case "condition":
			field = &m.condition
		case "status":
			field = (*string)(&m.status)
		case "reason":
			field = &m.reason
			// A reason may have spaces; with sorted keys the status shows where it ends.
			if end := strings.Index(s, " status/"); m.condition != "" && m.status == "" && end > len(word) {
				value, rest = strings.TrimSpace(s[len("reason/"):end]), s[end+1:]
			}
		case "roles":
			field = &m.roles
		case "config":
			field = &m.config
		case "constructed":
			field = new(string)
		default:
			if isPair && m.status == "" && annotationsFollow.MatchString(rest) {
				field = new(string) // One that says nothing to us.
			}
		}
		if !isPair || field == nil || *field != "" {
			break
		}
		*field, s = value, rest
	}
	m.text = s
	m.settle()
	for _, status := range []recording.Status{recording.True, recording.False, recording.Unknown} {
		if strings.EqualFold(string(m.status), string(status)) {
			m.status = status
		}
	}
	return m
}

// settle moves into the fields what the text says of them.
func (m *message) settle() {
	switch {
	case m.condition == "":
		if match := changedTo.FindStringSubmatch(m.text); match != nil {
			m.condition, m.status, m.reason, m.text = match[1], recording.Status(match[2]), match[3], match[4]
			m.saysChanged = true
		}
	case m.text == "changed" || strings.HasPrefix(m.text, "changed:"):
		m.text, m.saysChanged = strings.TrimLeft(strings.TrimPrefix(m.text, "changed"), ": "), true
	default:
		if prefix := restated.FindString(m.text); prefix != "" {
			m.text = strings.TrimPrefix(m.text[len(prefix):], m.reason+": ")
		}
	}
}

// broken reports whether the message names a condition but no status, as where its line was cut off.
func (m *message) broken() bool {
	return m.condition != "" && m.status != recording.True && m.status != recording.False && m.status != recording.Unknown
}
