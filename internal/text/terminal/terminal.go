// Package terminal knows what an output stream can show.
package terminal

import (
	"io"
	"os"
	"runtime"

	"golang.org/x/term"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// Size returns the size of the terminal behind w. ok is false if there is none
// that understands escape sequences.
func Size(w io.Writer) (columns, rows int, ok bool) {
	file, isFile := w.(*os.File)
	// Windows' old console prints escapes as they are; Windows Terminal sets WT_SESSION.
	if !isFile || os.Getenv("TERM") == "dumb" || (runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == "") {
		return 0, 0, false
	}
	columns, rows, err := term.GetSize(int(file.Fd()))
	if err == nil && columns == 0 {
		columns, rows = 80, 24
	}
	return columns, rows, err == nil
}

// Painter colours text, or leaves it as it is.
type Painter bool

// PainterFor paints only for a terminal, and honours NO_COLOR.
func PainterFor(w io.Writer) Painter {
	_, _, ok := Size(w)
	return Painter(ok && os.Getenv("NO_COLOR") == "")
}

func (p Painter) paint(code, s string) string {
	if !p {
		return s
	}
	return "\x1b[" + code + "m" + s + "\x1b[0m"
}

// Bold makes s stand out.
func (p Painter) Bold(s string) string { return p.paint("1", s) }

// Outcome gives s the colour of an outcome.
func (p Painter) Outcome(outcome result.Outcome, s string) string {
	switch outcome {
	case result.Pass:
		return p.paint("1;32", s)
	case result.Fail:
		return p.paint("1;31", s)
	case result.Inconclusive:
		return p.paint("1;33", s)
	case result.Excused:
		return p.paint("1;36", s)
	default:
		return p.Bold(s)
	}
}
