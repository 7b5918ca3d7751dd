package events

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// FileName is what the events are called in an artifact folder.
const FileName = "events.jsonl"

// Encode returns an event as one line of JSON, with its newline.
func Encode(e result.Event) ([]byte, error) {
	line, err := json.Marshal(e, jsontext.AllowInvalidUTF8(true))
	return []byte(text.PrintableJSON(string(line)) + "\n"), err
}

// journal is events.jsonl. It is opened for each event, so that it survives being moved or deleted.
type journal struct {
	// dir is "" if there is no file.
	dir    string
	warn   func(string)
	warned bool
}

func (j *journal) path() string { return filepath.Join(j.dir, FileName) }

// open starts the file afresh, or returns the events of a run that is resumed.
func (j *journal) open(resumed bool) []result.Event {
	if j.dir == "" {
		return nil
	}
	if !resumed {
		j.write(os.O_TRUNC, nil)
		return nil
	}
	content, err := os.ReadFile(j.path())
	if !errors.Is(err, fs.ErrNotExist) {
		j.check(err)
	}
	if whole := bytes.LastIndexByte(content, '\n') + 1; whole < len(content) { // A kill tore the last line.
		content = content[:whole]
		j.check(os.Truncate(j.path(), int64(whole)))
	}
	return decode(content)
}

// decode passes over a broken line, at the cost of telling its event again.
func decode(content []byte) []result.Event {
	var told []result.Event
	for line := range bytes.Lines(content) {
		var e result.Event
		if json.Unmarshal(line, &e) == nil {
			told = append(told, e)
		}
	}
	return told
}

func (j *journal) append(e result.Event) {
	line, err := Encode(e)
	if j.check(err); err == nil && j.dir != "" {
		j.write(os.O_APPEND, line)
	}
}

func (j *journal) write(mode int, content []byte) {
	file, err := os.OpenFile(j.path(), os.O_WRONLY|os.O_CREATE|mode, 0o644) // Artifacts are for CI to publish.
	if err == nil {
		_, err = file.Write(content)
		err = errors.Join(err, file.Close())
	}
	j.check(err)
}

func (j *journal) check(err error) {
	if err != nil && !j.warned {
		j.warned = true
		j.warn(FileName + " is incomplete: " + err.Error() + "; the run goes on")
	}
}
