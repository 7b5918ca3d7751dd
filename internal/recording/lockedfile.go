package recording

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"github.com/gofrs/flock"
)

var errInUse = errors.New("another upgrade-monitor is writing")

// lockedFile is a recording's file, open for one writer alone.
type lockedFile struct {
	*os.File
	lock *flock.Flock
	// opened tells this file from another that takes its name.
	opened os.FileInfo
}

// openLocked creates the file if there is none.
func openLocked(path string) (*lockedFile, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644) // An artifact, for CI to publish.
	if err != nil {
		return nil, fmt.Errorf("cannot write the recording: %w; choose another --artifact-dir", err)
	}
	lockPath := path
	if runtime.GOOS == "windows" {
		lockPath += ".lock" // There, a lock on the file would keep its own writer out.
	}
	f := &lockedFile{File: file, lock: flock.New(lockPath)}
	if err := f.claim(); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *lockedFile) claim() error {
	locked, err := f.lock.TryLock()
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w; choose an --artifact-dir on a file system with locks", f.Name(), err)
	}
	if !locked {
		return fmt.Errorf("%w %s; stop it, or choose another --artifact-dir", errInUse, f.Name())
	}
	f.opened, err = f.Stat()
	return err
}

// Close releases the file and its lock.
func (f *lockedFile) Close() error { return errors.Join(f.File.Close(), f.lock.Close()) }
