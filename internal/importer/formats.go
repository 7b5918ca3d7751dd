package importer

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/importer/watch"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// format is one kind of file that can be judged.
type format struct {
	// description is the format's entry in the list of what is accepted.
	description string
	// matches is given the start of the text, which may stop in mid-line.
	matches func(head []byte) bool
	read    func(r *run, name string, text io.Reader) error
}

// formats are tried in order.
var formats = []format{
	{
		description: "a " + recordingFile + ` written by "upgrade-monitor run", header line included, or its folder`,
		matches:     isRecording,
		read: func(r *run, name string, text io.Reader) (err error) {
			r.recordedFile = name
			r.recorded, err = recording.Read(text, name)
			return err
		},
	},
	{
		description: `watch events, one JSON object a line, with "time", "type" and "object"`,
		matches:     watch.Matches,
		read:        func(r *run, name string, text io.Reader) error { return r.watched.Read(name, text) },
	},
}

func isRecording(head []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	return bytes.Contains(first, []byte(`"`+recording.FormatName+`"`)) && !watch.Matches(first)
}

func sniff(head []byte) (format, error) {
	for _, f := range formats {
		if f.matches(head) {
			return f, nil
		}
	}
	if len(bytes.TrimSpace(head)) == 0 {
		return format{}, unusable("the input is empty")
	}
	return format{}, unusable("the format is not recognised")
}

// unusable is an error that goes on to say what would have been accepted.
func unusable(why string) error {
	lines := []string{why + ". These are accepted, gzipped or not:"}
	for _, f := range formats {
		lines = append(lines, "  - "+f.description)
	}
	return errors.New(strings.Join(lines, "\n"))
}
