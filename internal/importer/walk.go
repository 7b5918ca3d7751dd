package importer

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const (
	recordingFile = "recording.jsonl"
	stdinName     = "standard input"
)

// visitor is given each file as a stream, which need not come from a disk.
type visitor func(name string, content io.Reader) error

// walk visits the files that inputs stand for. One that is named twice, as by
// overlapping globs, is visited once.
func walk(inputs []string, stdin io.Reader, visit visitor) error {
	var visited []string
	for _, input := range inputs {
		path, err := locate(input)
		if err != nil {
			return err
		}
		if slices.Contains(visited, filepath.Clean(path)) {
			continue
		}
		visited = append(visited, filepath.Clean(path))
		if path == "-" {
			err = visit(stdinName, stdin)
		} else {
			err = visitFile(path, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// locate finds the file that a folder stands for. Any other input is itself.
func locate(input string) (string, error) {
	if info, err := os.Stat(input); input == "-" || err != nil || !info.IsDir() {
		return input, nil //nolint:nilerr // Opening the file reports it.
	}
	for _, name := range []string{recordingFile, recordingFile + ".gz"} {
		path := filepath.Join(input, name)
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s: %w", input, unusable("the folder holds no "+recordingFile+"; name the files to judge"))
}

func visitFile(path string, visit visitor) error {
	file, err := os.Open(path) //nolint:gosec // The user names the files to read.
	if err != nil {
		return fmt.Errorf("cannot read the input: %w", err)
	}
	defer file.Close()
	return visit(path, file)
}
