// Package importer turns the files that people have into a recording. It tells
// formats apart by content, never by name or flag.
//
// Inputs are walked into files (walk.go), unpacked to text (unpack.go) and
// handed to the format that recognises them (formats.go).
package importer

import (
	"errors"
	"fmt"
	"io"

	"github.com/upgrade-conformance/upgrade-monitor/internal/importer/watch"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// Load reads one run from files and folders; "-" is stdin. A recording is
// returned exactly as it was written, so that a replay agrees with its run.
func Load(inputs []string, stdin io.Reader) (*recording.Recording, error) {
	if len(inputs) == 0 {
		return nil, errors.New(`no input; name a file or a folder, or "-" for standard input`)
	}
	var r run
	if err := walk(inputs, stdin, r.add); err != nil {
		return nil, err
	}
	return r.recording()
}

// run gathers what the files of one run hold, by format.
type run struct {
	files        []string
	recorded     *recording.Recording
	recordedFile string
	watched      watch.Streams
}

func (r *run) add(name string, content io.Reader) error {
	text, head, err := unpack(content)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	f, err := sniff(head)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	r.files = append(r.files, name)
	return f.read(r, name, text)
}

func (r *run) recording() (*recording.Recording, error) {
	switch {
	case r.recorded == nil:
		return r.watched.Recording()
	case len(r.files) > 1:
		return nil, fmt.Errorf("%s is a recording, which is a whole run, but %d inputs were given; check it on its own", r.recordedFile, len(r.files))
	}
	return r.recorded, nil
}
