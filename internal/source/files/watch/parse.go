package watch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/apiobject"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const (
	// maxQuoted bounds what a message repeats of the input, in bytes.
	maxQuoted = 300
	tooDeep   = "it is nested deeper than the limit of 10000 levels"
	addTimes  = `add it while watching, as with: jq -c --unbuffered '{time: (now | todate)} + .'`
	restore   = "restore the line from the original file, or remove it and accept the loss"
)

// parse decodes one event. The object is most of it and usually comes last, so it is first
// cut out unread. Only decoding it to its end shows that the cut was right.
func parse(line []byte) (*entry, error) {
	head, rest, _ := bytes.Cut(line, []byte(`,"object":`))
	if object, last := bytes.CutSuffix(rest, []byte("}")); last {
		if e, err := decode(append(slices.Clip(head), '}'), object); err == nil && e.Name != "" {
			return e, nil
		}
	}
	return decode(line, nil)
}

// decode is given the event's object, if that was cut out.
func decode(line, object []byte) (*entry, error) {
	e, envelope := &entry{}, struct {
		Time   jsontext.Value `json:"time"`
		Verb   verb           `json:"type"`
		Object jsontext.Value `json:"object"`
	}{}
	if err := json.Unmarshal(line, &envelope, source.Lenient); err != nil {
		why := strings.Replace(recording.Plainly(err), "exceeded max depth", tooDeep, 1)
		return e, fmt.Errorf("not a JSON watch event (%s); %s", why, restore)
	}
	stamp, err := jsontext.AppendUnquote(nil, envelope.Time)
	if err != nil && envelope.Time.Kind() != 'n' {
		stamp = envelope.Time // It is no string, which parseTime will say.
	}
	if len(stamp) > 0 {
		if e.at, err = parseTime(string(stamp)); err != nil {
			return e, err
		}
	}
	if object == nil {
		object = envelope.Object
	}
	e.verb = envelope.Verb
	switch e.verb {
	case added, modified, deleted, bookmark:
		if err := e.readObject(object); err != nil {
			return e, fmt.Errorf(`broken "object" (%s); %s`, recording.Plainly(err), restore)
		}
	case failed:
		var status metav1.Status
		_ = json.Unmarshal(envelope.Object, &status, source.Lenient) // The watch has ended, whatever it says.
		why := cmp.Or(status.Message, string(status.Reason), "no reason given")
		e.failure = "a watch ended with an error: " + text.Clean(why, maxQuoted)
	default:
		return e, fmt.Errorf(`"type" is %q; it must be ADDED, MODIFIED, DELETED, BOOKMARK or ERROR`,
			text.Cut(string(e.verb), maxQuoted))
	}
	return e, nil
}

func (e *entry) readObject(object []byte) error {
	t, err := apiobject.TypeOf(object)
	switch {
	case len(object) == 0:
		return errors.New("it is missing")
	case err != nil:
		return err
	case e.verb == bookmark && t.IsFollowed():
		e.Kind = t.Kind
	case e.verb == bookmark:
	case t.Kind == "":
		return errors.New(`it has no "kind"`)
	default:
		e.Object, err = apiobject.Read(t, object)
		e.stamp = e.Written
		if e.stamp.IsZero() && e.at.IsZero() && e.Kind != "" {
			e.stamp = apiobject.NewestStamp(object)
		}
	}
	return err
}

// timeLayouts are RFC 3339 and what date(1) and strftime make of it. Each has a
// zone, which is never guessed.
var timeLayouts = []string{
	time.RFC3339,
	"2006-01-02 15:04:05Z07:00",
	"2006-01-02T15:04:05Z0700",
	"2006-01-02 15:04:05Z0700",
}

func parseTime(value string) (time.Time, error) {
	for _, layout := range timeLayouts {
		if at, err := time.Parse(layout, value); err == nil && at.Unix() >= 0 {
			return at.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf(`"time" is %q; `+
		`write the time of arrival with its zone, like 2026-03-02T10:00:20.355Z`, text.Cut(value, maxQuoted))
}

// batchBytes is how much of a stream one core parses at a time.
const batchBytes = 256 << 10

// batch is a run of lines that are parsed while the next are read. That is most of the work.
type batch struct {
	text    []byte
	lines   []parsedLine
	parsing sync.WaitGroup
}

type parsedLine struct {
	// end is where it ends in the batch's text.
	number, end int
	entry       *entry
	err         error
}

func (b *batch) parse() {
	start := 0
	for i := range b.lines {
		line := &b.lines[i]
		line.entry, line.err = parse(b.text[start:line.end])
		start = line.end
	}
}
