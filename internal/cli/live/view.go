// Package live tells a person what a run is doing while it runs.
package live

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text/terminal"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// heartbeat is how often a run with no panel says how far it has got.
const heartbeat = time.Minute

// View writes a line for each piece of news. On a terminal it can keep a panel
// of the present state beneath them. It is safe for concurrent use.
type View struct {
	mu    sync.Mutex
	out   io.Writer
	paint terminal.Painter
	news  news
	// now is the local clock, and size that of the terminal.
	now  func() time.Time
	size func() (columns, rows int, ok bool)

	// wantPanel is set while a panel may be drawn, and drawn is its height on the screen.
	wantPanel bool
	drawn     int

	awaited string
	// beat is when the state was last told in a line.
	beat time.Time
}

// New returns a view that writes to out.
func New(out io.Writer) *View {
	return &View{out: out, paint: terminal.PainterFor(out), now: time.Now, size: func() (int, int, bool) { return terminal.Size(out) }}
}

// SetPanel says whether the terminal, if there is one, is the view's alone.
func (v *View) SetPanel(wanted bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.wantPanel = wanted; !wanted {
		v.write(nil, nil)
	}
}

// Say writes one line.
func (v *View) Say(message string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.write([]string{text.Line(message, 2000)}, nil)
}

// Await says what the run is waiting for before there is anything to judge.
func (v *View) Await(awaited string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.write(v.waiting(awaited, ""), nil)
}

// Show reports a judgement of the run so far, and what the run is waiting for.
func (v *View) Show(j *judge.Judgement, awaited string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	var lines, panel []string
	for _, item := range v.news.since(j) {
		lines = append(lines, v.paint.Outcome(item.tone, item.label)+" "+item.text)
	}
	status := statusOf(j)
	if columns, rows, ok := v.size(); ok && v.wantPanel {
		for _, row := range status.panel(awaited, rows-1) {
			if fitted := fit(row.text, columns); row.tone == "" {
				panel = append(panel, fitted)
			} else {
				panel = append(panel, v.paint.Outcome(row.tone, fitted))
			}
		}
	} else {
		lines = append(lines, v.waiting(awaited, status.line())...)
	}
	v.write(lines, panel)
}

// waiting says what is awaited when that changes, and with the status now and then.
func (v *View) waiting(awaited, status string) []string {
	changed, now := awaited != v.awaited, v.now()
	if v.awaited = awaited; v.beat.IsZero() {
		v.beat = now
	}
	switch {
	case awaited == "":
	case now.Sub(v.beat) >= heartbeat:
		v.beat = now
		return []string{text.Line(strings.TrimSuffix("still waiting for "+awaited+"; "+status, "; "), 2000)}
	case changed:
		return []string{text.Line("waiting for "+awaited, 2000)}
	}
	return nil
}

// write erases the panel, adds the lines and draws the new panel, in one piece
// so that nothing flickers.
func (v *View) write(lines, panel []string) {
	var b strings.Builder
	if v.drawn > 0 {
		fmt.Fprintf(&b, "\r\x1b[%dA\x1b[J", v.drawn)
	}
	for _, line := range lines {
		fmt.Fprintln(&b, text.Clock(v.now()), line)
	}
	for _, row := range panel {
		fmt.Fprintln(&b, row)
	}
	if v.drawn = len(panel); b.Len() > 0 {
		_, _ = io.WriteString(v.out, b.String()) // A closed terminal must not end a recording.
	}
}

// fit keeps a row from wrapping, which would throw the erasing out. Outside
// ASCII, a character may take two columns.
func fit(row string, columns int) string {
	width := 0
	for i, r := range row {
		if width++; r > '~' {
			width++
		}
		if width >= columns {
			return row[:i]
		}
	}
	return row
}

// row is a line of the panel, as printable text.
type row struct {
	text string
	tone result.Outcome
}
