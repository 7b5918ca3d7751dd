package files

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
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

// eachFile calls do for a file, or for each file in a folder.
func eachFile(input string, do func(file) error) error {
	if info, err := os.Stat(input); err != nil || !info.IsDir() {
		return do(file{name: input, named: true})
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
		return do(file{name: path})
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

// Reads reports whether the file at path is one of the inputs, under whatever name, or is
// in one of their folders and of a format that counts.
func Reads(inputs []string, path string) bool {
	target, err := os.Stat(path)
	if err != nil || !target.Mode().IsRegular() {
		return false
	}
	found := false
	for _, input := range inputs {
		if info, err := os.Stdin.Stat(); input == "-" && err == nil && os.SameFile(info, target) {
			return true
		}
		_ = eachFile(input, func(f file) error { // A folder that cannot be read has been reported.
			if info, err := os.Stat(f.name); err == nil && os.SameFile(info, target) {
				var r run
				u := unpacker{ctx: context.Background(), visit: r.add}
				found = found || f.named || u.open(f) != nil || len(r.sources) > 0
			}
			return nil
		})
	}
	return found
}
