package watch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/apiobject"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const (
	// maxNesting is the JSON decoder's own limit.
	maxNesting = 10000
	// maxQuoted bounds what a message repeats of the input, in bytes.
	maxQuoted = 300
	addTimes  = `add it while watching, as with: jq -c --unbuffered '{time: (now | todate)} + .'`
	restore   = "restore the line from the original file, or remove it and accept the loss"
)

// envelope is a line whose object has not been parsed yet.
type envelope struct {
	time, verb string
	object     []byte
}

// parser reuses one decoder for all lines.
type parser struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
	typer   apiobject.Typer
	// timed and untimed say what the file's earlier events were.
	timed, untimed bool
	// workloads is nil in a parser that works beside others.
	workloads apiobject.Workloads
}

// parse first bets that the object ends the line, so that it is parsed once
// and not scanned beforehand for its end. A lost bet fails to parse.
func (p *parser) parse(line []byte) (entry, error) {
	if env, err := p.split(line, true); err == nil {
		if e, err := p.interpret(env); err == nil {
			return e, nil
		}
	}
	env, err := p.split(line, false)
	switch {
	case err == nil:
		return p.interpret(env)
	case strings.Contains(err.Error(), "exceeded max depth"):
		return entry{}, fmt.Errorf("the line is nested deeper than the limit of %d levels; %s", maxNesting, restore)
	}
	return entry{}, fmt.Errorf("not a JSON watch event (%s); %s", text.Line(err.Error(), maxQuoted), restore)
}

// split takes a line's envelope apart without decoding its object. The object is
// most of the line, so with objectIsLast it is cut out unread: the caller finds out
// by decoding it whether that guess was right.
func (p *parser) split(line []byte, objectIsLast bool) (envelope, error) {
	var env envelope
	if err := p.enter(line); err != nil {
		return env, err
	}
	for p.decoder.PeekKind() != '}' {
		name, err := p.decoder.ReadToken()
		if err != nil {
			return env, err
		}
		switch name.String() {
		case "time":
			env.time, err = p.scalar()
		case "type":
			env.verb, err = p.scalar()
		case "object":
			if objectIsLast && (env.time != "" || p.untimed) && env.verb != "" {
				rest, colon := bytes.CutPrefix(line[p.decoder.InputOffset():], []byte(":"))
				if object, brace := bytes.CutSuffix(rest, []byte("}")); colon && brace {
					env.object = object
					return env, nil
				}
			}
			var object jsontext.Value
			object, err = p.decoder.ReadValue()
			end := int(p.decoder.InputOffset())
			env.object = line[end-len(object) : end]
		default:
			err = p.decoder.SkipValue()
		}
		if err != nil {
			return env, err
		}
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return env, err
	}
	if int(p.decoder.InputOffset()) < len(line) {
		return env, errors.New("more follows the event on the same line")
	}
	return env, nil
}

// enter puts the decoder before the first member of a JSON object.
func (p *parser) enter(object []byte) error {
	p.input = *bytes.NewBuffer(object)
	p.decoder.Reset(&p.input, source.Lenient)
	token, err := p.decoder.ReadToken()
	if err == nil && token.Kind() != '{' {
		return errors.New(`it does not start with "{"`)
	}
	return err
}

// scalar reads a string, or any other value as it is spelled.
func (p *parser) scalar() (string, error) {
	if p.decoder.PeekKind() == '"' {
		token, err := p.decoder.ReadToken()
		if err != nil {
			return "", err
		}
		return token.String(), nil
	}
	value, err := p.decoder.ReadValue()
	return string(value), err
}

func (p *parser) interpret(env envelope) (entry, error) {
	e := entry{verb: verb(env.verb)}
	var err error
	switch {
	case env.time != "":
		e.at, err = parseTime(env.time)
		if err != nil {
			return entry{}, err
		}
	case p.timed:
		return entry{}, errors.New(`the event has no "time", unlike those before it; ` + addTimes)
	}
	switch e.verb {
	case added, modified, deleted, bookmark:
		err = p.reduce(env.object, &e)
	case failed:
		e.failure, err = parseFailure(env.object)
	default:
		return entry{}, fmt.Errorf(`"type" is %q; it must be ADDED, MODIFIED, DELETED, BOOKMARK or ERROR`,
			text.Cut(env.verb, maxQuoted))
	}
	if err != nil {
		return entry{}, fmt.Errorf(`broken "object" (%s); %s`, recording.Plainly(err), restore)
	}
	return e, nil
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

// reduce fills in e from its object, unless that is passed over.
func (p *parser) reduce(object []byte, e *entry) error {
	if len(object) == 0 {
		return errors.New("it is missing")
	}
	t, err := p.typer.TypeOf(object)
	switch {
	case err != nil:
		return err
	case t.Kind == "" && e.verb != bookmark:
		return errors.New(`it has no "kind"`)
	case e.verb == bookmark:
		if t.Counts() {
			e.kind = t.Kind
		}
	case t.Counts():
		return e.setState(t.Kind, object)
	case t.IsPod():
		return e.setPod(object)
	case t.IsBudget():
		return e.setBudget(object)
	case t.IsWorkload() && p.workloads == nil:
		return errors.New("this parser keeps no workloads")
	case t.IsWorkload():
		return p.workloads.Add(t.Kind, object)
	}
	if !jsontext.Value(object).IsValid(source.Lenient) {
		return errors.New("it is not valid JSON")
	}
	return nil
}

func parseFailure(object []byte) (string, error) {
	var status struct {
		Message string `json:"message"`
		Reason  string `json:"reason"`
	}
	if len(object) > 0 {
		if err := json.Unmarshal(object, &status, source.Lenient); err != nil {
			return "", err
		}
	}
	why := cmp.Or(status.Message, status.Reason, "no reason given")
	return "a watch ended with an error: " + text.Clean(why, maxQuoted), nil
}
