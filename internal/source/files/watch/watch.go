// Package watch imports saved streams of Kubernetes watch events, with or
// without the time of their arrival.
package watch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/apiobject"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/document"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/tidy"
)

const verbs = `(?:ADDED|MODIFIED|DELETED|BOOKMARK|ERROR)`

var (
	// With sorted keys, a large object can push "type" out of the head.
	eventLine = regexp.MustCompile(`(?m)^[ \t]*\{(?:.*"type" *: *"` + verbs + `"|(?:.*,)? *"object" *: *\{)`)
	// spread is an event over several lines, or in an array, or as YAML.
	spread = regexp.MustCompile(`^\s*(?:(?:\[\s*\{|\{[ \t\r]*\n)\s*(?:"time"\s*:[^,]*,\s*)?` +
		`(?:"type"\s*:\s*"` + verbs + `"|"object"\s*:\s*\{)|` +
		`(?:---\s+)?(?:time: .*\s+)?(?:object:\s*\n|type: ["']?` + verbs + `))`)
)

// Matches reports whether the start of a file looks like a stream. Any line
// will do, so that a broken first line is reported as such.
func Matches(head []byte) bool {
	return spread.Match(head) || bytes.Contains(head, []byte(`"object"`)) && eventLine.Match(head)
}

// File is one saved stream.
type File struct {
	Name string

	// entries leaves out the events that only show that time passed.
	entries     []entry
	first, last time.Time
	// untimed is set if the events have no time of arrival.
	untimed bool
	// torn is set if the file is cut off.
	torn bool
	// ahead is how far the objects' timestamps seem ahead of the entries' times.
	ahead     time.Duration
	workloads apiobject.Workloads
	notes     []string
}

// Empty reports whether no event is about an object that counts.
func (f *File) Empty() bool {
	counts := func(e entry) bool { return e.state != nil || e.kind == recording.KindPod }
	return len(f.workloads) == 0 && !slices.ContainsFunc(f.entries, counts)
}

// Judgeable reports whether an event is about a ClusterOperator or the ClusterVersion.
func (f *File) Judgeable() bool {
	return slices.ContainsFunc(f.entries, func(e entry) bool {
		return e.state != nil && (e.kind == recording.KindOperator || e.kind == recording.KindClusterVersion)
	})
}

// reader keeps what Read needs between events.
type reader struct {
	*File
	parser parser
	// previous holds the last entry of each object.
	previous map[objectKey]entry
	events   int
	weight   *recording.Weight
}

// Read reads a file that starts with head. With an error, it returns what came
// before it.
func Read(name string, head []byte, content io.Reader, weight *recording.Weight) (*File, error) {
	r := reader{File: &File{Name: name, workloads: apiobject.Workloads{}}, previous: map[objectKey]entry{}, weight: weight}
	r.parser.workloads = r.workloads
	if !spread.Match(head) {
		return r.File, r.readLines(content)
	}
	err := document.Read(name, head, content, document.Visitor{
		Item:       r.take,
		Document:   func(event []byte, _ bool) error { return r.take(event) },
		Unfinished: unfinishedYAML,
	})
	if errors.Is(err, document.ErrCutOff) && r.events > 0 {
		r.tear(fmt.Sprintf("The last event of %s is cut off and was left out.", name))
		return r.File, nil
	}
	return r.File, err
}

var (
	yamlTypeLast  = regexp.MustCompile(`(?sm)^object:.*\ntype: (?:.*\n|` + verbs + `\s*\z)`)
	yamlTypeFirst = regexp.MustCompile(`(?sm)^type: .*\nobject:.*\bstatus"?:`)
)

// unfinishedYAML goes by the last key. That is "type" where the keys are sorted, as by oc,
// and otherwise the object's "status", within which only a cut in mid-line shows.
func unfinishedYAML(event []byte, endsLine bool) bool {
	if !endsLine {
		event = bytes.TrimSuffix(event, []byte("\n"))
	}
	return !yamlTypeLast.Match(event) && (!endsLine || !yamlTypeFirst.Match(event))
}

