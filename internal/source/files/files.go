// Package files turns the files that people have into a recording. It tells
// formats apart by content, never by a flag.
//
// Inputs are walked into files (walk.go), unpacked to text (unpack.go, archive.go)
// and read by the format that recognises them (formats.go). The richest account of the
// run then makes the recording (choose.go).
package files

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// Load reads one run from files, folders and archives; "-" is stdin. A recording
// is returned exactly as it was written, so that a replay agrees with its run.
func Load(inputs []string, stdin io.Reader) (*recording.Recording, error) {
	return new(run).load(inputs, stdin)
}

func (r *run) load(inputs []string, stdin io.Reader) (*recording.Recording, error) {
	if len(inputs) == 0 {
		return nil, errors.New(`no input; name a file or a folder, or "-" for standard input`)
	}
	r.inputs = distinct(inputs)
	for _, input := range r.inputs {
		if err := walk(context.Background(), input, stdin, r.add); err != nil {
			return nil, err
		}
	}
	rec, err := r.recording()
	if err != nil {
		return nil, err
	}
	rec.Header.Job = cmp.Or(rec.Header.Job, r.job)
	return rec, nil
}
