package rehearsal

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const (
	lastLines = 20
	// maxLine is where a line is broken in the file, and shownLine where it is cut on the terminal.
	maxLine, shownLine = 1 << 20, 300
)

// operatorLog keeps COMMAND's output, without credentials. One process writes to it at a time.
type operatorLog struct {
	file *os.File
	// err is the first failed write.
	err  error
	last []string
	// used is set once COMMAND has been started.
	used bool
}

func createLog(path string) (*operatorLog, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, fmt.Errorf("cannot write COMMAND's log: %w", err)
	}
	return &operatorLog{file: file}, nil
}

// copy reads one run's output to its end, even if that cannot be written, so that COMMAND never blocks.
func (l *operatorLog) copy(release string, output io.Reader) {
	l.write("--- RELEASE_VERSION=" + release)
	l.last, l.used = nil, true
	for lines := bufio.NewReaderSize(output, maxLine); ; {
		raw, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		line := text.Redact(string(raw))
		l.write(line)
		l.last = append(l.last[max(0, len(l.last)-lastLines+1):], text.Line(line, shownLine))
	}
}

func (l *operatorLog) write(line string) {
	if l.err == nil {
		_, l.err = fmt.Fprintln(l.file, line)
	}
}

func (l *operatorLog) close() error {
	if err := cmp.Or(l.err, l.file.Close()); err != nil {
		return fmt.Errorf("cannot write COMMAND's log: %w", err)
	}
	return nil
}

// ending shows the last lines of the last run, once that has been stopped.
func (l *operatorLog) ending() string {
	if len(l.last) == 0 {
		return "COMMAND printed nothing.\n"
	}
	return "COMMAND's last lines:\n  | " + strings.Join(l.last, "\n  | ") + "\n"
}