// readLines parses a stream's lines in batches, and takes them in order. The first
// event is taken alone, because it says whether the stream has times. A last line
// with no newline is held back: it may be torn, which is a note and no error.
func (r *reader) readLines(content io.Reader) error {
	lines := tidy.NewLines(content)
	lines.Buffer(make([]byte, 256<<10), recording.MaxLine)

	// One batch is filled while the other is parsed.
	filling, parsing := &batch{}, &batch{}
	defer func() { parsing.parsing.Wait() }()
	var last []byte
	for lines.Scan() {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		if lines.Torn {
			last = line
			continue
		}
		if r.events == 0 {
			if err := r.take(line); err != nil {
				return fmt.Errorf("%s:%d: %w", r.Name, lines.Number, err)
			}
			continue
		}
		filling.add(lines.Number, line)
		if len(filling.text) >= batchBytes {
			filling.parse(r.untimed)
			filling, parsing = parsing, filling
			if err := r.takeBatch(filling); err != nil {
				return err
			}
		}
	}
	for _, b := range []*batch{parsing, filling} {
		if err := r.takeBatch(b); err != nil {
			return err
		}
	}
	torn := last != nil && cutShort(last)
	if last != nil && !torn {
		if err := r.take(last); err != nil {
			return fmt.Errorf("%s:%d: %w", r.Name, lines.Number, err)
		}
	}
	cutOff, err := lines.End(r.Name)
	if cutOff != "" {
		r.tear(cutOff)
	} else if torn {
		r.tear(fmt.Sprintf("The last line of %s (line %d) is cut off and was left out.", r.Name, lines.Number))
	}
	return err
}

// takeBatch adds the events of a batch in their order, and empties it.
func (r *reader) takeBatch(b *batch) error {
	b.finish(r.untimed)
	defer b.reset()
	for i := range b.lines {
		var err error
		line := &b.lines[i]
		if line.parsed {
			err = r.add(line.entry)
		} else {
			err = r.take(b.text[line.from:line.to])
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", r.Name, line.number, err)
		}
	}
	return nil
}

func (r *reader) tear(note string) {
	r.torn, r.notes = true, append(r.notes, note)
}

// cutShort reports whether line is the beginning of a JSON value.
func cutShort(line []byte) bool {
	err := jsontext.NewDecoder(bytes.NewBuffer(line), source.Lenient).SkipValue()
	return errors.Is(err, io.ErrUnexpectedEOF)
}

// take adds one event. The first says whether the file's events have times.
func (r *reader) take(event []byte) error {
	r.parser.timed = r.events > 0 && !r.untimed
	e, err := r.parser.parse(event)
	if err != nil {
		return err
	}
	return r.add(e)
}

func (r *reader) add(e entry) error {
	r.events++
	if r.events == 1 {
		r.untimed, r.parser.untimed = e.at.IsZero(), e.at.IsZero()
	}
	if r.untimed && !e.at.IsZero() {
		return errors.New(`the event has a "time", but the first has none; save the two kinds of stream in separate files`)
	}
	if e.state != nil {
		if before, ok := r.previous[e.key()]; ok {
			// A clock that was set back must not reorder an object's states.
			if e.at.Before(before.at) && e.verb != added && e.revision >= before.revision {
				e.at = before.at
			}
			// Most writes change nothing that is kept, and need no copy.
			if sameState(before.state, e.state) {
				e.state, e.repeatsState = before.state, true
			} else if o := e.state.Operator; o != nil {
				o.ShareWith(before.state.Operator) // Now, while both are in the CPU's cache.
			}
		}
		r.previous[e.key()] = e
	}
	r.saw(e.at)
	r.weight.Pass()
	if e.kind != "" || e.verb == failed {
		r.weight.KeepState(e.state)
		if len(r.entries) == cap(r.entries) {
			r.entries = slices.Grow(r.entries, len(r.entries)) // append grows by a quarter, and copies five times as much.
		}
		r.entries = append(r.entries, e)
	}
	return nil
}

// saw notes that the watch was running at t.
func (f *File) saw(t time.Time) {
	if f.first.IsZero() || t.Before(f.first) {
		f.first = t
	}
	f.last = later(f.last, t)
}

func sameState(a, b *recording.Event) bool { return a == b || (a != nil && b != nil && a.SameState(b)) }
