package recording

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"
)

// FileName is what a recording is called in an artifact folder.
const FileName = "recording.jsonl"

// Log is a recording that is being written. It is safe for concurrent use.
type Log struct {
	path string
	lock *flock.Flock

	mu   sync.Mutex
	file *os.File
	size int64
	rec  Recording
	buf  bytes.Buffer
	// err is the first failed write. Nothing is written after it.
	err    error
	failed chan struct{}
}

// OpenLog starts a recording at path, for one writer alone. An existing one is
// continued if resume is set, and is never overwritten.
func OpenLog(path string, scope Scope, tool string, resume bool) (*Log, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o644) // An artifact, for CI to publish.
	if err != nil {
		return nil, fmt.Errorf("cannot write the recording: %w; choose another --artifact-dir", err)
	}
	lockPath := path
	if runtime.GOOS == "windows" {
		lockPath += ".lock" // There, a lock on the file would keep its own writer out.
	}
	l := &Log{path: path, file: file, lock: flock.New(lockPath), failed: make(chan struct{})}
	if err := l.begin(Header{FormatName, FormatVersion, Full, scope, tool}, resume); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (l *Log) begin(header Header, resume bool) error {
	switch locked, err := l.lock.TryLock(); {
	case err != nil:
		return fmt.Errorf("cannot lock %s: %w; choose an --artifact-dir on a file system with locks", l.path, err)
	case !locked:
		return fmt.Errorf("another upgrade-monitor is writing %s; stop it, or choose another --artifact-dir", l.path)
	}
	info, err := l.file.Stat()
	switch {
	case err != nil:
		return err
	case info.Size() == 0:
		l.rec.Header = header
		return nil
	case !resume:
		return fmt.Errorf("%s exists and is never overwritten; continue it with --resume, or choose another --artifact-dir", l.path)
	}
	rec, intact, err := read(l.file, l.path)
	if err != nil {
		return err
	}
	if header.Scope != "" && header.Scope != rec.Header.Scope && (rec.Header.Scope != "" || header.Scope != ScopeUpgrade) {
		return fmt.Errorf("%s was not begun with --scope %s; resume it with the scope that it was begun with", l.path, header.Scope)
	}
	l.rec, l.size = *rec, intact
	return l.mendLastLine()
}

// mendLastLine drops a torn line, and ends a whole one that lost only its newline.
func (l *Log) mendLastLine() error {
	if err := l.file.Truncate(l.size); err != nil {
		return err
	}
	last := make([]byte, 1)
	if _, err := l.file.ReadAt(last, l.size-1); err != nil || last[0] == '\n' {
		return err
	}
	l.buf.WriteByte('\n')
	return l.flush()
}

// Append writes the events in one piece. A failure is kept for Err.
func (l *Log) Append(events ...Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err != nil || len(events) == 0 {
		return
	}
	if err := l.write(events); err != nil {
		l.fail(err)
		return
	}
	l.rec.Events = append(l.rec.Events, events...)
}

func (l *Log) write(events []Event) error {
	if l.size == 0 {
		if err := writeLine(&l.buf, &l.rec.Header); err != nil {
			return err
		}
	}
	for i := range events {
		if err := writeLine(&l.buf, &events[i]); err != nil {
			return err
		}
	}
	return l.flush()
}

func writeLine[T Header | Event](buf *bytes.Buffer, line *T) error {
	if err := json.MarshalWrite(buf, line, jsontext.AllowInvalidUTF8(true)); err != nil {
		return err
	}
	return buf.WriteByte('\n')
}

func (l *Log) flush() error {
	n, err := l.file.WriteAt(l.buf.Bytes(), l.size)
	if l.buf.Reset(); l.buf.Cap() > 1<<20 {
		l.buf = bytes.Buffer{}
	}
	if err != nil {
		// Half a batch could look like a whole one. Should this fail too, readers still tolerate a torn line.
		_ = l.file.Truncate(l.size)
		return err
	}
	l.size += int64(n)
	return nil
}

// Sync puts what was appended on disk. A failure is kept for Err.
func (l *Log) Sync() {
	err := l.file.Sync()
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil && l.err == nil {
		l.fail(err)
	}
}

func (l *Log) fail(err error) {
	l.err = fmt.Errorf("cannot write the recording: %w; what was written can still be judged with "+
		"`upgrade-monitor check %s`, or continued with --resume once there is room", err, l.path)
	close(l.failed)
}

// Failed is closed when a write fails.
func (l *Log) Failed() <-chan struct{} { return l.failed }

// Err returns the first failure to write.
func (l *Log) Err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}

// Recording returns what has been written so far. The caller may append to it,
// but must not change it.
func (l *Log) Recording() *Recording {
	l.mu.Lock()
	defer l.mu.Unlock()
	return &Recording{l.rec.Header, slices.Clip(l.rec.Events)}
}

// Close releases the file. One that stayed empty is removed, so that a run that
// could not start leaves nothing in the way of the next.
func (l *Log) Close() error {
	info, err := l.file.Stat()
	unused := err == nil && info.Size() == 0 && l.lock.Locked()
	err = l.file.Close()
	if unused {
		err = errors.Join(err, os.Remove(l.path))
	}
	return errors.Join(err, l.lock.Close())
}
