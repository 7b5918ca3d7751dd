package recording

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// ErrReplaced means that another file has taken the recording's name, so the
// folder is no longer this run's to write reports in.
var ErrReplaced = errors.New("another file has taken the recording's place")

// inPlace reports whether the path still leads to all that was written. Writes
// to a deleted file succeed, so nothing else would tell.
func (l *Log) inPlace() bool {
	info, err := os.Stat(l.path)
	if err != nil {
		return !errors.Is(err, os.ErrNotExist)
	}
	return os.SameFile(info, l.file.opened) && info.Size() == l.size
}

// rewrite puts the whole recording at its path again. It completes what holds
// only a beginning of it: no file, a truncated one, or an earlier copy. Any other
// file is someone else's, and is left alone.
func (l *Log) rewrite() error {
	var whole bytes.Buffer
	if l.size > 0 {
		if err := encode(&whole, &l.rec.Header, l.rec.Events); err != nil {
			return err
		}
	}
	err := l.reopen()
	if err == nil {
		err = l.complete(whole.Bytes())
	}
	if errors.Is(err, errInUse) || errors.Is(err, ErrReplaced) {
		return l.saveBeside(whole.Bytes())
	}
	if err != nil {
		return fmt.Errorf("%s was removed or cut short during the run, and cannot be written again: %w", l.path, err)
	}
	return nil
}

func (l *Log) reopen() error {
	_ = l.file.Close() // What it held is about to be written again.
	l.file = nil
	err := os.MkdirAll(filepath.Dir(l.path), 0o755) // Artifacts are for CI to publish.
	if err == nil {
		l.file, err = openLocked(l.path)
	}
	return err
}

func (l *Log) complete(whole []byte) error {
	found, err := io.ReadAll(io.LimitReader(l.file, int64(len(whole))+1))
	if err != nil {
		return err
	}
	missing, isBeginning := bytes.CutPrefix(whole, found)
	if !isBeginning {
		return ErrReplaced
	}
	l.size = int64(len(found))
	l.buf.Write(missing)
	return l.flush()
}

// saveBeside keeps the recording under another name, and returns the error that says where.
func (l *Log) saveBeside(whole []byte) error {
	file, err := os.CreateTemp(filepath.Dir(l.path), "recording-*.jsonl")
	if err == nil {
		_, err = file.Write(whole)
		err = errors.Join(err, file.Chmod(0o644), file.Close())
	}
	if err != nil {
		return fmt.Errorf("%w at %s, and this run's cannot be saved beside it: %w", ErrReplaced, l.path, err)
	}
	return fmt.Errorf("%w at %s; judge this run with `upgrade-monitor check %s`, "+
		"or move that file to a folder of its own as %s and --resume it", ErrReplaced, l.path, file.Name(), FileName)
}
