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
)

// MaxLine is the longest line that is read, far above any that is written.
const MaxLine = 16 << 20

// Read parses a recording. A last line that was torn in mid-write is dropped;
// any other broken line is an error that gives name and line.
func Read(r io.Reader, name string) (*Recording, error) {
	rec, _, err := read(r, name)
	return rec, err
}

// read also returns the length of the lines that parsed.
func read(r io.Reader, name string) (rec *Recording, intact int64, err error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), MaxLine)
	lines.Split(linesWithEnds)
	number := 0
	for lines.Scan() {
		number++
		line := lines.Bytes()
		switch {
		case len(bytes.TrimSpace(line)) == 0:
		case rec == nil:
			rec = &Recording{}
			err = parseHeader(line, &rec.Header)
		default:
			var e Event
			err = parseEvent(line, &e)
			if err == nil {
				rec.Events = append(rec.Events, e)
			} else if fromLaterRelease(line) {
				err = nil
			} else if torn(line) {
				return rec, intact, nil
			}
		}
		if err != nil {
			return nil, 0, fmt.Errorf("%s:%d: %w", name, number, err)
		}
		intact += int64(len(line))
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, 0, fmt.Errorf("%s:%d: the line is over the limit of %d MB; a recording has one event a line", name, number+1, MaxLine>>20)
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
	if err := json.Unmarshal(line, h); err != nil || h.Format != FormatName {
		return errors.New(`not a recording: its first line must be the header with "format" and "formatVersion"`)
	}
	if h.FormatVersion < 1 || h.FormatVersion > FormatVersion {
		return fmt.Errorf("the recording has format version %d and this build reads up to %d; use a newer upgrade-monitor", h.FormatVersion, FormatVersion)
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
	if err != nil {
		return fmt.Errorf("broken event (%w); restore the line from the original file, or remove it and accept the loss", err)
	}
	return nil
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
	return !slices.Contains([]Type{GapEvent, SourceEvent, FactsEvent, EndEvent}, e.Type)
}

func (e *Event) validate() error {
	kind, meta := e.Object()
	var complete bool
	switch e.Type {
	case Initial, Changed, Deleted:
		complete = kind != "" && meta.Name != ""
	case GapEvent:
		complete = e.Gap != nil
		if complete && !slices.Contains([]Closure{Open, Resumed, Unchanged, Walked, PartlyInferred, Relisted, Lost}, e.Gap.Closure) {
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
	case EndEvent:
		complete = e.End != nil
	case Heartbeat, NoteEvent:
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
