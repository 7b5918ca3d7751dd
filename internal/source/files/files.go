// Package files turns the files that people have into a recording. It tells
// formats apart by content, never by a flag.
//
// Inputs are walked into files (walk.go), unpacked to text (unpack.go, archive.go)
// and read by the format that recognises them (formats.go). The files of each format
// make an account of the run, and one of those makes the recording (choose.go, compare.go).
package files

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// Load reads one run from files, folders and archives; "-" is stdin. A recording with no
// other account beside it is returned exactly as it was written, so that a replay agrees with its run.
func Load(inputs []string, stdin io.Reader) (*recording.Recording, error) {
	return Downloads(nil).Load(context.Background(), inputs, stdin)
}

// Load is the function Load for inputs of which some were downloaded. It stops when ctx ends.
func (d Downloads) Load(ctx context.Context, inputs []string, stdin io.Reader) (*recording.Recording, error) {
	r := run{downloads: d}
	return r.load(ctx, inputs, stdin)
}

func (r *run) load(ctx context.Context, inputs []string, stdin io.Reader) (*recording.Recording, error) {
	if len(inputs) == 0 {
		return nil, errors.New(`no input; name a file or a folder, or "-" for standard input`)
	}
	seen := map[string]bool{} // Overlapping globs name some twice.
	for _, input := range inputs {
		if seen[filepath.Clean(input)] {
			continue
		}
		seen[filepath.Clean(input)], r.inputs = true, append(r.inputs, input)
		if err := r.walk(ctx, input, stdin); err != nil {
			return nil, err
		}
	}
	if err := r.identify(); err != nil {
		return nil, err
	}
	chosen, err := r.choose()
	if err != nil {
		return nil, err
	}
	chosen.Header.Job = cmp.Or(chosen.Header.Job, r.job)
	for _, input := range r.inputs {
		for _, note := range r.downloads[input].Notes {
			chosen.note(false, "%s", note)
		}
	}
	return &chosen.Recording, nil
}

// walk visits the files that an input stands for.
func (r *run) walk(ctx context.Context, input string, stdin io.Reader) error {
	u := unpacker{ctx: ctx, visit: r.add}
	download, downloaded := r.downloads[input]
	switch {
	case input == "-":
		return u.unpack(file{name: stdinName, named: true, saved: time.Now()}, stdin)
	case !downloaded:
		return eachFile(input, u.open)
	}
	for _, f := range download.Files {
		if err := u.unpack(file{name: f.Name, named: f.Name == input, saved: f.Saved}, f.Content); err != nil {
			return err
		}
	}
	return nil
}

// Downloads has the files of the inputs that are not on this machine, by the inputs' names.
type Downloads map[string]Download

// Download is read as a folder, or as a file if it has one of the input's own name.
type Download struct {
	Files []Downloaded
	// Notes go into the report.
	Notes []string
	// Abridged is set if poorer accounts of the run were left out.
	Abridged bool
}

// Downloaded is a whole file, which can be read once.
type Downloaded struct {
	Name    string
	Saved   time.Time
	Content fs.File
}

// Close releases every file.
func (d Downloads) Close() {
	for _, download := range d {
		download.Close()
	}
}

// Close releases the files.
func (d Download) Close() {
	for _, f := range d.Files {
		if f.Content != nil {
			_ = f.Content.Close() // It was only read.
		}
	}
}
