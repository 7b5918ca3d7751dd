package origin

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/document"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const maxQuoted = 300

var (
	listStart = regexp.MustCompile(`^\s*(?:\{\s*"items"\s*:\s*)?(?:\[\s*)?` +
		`\{\s*"(?:level|source|tempSource|locator|display|from|to|message)"`)
	emptyList  = regexp.MustCompile(`^\s*\{\s*"items"\s*:\s*(?:null|\[\s*\])\s*\}\s*$`)
	locatorKey = regexp.MustCompile(`"locator"\s*:`)
)

// MatchesIntervals reports whether the start of a file looks like e2e-events or
// e2e-timelines, or like intervals that jq picked from them.
func MatchesIntervals(head []byte) bool {
	return listStart.Match(head) && locatorKey.Match(head) || emptyList.Match(head)
}

// item is an interval in any of the three generations. Locators and messages
// stay unparsed, since hardly one interval in a hundred counts.
type item struct {
	Source      string         `json:"source"`
	TempSource  string         `json:"tempSource"`
	Locator     jsontext.Value `json:"locator"`
	TempLocator jsontext.Value `json:"tempStructuredLocator"`
	Message     jsontext.Value `json:"message"`
	TempMessage jsontext.Value `json:"tempStructuredMessage"`
	From        time.Time      `json:"from"`
	To          optionalTime   `json:"to"`
}

// optionalTime is zero for null and for "".
type optionalTime struct{ time.Time }

func (t *optionalTime) UnmarshalJSON(data []byte) error {
	if string(data) == `""` {
		return nil
	}
	return t.Time.UnmarshalJSON(data)
}

// intervalReader keeps what ReadIntervals needs between items.
type intervalReader struct {
	*Log
	// lastStart is as far as a file that is cut off is whole.
	lastStart time.Time
}

// ReadIntervals reads an interval file that starts with head. With an error, it
// returns what came before it.
func ReadIntervals(name string, head []byte, content io.Reader, weight *recording.Weight) (*Log, error) {
	r := intervalReader{Log: newLog(name, Intervals, weight)}
	err := document.Read(name, head, content, document.Visitor{Item: r.take, Document: r.take})
	r.close()
	r.ended = err == nil
	if errors.Is(err, document.ErrCutOff) && !r.Empty() {
		r.last = r.lastStart
		r.note(false, "%s is cut off at %s; what came before was judged.", name, text.Clock(r.last))
		return r.Log, nil
	}
	return r.Log, err
}

func (r *intervalReader) take(data []byte) error {
	var it item
	err := json.Unmarshal(data, &it, source.Lenient)
	if err == nil {
		err = r.interpret(&it)
	}
	if err != nil {
		return fmt.Errorf("broken interval (%s); download the file again", recording.Plainly(err))
	}
	return nil
}

// interpret adds an item to the log if it is about an operator, a node or the
// upgrade. Any other item still shows how long origin was watching. Its source says
// whether it is an instant or a span; where it names none, its shape has to.
func (r *intervalReader) interpret(it *item) error {
	from, to := it.From.UTC(), it.To.UTC()
	r.lastStart, r.last = source.Later(r.lastStart, from), source.Later(r.last, source.Later(from, to))
	monitor := cmp.Or(it.Source, it.TempSource)
	if !mayCount(it.Locator, monitor) && !mayCount(it.TempLocator, monitor) {
		return nil
	}
	c := change{at: from, length: max(to.Sub(from), unended)}
	var err error
	c.subject, err = it.subject()
	if err != nil || c.kind == "" {
		return err
	}
	c.message, err = it.message()
	if err != nil {
		return err
	}
	c.isSpan = monitor == "OperatorState" || monitor == "" && c.length > 0 && c.kind == recording.KindOperator
	c.classify()
	switch {
	case !slices.Contains([]string{"", "OperatorState", "ClusterOperatorMonitor", "NodeMonitor"}, monitor) &&
		c.topic != upgradeTest: // Of other sources, only the upgrade test's own events count.
	case c.broken():
		return fmt.Errorf("the status of %s is %q", c.condition, c.status)
	case from.Unix() > 0:
		r.add(c)
	case c.topic != "" && !c.isSpan: // A span with none was invented by a monitor that had no start time.
		return errors.New(`it has no "from"`)
	}
	return nil
}

func mayCount(locator []byte, monitor string) bool {
	return bytes.Contains(locator, []byte("clusteroperator")) || bytes.Contains(locator, []byte("clusterversion")) ||
		(monitor == "" || monitor == "NodeMonitor") && bytes.Contains(locator, []byte("node"))
}

// subject is zero for a locator that has other keys, as pods and Kube events do.
func (it *item) subject() (subject, error) {
	var locator struct {
		Keys map[string]string `json:"keys"`
	}
	for _, value := range []jsontext.Value{it.Locator, it.TempLocator} {
		var flat string
		if err := unmarshalEither(value, &flat, &locator); err != nil {
			return subject{}, err
		}
		if flat != "" {
			locator.Keys = map[string]string{}
			for part := range strings.FieldsSeq(flat) {
				key, name, _ := strings.Cut(part, "/")
				locator.Keys[key] = name
			}
		}
		for key, name := range locator.Keys {
			if len(locator.Keys) == 1 || key == "clusterversion" {
				return subjectOf(key, name), nil
			}
		}
	}
	return subject{}, nil
}

// message prefers the structured form, where that is filled in.
func (it *item) message() (message, error) {
	var flat string
	var structured struct {
		Reason       string `json:"reason"`
		HumanMessage string `json:"humanMessage"`
		Annotations  struct {
			Condition string           `json:"condition"`
			Status    recording.Status `json:"status"`
			Reason    string           `json:"reason"`
			Roles     string           `json:"roles"`
			Config    string           `json:"config"`
		} `json:"annotations"`
	}
	for _, value := range []jsontext.Value{it.TempMessage, it.Message} {
		if err := unmarshalEither(value, &flat, &structured); err != nil {
			return message{}, err
		}
	}
	a := structured.Annotations
	if a.Condition == "" {
		// Some releases filled in the structure with the whole old string.
		m := parseMessage(cmp.Or(flat, structured.HumanMessage))
		m.reason = cmp.Or(m.reason, structured.Reason, a.Reason)
		m.roles, m.config = cmp.Or(m.roles, a.Roles), cmp.Or(m.config, a.Config)
		return m, nil
	}
	m := message{condition: a.Condition, status: a.Status, text: structured.HumanMessage}
	m.reason = cmp.Or(structured.Reason, a.Reason)
	m.settle()
	return m, nil
}

// unmarshalEither reads a member that is a string in one generation and an object in another.
func unmarshalEither[T any](value jsontext.Value, flat *string, structured *T) error {
	switch value.Kind() {
	case '"':
		return json.Unmarshal(value, flat, source.Lenient)
	case '{':
		return json.Unmarshal(value, structured, source.Lenient)
	default:
		return nil
	}
}
