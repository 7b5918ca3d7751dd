package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

const stdinName = "standard input"

// file is one file of the input, which need not be on a disk.
type file struct {
	name string
	// named is set if the user asked for this very file, rather than for a folder
	// or an archive in which it may be a bystander.
	named bool
	saved time.Time
}

// visitor is given each file as text, or else why it cannot be read.
type visitor func(f file, content *content, err error) error

// distinct drops the inputs that are named twice, as by overlapping globs.
func distinct(inputs []string) []string {
	var kept []string
	seen := map[string]bool{}
	for _, input := range inputs {
		if path := filepath.Clean(locate(input)); !seen[path] {
			seen[path], kept = true, append(kept, locate(input))
		}
	}
	return kept
}

// locate finds the run's own recording that a folder stands for. Any other input is itself.
func locate(input string) string {
	if input == "-" || !isFolder(input) {
		return input
	}
	for _, name := range []string{recording.FileName, recording.FileName + ".gz"} {
		path := filepath.Join(input, name)
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) && !recording.IsCopy(path) {
			return path
		}
	}
	return input
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// walk visits the files that an input stands for.
func walk(ctx context.Context, input string, stdin io.Reader, visit visitor) error {
	u := unpacker{ctx: ctx, visit: visit}
	switch {
	case input == "-":
		return u.unpack(file{name: stdinName, named: true, saved: time.Now()}, stdin)
	case !isFolder(input):
		return u.open(file{name: input, named: true})
	}
	// The separator makes a link to a folder count as the folder.
	return filepath.WalkDir(input+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("cannot read the input: %w", err)
		case entry.IsDir() && slices.Contains([]string{".git", "__MACOSX", "lost+found"}, entry.Name()):
			return filepath.SkipDir
		}
		// Links to files are followed. Opening a pipe or a device could block.
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			return nil
		}
		return u.open(file{name: path})
	})
}

func (u *unpacker) open(f file) error {
	opened, err := os.Open(f.name)
	if err != nil {
		return u.visit(f, nil, fmt.Errorf("cannot read the input: %w", err))
	}
	defer opened.Close()
	f.saved = time.Now()
	if info, err := opened.Stat(); err == nil && info.Mode().IsRegular() {
		f.saved = info.ModTime()
	}
	return u.unpack(f, opened)
}
