package recording

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/go-json-experiment/json"
)

// ErrNotCopy means that a recording may be the only account of its run, so it is never replaced.
var ErrNotCopy = errors.New("it was not written by check, so it may be a run's only recording")

// WriteCopy writes the recording, marked as made from files that are elsewhere.
func (r *Recording) WriteCopy(w io.Writer) error {
	header := r.Header
	header.Copy, header.Job = true, header.Job.Clean()
	var lines bytes.Buffer
	if err := encode(&lines, &header, nil); err != nil {
		return err
	}
	for i := range r.Events {
		if _, err := lines.WriteTo(w); err != nil {
			return err
		}
		if err := writeLine(&lines, &r.Events[i]); err != nil {
			return err
		}
	}
	_, err := lines.WriteTo(w)
	return err
}

// Reserve keeps any run from writing at path until release is called, so that a copy can
// take its place. It fails if a run is writing there, or if what is there is not a copy.
func Reserve(path string) (release func(), err error) {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, ErrNotCopy
	}
	file, err := openLocked(path)
	if errors.Is(err, errInUse) {
		return nil, errors.New("a run is writing it")
	}
	if err != nil {
		return nil, err
	}
	if file.opened.Size() > 0 && !holdsCopy(file) {
		return nil, errors.Join(ErrNotCopy, file.Close())
	}
	_ = file.File.Close() // Nothing was written, and Windows cannot replace an open file.
	return func() {
		if info, err := os.Stat(path); err == nil && info.Size() == 0 {
			_ = os.Remove(path) // The copy failed, which its writer reports.
		}
		_ = file.lock.Close()
	}, nil
}

// IsCopy reports whether the file at path is a recording that WriteCopy wrote.
func IsCopy(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false // Opening a pipe could block.
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return holdsCopy(file)
}

func holdsCopy(f io.ReaderAt) bool {
	line, _ := bufio.NewReader(io.NewSectionReader(f, 0, MaxLine)).ReadBytes('\n')
	var header Header
	return json.Unmarshal(line, &header) == nil && header.Format == FormatName && header.Copy
}
