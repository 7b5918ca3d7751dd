package recording

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// MaxLine is the longest line that is read, far above any that is written.
const MaxLine = 16 << 20

// Read parses a recording. A last line that was torn in mid-write is dropped;
// any other broken line is an error that gives name and line.
func Read(r io.Reader, name string) (*Recording, error) {
	rec, _, err := read(r, name)
	return rec, err
}

// ReadToJudge is Read for a recording that will not be continued. Of a run of
// heartbeats it keeps the first and the last, which show all that the rest do,
// and it redacts what the recording's writer may have missed.
func ReadToJudge(r io.Reader, name string, weight *Weight) (*Recording, error) {
	rec, _, err := readWith(r, name, func(events []Event, e *Event, line []byte) []Event {
		if n := len(events); n >= 2 && liesBetween(&events[n-2], &events[n-1], e) {
			weight.Pass()
			events[n-1] = *e
			return events
		}
		weight.keepLine(line)
		e.eachCondition(func(c *Condition) { c.Reason, c.Message = text.Redact(c.Reason), text.Redact(c.Message) })
		return append(events, *e)
	})
	return rec, err
}

// liesBetween reports whether b is a heartbeat that adds nothing to those around it.
func liesBetween(a, b, c *Event) bool {
	kind, _ := b.Object()
	return a.Type == Heartbeat && b.Type == Heartbeat && c.Type == Heartbeat && kind == "" &&
		!b.Time.Before(a.Time) && !b.Time.After(c.Time)
}

// read also returns the length of the lines that parsed.
func read(r io.Reader, name string) (rec *Recording, intact int64, err error) {
	return readWith(r, name, func(events []Event, e *Event, _ []byte) []Event { return append(events, *e) })
}

// adder adds an event, which was read from line, to those before it.
type adder func(events []Event, e *Event, line []byte) []Event

// readWith reads a recording, and hands each event to add. intact is the length
// of its whole lines, after which a resumed recorder appends. A torn last line is
// what a killed recorder leaves, and an event of a later release is passed over,
// so neither is an error.
func readWith(r io.Reader, name string, add adder) (rec *Recording, intact int64, err error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), MaxLine)
	lines.Split(linesWithEnds)
	number := 0
	var e Event
	operators := map[string]*Operator{}
	for lines.Scan() {
		number++
		line := lines.Bytes()
		if len(bytes.TrimSpace(line)) == 0 {
			intact += int64(len(line))
			continue
		}
		if err := CheckMembers(line); err != nil {
			return nil, 0, fmt.Errorf("%s:%d: %w", name, number, err)
		}
		if rec == nil {
			rec = &Recording{}
			err = parseHeader(line, &rec.Header)
		} else {
			e = Event{}
			err = parseEvent(line, &e)
			switch {
			case err == nil:
				rec.Events = add(rec.Events, &e, line)
				if o := e.Operator; o != nil {
					o.ShareWith(operators[o.Name])
					operators[o.Name] = o
				}
			case fromLaterRelease(line):
				err = nil
			case torn(line):
				// A file may end in mid-line, but so does one that was refused or could not be read.
				err = lines.Err()
				if err == nil || errors.Is(err, io.ErrUnexpectedEOF) {
					return rec, intact, nil
				}
			}
		}
		if err != nil {
			return nil, 0, fmt.Errorf("%s:%d: %w", name, number, err)
		}
		intact += int64(len(line))
	}
	err = lines.Err()
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, 0, fmt.Errorf("%s:%d: the line is over the limit of %d MB; a recording has one event a line",
			name, number+1, MaxLine>>20)
	case err != nil:
		return nil, 0, fmt.Errorf("%s:%d: %w", name, number+1, err)
	case rec == nil:
		return nil, 0, fmt.Errorf("%s: the recording is empty", name)
	}
	return rec, intact, nil
}

