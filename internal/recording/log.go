package recording

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// FileName is what a recording is called in an artifact folder.
const FileName = "recording.jsonl"

// Log is a recording that is being written. It is safe for concurrent use.
type Log struct {
	path string

	mu sync.Mutex
	// file is nil once it could not be opened again.
	file *lockedFile
	size int64
	rec  Recording
	buf  bytes.Buffer
	// outdated are the files to remove before the next write.
	outdated []string
	// preface goes before the next events.
	preface []Event
	// overCopy is set while the file still holds check's copy of another run.
	overCopy bool
	// err is the first failed write. Nothing is written after it.
	err    error
	failed chan struct{}
}

// OpenLog starts a recording at path, for one writer alone. An existing one is
// continued if resume is set, and is never overwritten, unless it is only a copy.
func OpenLog(path string, scope Scope, tool string, resume bool) (*Log, error) {
	file, err := openLocked(path)
	if err != nil {
		return nil, err
	}
	l := &Log{path: path, file: file, failed: make(chan struct{})}
	header := Header{Format: FormatName, FormatVersion: FormatVersion, Fidelity: Full, Scope: scope, Tool: tool}
	if err := l.begin(header, resume); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (l *Log) begin(header Header, resume bool) error {
	if l.file.opened.Size() == 0 {
		l.rec.Header = header
		return nil
	}
	if holdsCopy(l.file) {
		l.rec.Header, l.overCopy = header, true
		return nil
	}
	if !resume {
		return fmt.Errorf("%s exists and is never overwritten; "+
			"continue it with --resume, or choose another --artifact-dir", l.path)
	}
	rec, intact, err := read(l.file, l.path)
	if err != nil {
		return err
	}
	if header.Scope != "" && header.Scope != cmp.Or(rec.Header.Scope, ScopeUpgrade) {
		return fmt.Errorf("%s was not begun with --scope %s; resume it with the scope that it was begun with",
			l.path, header.Scope)
	}
	l.rec, l.size = *rec, intact
	return l.repairLastLine()
}

// repairLastLine drops a torn line, and ends a whole one that lost only its newline.
func (l *Log) repairLastLine() error {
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

// Outdates names files that describe the recording as it is, such as an earlier
// run's reports. They are removed just before it grows: a run that is killed
// leaves none to contradict it, and one that cannot start leaves them all.
func (l *Log) Outdates(paths ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.outdated = paths
}

// Preface gives events that go before the next ones, should there be any.
func (l *Log) Preface(events ...Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.preface = events
}

// Append writes the events in one piece, after the rest of the recording if
// that has gone from its path. A failure is kept for Err.
func (l *Log) Append(events ...Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err != nil || len(events) == 0 {
		return
	}
	if err := l.prepare(); err != nil {
		l.fail(err)
		return
	}
	events, l.preface = append(l.preface, events...), nil
	if err := l.write(events); err != nil {
		l.failToWrite(err)
		return
	}
	l.rec.Events = append(l.rec.Events, events...)
}

func (l *Log) prepare() error {
	if l.overCopy {
		if err := l.file.Truncate(0); err != nil {
			return fmt.Errorf("an earlier check's copy is in the way: %w; move it, or choose another --artifact-dir", err)
		}
		l.overCopy = false
	}
	if !l.inPlace() {
		if err := l.rewrite(); err != nil {
			return err
		}
	}
	for _, path := range l.outdated {
		if err := os.Remove(path); err != nil && !errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("an earlier report is in the way: %w; move it, or choose another --artifact-dir", err)
		}
	}
	l.outdated = nil
	return nil
}

func (l *Log) write(events []Event) error {
	var header *Header
	if l.size == 0 {
		header = &l.rec.Header
	}
	if err := encode(&l.buf, header, events); err != nil {
		return err
	}
	return l.flush()
}

// encode adds a line for the header, unless it is nil, and one for each event.
func encode(buf *bytes.Buffer, header *Header, events []Event) error {
	if header != nil {
		if err := writeLine(buf, header); err != nil {
			return err
		}
	}
	for i := range events {
		if err := writeLine(buf, &events[i]); err != nil {
			return err
		}
	}
	return nil
}

func writeLine[T Header | Event](buf *bytes.Buffer, line *T) error {
	encoded, err := json.Marshal(line, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	buf.WriteString(text.PrintableJSON(string(encoded)))
	return buf.WriteByte('\n')
}

func (l *Log) flush() error {
	n, err := l.file.WriteAt(l.buf.Bytes(), l.size)
	l.buf.Reset()
	if l.buf.Cap() > 1<<20 {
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
	l.mu.Lock()
	file := l.file
	l.mu.Unlock()
	if file == nil {
		return
	}
	err := file.Sync() // It is slow, so Append goes on meanwhile, and may change files.
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil && l.err == nil && file == l.file {
		l.failToWrite(err)
	}
}

func (l *Log) failToWrite(err error) {
	l.fail(fmt.Errorf("cannot write the recording: %w; what was written can still be judged with "+
		"`upgrade-monitor check %s`, or continued with --resume once there is room", err, l.path))
}

func (l *Log) fail(err error) {
	l.err = err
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
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file == nil {
		return nil
	}
	info, err := os.Stat(l.path)
	unused := err == nil && info.Size() == 0 && os.SameFile(info, l.file.opened)
	err = l.file.File.Close()
	if unused {
		err = errors.Join(err, os.Remove(l.path)) // Under the lock, so that it is not the next run's by then.
	}
	return errors.Join(err, l.file.lock.Close())
}
