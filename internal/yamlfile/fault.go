package yamlfile

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// Position is a place in a file. Line is 0 for the file as a whole.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	name := text.Line(p.File, 1024)
	if p.Line == 0 {
		return name
	}
	return fmt.Sprintf("%s:%d", name, p.Line)
}

// Fault is one mistake. Its message gives the bad value and the fix.
type Fault struct {
	Position Position
	Message  string
}

func (f Fault) String() string { return f.Position.String() + ": " + text.Printable(f.Message) }

// Unreadable is the fault of a file or folder that could not be read.
func Unreadable(name string, err error) Fault {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // The position already gives the path.
	}
	return Fault{Position{File: name}, "cannot be read: " + err.Error()}
}

// Faults is an error that lists mistakes, one a line.
type Faults []Fault //nolint:errname // Most callers use it as the plain list that it is.

func (f Faults) Error() string {
	lines := make([]string, len(f))
	for i, fault := range f {
		lines[i] = fault.String()
	}
	return strings.Join(lines, "\n")
}

// Quote makes a value from a file safe to show in a message. Unlike %q it
// leaves backslashes as they were typed.
func Quote(s string) string { return `"` + excerpt(s) + `"` }

func excerpt(s string) string { return text.Line(text.Clean(s, 4096), 120) }