func linesWithEnds(data []byte, atEOF bool) (int, []byte, error) {
	if i := bytes.IndexByte(data, '\n'); i >= 0 {
		return i + 1, data[:i+1], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

func torn(line []byte) bool {
	return !bytes.HasSuffix(line, []byte("\n")) && !jsontext.Value(line).IsValid()
}

func parseHeader(line []byte, h *Header) error {
	if !isHeader(line) {
		return errors.New(`not a recording: its first line must be the header with "format" and "formatVersion"`)
	}
	if err := json.Unmarshal(line, h); err != nil {
		return fmt.Errorf("broken header (%s); restore the line from the original file", Plainly(err))
	}
	if h.FormatVersion < 1 {
		return fmt.Errorf(`the header has no "formatVersion" that is a number from 1 up; `+
			`restore the line, or write %d`, FormatVersion)
	}
	if h.FormatVersion > FormatVersion {
		return fmt.Errorf("the recording has format version %d and this build reads up to %d; use a newer upgrade-monitor",
			h.FormatVersion, FormatVersion)
	}
	if h.Fidelity != Full && h.Fidelity != Changes && h.Fidelity != Snapshot {
		return fmt.Errorf("unknown fidelity %q; it must be full, changes or snapshot", h.Fidelity)
	}
	if h.Scope != "" && h.Scope != ScopeUpgrade && h.Scope != ScopeAll {
		return fmt.Errorf("unknown scope %q; it must be upgrade or all", h.Scope)
	}
	return nil
}

func parseEvent(line []byte, e *Event) error {
	err := json.Unmarshal(line, e)
	if err == nil {
		err = e.validate()
	}
	if err == nil {
		return nil
	}
	// A recording that was torn has the next one's header on its last line.
	if isHeader(line) || bytes.Contains(line, []byte(`{"format":"`+FormatName+`"`)) {
		return errors.New("a second recording begins here; split the file, and check one run at a time")
	}
	return fmt.Errorf("broken event (%s); restore the line from the original file, or remove it and accept the loss",
		Plainly(err))
}

func isHeader(line []byte) bool {
	var h struct {
		Format string `json:"format"`
	}
	return json.Unmarshal(line, &h) == nil && h.Format == FormatName
}

// fromLaterRelease reports whether a line that this build cannot use is a whole
// event of a type, or about a kind, that it does not know. One that holds an object
// of a known kind is not: passing over that would lose a change.
func fromLaterRelease(line []byte) bool {
	var e Event
	if json.Unmarshal(line, &e) != nil || e.Time.IsZero() || e.Type == "" {
		return false
	}
	if kind, _ := e.Object(); kind != "" || e.Gap != nil {
		return false
	}
	if slices.Contains([]Type{Initial, Changed, Deleted}, e.Type) {
		return json.Unmarshal(line, &e, json.RejectUnknownMembers(true)) != nil
	}
	return !slices.Contains([]Type{GapEvent, SourceEvent, FactsEvent, ProbeEvent, EndEvent}, e.Type)
}

var knownClosures = []Closure{Open, Resumed, Unchanged, Walked, PartlyInferred, Relisted, Lost}

// validate checks that an event has the content that its type promises, so that
// nothing downstream need check for nil.
func (e *Event) validate() error {
	kind, meta := e.Object()
	var complete bool
	switch e.Type {
	case Initial, Changed, Deleted:
		complete = kind != "" && meta.Name != ""
	case GapEvent:
		complete = e.Gap != nil
		if complete && !slices.Contains(knownClosures, e.Gap.Closure) {
			return fmt.Errorf("unknown closure %q", e.Gap.Closure)
		}
	case SourceEvent:
		complete = e.Source != nil
	case FactsEvent:
		complete = e.Facts != nil
	case DrainEvent:
		complete = e.Drain != nil
	case BudgetEvent:
		complete = e.Budget != nil
	case ProbeEvent:
		complete = e.Probe != nil && e.Probe.Name != ""
	case EndEvent:
		complete = e.End != nil
	case Heartbeat, NoteEvent, PoolsUpdatedEvent:
		complete = true
	default:
		return fmt.Errorf("unknown type %q", e.Type)
	}
	switch {
	case e.Time.IsZero():
		return errors.New(`no "time"`)
	case !complete:
		return fmt.Errorf("a %q event without its content", e.Type)
	}
	return nil
}
