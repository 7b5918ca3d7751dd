// Package watch imports saved streams of Kubernetes watch events, with or
// without the time of their arrival.
package watch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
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
	entries     []*entry
	first, last time.Time
	// untimed is set if the events have no time of arrival.
	untimed bool
	// tornNote says where the file is cut off, or is "".
	tornNote string
	// ahead is how far the objects' timestamps seem ahead of the entries' times.
	ahead time.Duration
}

// Empty reports whether no event is about an object that counts.
func (f *File) Empty() bool {
	return !slices.ContainsFunc(f.entries, func(e *entry) bool { return e.Name != "" })
}

// Judgeable reports whether an event is about a ClusterOperator or the ClusterVersion.
func (f *File) Judgeable() bool { return slices.ContainsFunc(f.entries, (*entry).IsJudged) }

// reader keeps what Read needs between events.
type reader struct {
	*File
	// previous holds the last entry of each object.
	previous map[string]*entry
	events   int
	weight   *recording.Weight
}

// Read reads a file that starts with head. With an error, it returns what came
// before it.
func Read(name string, head []byte, content io.Reader, weight *recording.Weight) (*File, error) {
	r := reader{File: &File{Name: name}, previous: map[string]*entry{}, weight: weight}
	if !spread.Match(head) {
		return r.File, r.readLines(content)
	}
	take := func(event []byte) error { return r.add(parse(event)) }
	visitor := document.Visitor{Item: take, Document: take, Unfinished: unfinishedYAML}
	err := document.Read(name, head, content, visitor)
	if errors.Is(err, document.ErrCutOff) && r.events > 0 {
		r.tornNote = fmt.Sprintf("The last event of %s is cut off and was left out.", name)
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

// readLines parses a stream's lines in batches on every core, and takes them in order.
func (r *reader) readLines(content io.Reader) error {
	lines := tidy.NewLines(content)
	var queue []*batch
	filling, torn := &batch{}, false
	for lines.Scan() {
		line := bytes.TrimSpace(lines.Bytes())
		torn = lines.Torn && cutShort(line)
		if torn || len(line) == 0 {
			continue
		}
		filling.text = append(filling.text, line...)
		filling.lines = append(filling.lines, parsedLine{number: lines.Number, end: len(filling.text)})
		if len(filling.text) < batchBytes {
			continue
		}
		filling.parsing.Go(filling.parse)
		queue, filling = append(queue, filling), (&batch{})
		if len(queue) > 4*runtime.GOMAXPROCS(0) {
			if err := r.takeBatches(queue[0]); err != nil {
				return err
			}
			filling.text, queue = queue[0].text[:0], queue[1:]
		}
	}
	filling.parse()
	if err := r.takeBatches(append(queue, filling)...); err != nil {
		return err
	}
	cutOff, err := lines.End(r.Name)
	if cutOff != "" || torn {
		lastLine := fmt.Sprintf("The last line of %s (line %d) is cut off and was left out.", r.Name, lines.Number)
		r.tornNote = cmp.Or(cutOff, lastLine)
	}
	return err
}

func (r *reader) takeBatches(batches ...*batch) error {
	for _, b := range batches {
		b.parsing.Wait()
		for _, line := range b.lines {
			if err := r.add(line.entry, line.err); err != nil {
				return fmt.Errorf("%s:%d: %w", r.Name, line.number, err)
			}
		}
	}
	return nil
}

// cutShort reports whether line is the beginning of a JSON value.
func cutShort(line []byte) bool {
	err := jsontext.NewDecoder(bytes.NewBuffer(line), source.Lenient).SkipValue()
	return errors.Is(err, io.ErrUnexpectedEOF)
}

// add takes what parse returned. The first event says whether the file's have times.
func (r *reader) add(e *entry, err error) error {
	switch {
	case err != nil:
		return err
	case r.events == 0:
		r.untimed = e.at.IsZero()
	case r.untimed && !e.at.IsZero():
		return errors.New(`the event has a "time", but the first has none; save the two kinds of stream in separate files`)
	case !r.untimed && e.at.IsZero():
		return errors.New(`the event has no "time", unlike those before it; ` + addTimes)
	}
	r.events++
	if before := r.previous[e.ID]; before != nil {
		// A clock that was set back must not reorder an object's states.
		if e.at.Before(before.at) && e.verb != added && e.Revision >= before.Revision {
			e.at = before.at
		}
		// Most writes change nothing that is kept, and need no copy.
		if sameState(before.State, e.State) {
			e.State = before.State
		} else if o := e.State.Operator; o != nil {
			o.ShareWith(before.State.Operator)
		}
	}
	if e.State != nil {
		r.previous[e.ID] = e
	}
	r.saw(e.at)
	r.weight.Pass()
	if e.Kind != "" || e.verb == failed {
		r.weight.KeepState(e.State)
		r.entries = append(r.entries, e)
	}
	return nil
}

// saw notes that the watch was running at t.
func (f *File) saw(t time.Time) {
	if f.first.IsZero() || t.Before(f.first) {
		f.first = t
	}
	f.last = source.Later(f.last, t)
}

func sameState(a, b *recording.Event) bool { return a == b || (a != nil && b != nil && a.SameState(b)) }
