// Package scratch has temporary files that leave nothing behind.
package scratch

import (
	"fmt"
	"os"
)

// File is gone once it is closed.
type File struct {
	*os.File
	removed bool
}

// New creates a file. Where the system allows it the file has no name, so that
// not even a process that is killed leaves it behind.
func New() (*File, error) {
	file, err := os.CreateTemp("", "upgrade-monitor-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file: %w; set TMPDIR to a folder with room", err)
	}
	return &File{File: file, removed: os.Remove(file.Name()) == nil}, nil
}

// Close closes and removes the file.
func (f *File) Close() error {
	err := f.File.Close()
	if f.removed {
		return err
	}
	return os.Remove(f.Name())
}
