package tidy

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// Lines scans text whose lines may be as long as a recording's.
type Lines struct {
	*bufio.Scanner
	// Number is that of the current line.
	Number int
	// Torn is set at a last line that no newline ends.
	Torn bool
}

// NewLines returns a scanner of text.
func NewLines(text io.Reader) *Lines {
	l := &Lines{Scanner: bufio.NewScanner(text)}
	l.Buffer(nil, recording.MaxLine)
	l.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, line, err := bufio.ScanLines(data, atEOF)
		if advance > 0 {
			l.Number, l.Torn = l.Number+1, data[advance-1] != '\n'
		}
		return advance, line, err
	})
	return l
}

// End says how a file ended: with a note if it is cut off, or with an error if it could not be read.
func (l *Lines) End(name string) (note string, err error) {
	switch err := l.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return "", fmt.Errorf("%s:%d: the line is over the limit of %d MB; save the file with one event a line",
			name, l.Number+1, recording.MaxLine>>20)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Sprintf("%s is cut off at line %d; what came before was judged.", name, l.Number), nil
	case err != nil:
		return "", fmt.Errorf("%s:%d: %w", name, max(l.Number, 1), err)
	}
	return "", nil
}
