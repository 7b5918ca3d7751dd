// Package watch imports streams of Kubernetes watch events that were saved one
// a line, each with the time of its arrival.
package watch

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/upgrade-conformance/upgrade-monitor/internal/extract"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// With sorted keys, a large object can push "type" out of the head.
var eventLine = regexp.MustCompile(`(?m)^[ \t]*\{(?:.*"type" *: *"(?:ADDED|MODIFIED|DELETED|BOOKMARK|ERROR)"|(?:.*,)? *"object" *: *\{)`)

// Matches reports whether the start of a file looks like a stream. Any line
// will do, so that a broken first line is reported as such.
func Matches(head []byte) bool { return eventLine.Match(head) }

// Streams gathers the files of one run. The zero value is ready for use.
type Streams struct {
	files []string
	// entries leaves out the lines that only show that time passed.
	entries     []entry
	first, last time.Time
	notes       []string
}

// Read adds one file.
func (s *Streams) Read(name string, r io.Reader) error {
	s.files = append(s.files, name)
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 256<<10), recording.MaxLine)
	unterminated := false
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, line, err := bufio.ScanLines(data, atEOF)
		unterminated = advance > 0 && data[advance-1] != '\n'
		return advance, line, err
	})

	var p parser
	previous := map[objectKey]entry{}
	number, torn := 0, false
	for lines.Scan() {
		number++
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		switch e, err := p.parse(line); {
		case err == nil:
			s.add(e, previous)
		case unterminated && cutShort(line):
			torn = true
		default:
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}

	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("%s:%d: the line is over the limit of %d MB; a stream has one event a line", name, number+1, recording.MaxLine>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		s.notes = append(s.notes, fmt.Sprintf("%s is cut off at line %d; what came before was judged.", name, number))
	case err != nil:
		return fmt.Errorf("%s:%d: %w", name, max(number, 1), err)
	case torn:
		s.notes = append(s.notes, fmt.Sprintf("The last line of %s (line %d) is cut off and was left out.", name, number))
	}
	return nil
}

// cutShort reports whether line is the beginning of a JSON value.
func cutShort(line []byte) bool {
	err := jsontext.NewDecoder(bytes.NewBuffer(line), extract.Lenient).SkipValue()
	return errors.Is(err, io.ErrUnexpectedEOF)
}

// add keeps e. previous holds the last entry of each object in the same file.
func (s *Streams) add(e entry, previous map[objectKey]entry) {
	e.file = len(s.files) - 1
	if e.state != nil {
		if before, ok := previous[e.key()]; ok {
			// A clock that was set back must not reorder an object's states.
			if e.at.Before(before.at) && e.revision >= before.revision {
				e.at = before.at
			}
			// Most writes change nothing that is kept, and need no copy.
			if sameState(before.state, e.state) {
				e.state = before.state
			}
		}
		previous[e.key()] = e
	}
	if s.first.IsZero() || e.at.Before(s.first) {
		s.first = e.at
	}
	if e.at.After(s.last) {
		s.last = e.at
	}
	if e.kind != "" || e.verb == failed {
		s.entries = append(s.entries, e)
	}
}

func sameState(a, b *recording.Event) bool { return a == b || reflect.DeepEqual(a, b) }

// Recording merges the files by time.
func (s *Streams) Recording() (*recording.Recording, error) {
	if !slices.ContainsFunc(s.entries, func(e entry) bool { return e.state != nil }) {
		return nil, fmt.Errorf("%s: no whole event is about a ClusterOperator, ClusterVersion, Infrastructure, Node or MachineConfigPool; watch those kinds",
			text.List(s.files, 3))
	}
	slices.SortStableFunc(s.entries, func(a, b entry) int { return a.at.Compare(b.at) })
	groupBursts(s.entries)
	markFirstLists(s.entries, s.first)
	blameErrors(s.entries)

	events := append(fold(s.entries), lateStart(s.entries, s.first)...)
	for _, note := range slices.Concat(s.notes, unlistedNotes(s.entries)) {
		events = append(events, recording.Event{Time: s.last, Type: recording.NoteEvent, Note: note})
	}
	return &recording.Recording{
		Header: recording.Header{Format: recording.FormatName, FormatVersion: recording.FormatVersion, Fidelity: recording.Full},
		Events: append(events, recording.Event{Time: s.last, Type: recording.Heartbeat}),
	}, nil
}
