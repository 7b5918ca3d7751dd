// Package live tells a person what a run is doing while it runs.
package live

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/events"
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
	// now is the local clock, and size that of the terminal.
	now  func() time.Time
	size func() (columns, rows int, ok bool)

	// wantPanel is set while a panel may be drawn, and panel is the one on the screen.
	wantPanel bool
	panel     []row

	awaited string
	// beat is when the state was last told in a line.
	beat time.Time
}

// New returns a view that writes to out.
func New(out io.Writer) *View {
	return &View{
		out:   out,
		paint: terminal.PainterFor(out),
		now:   time.Now,
		size:  func() (int, int, bool) { return terminal.Size(out) },
	}
}

// SetPanel says whether the terminal, if there is one, is the view's alone.
func (v *View) SetPanel(wanted bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.wantPanel = wanted
	if !wanted {
		v.write(nil, nil)
	}
}

// Say writes one line.
func (v *View) Say(message string) { v.Tell(plain(message)) }

func plain(message string) []events.Line {
	return []events.Line{{Event: result.Event{Message: text.Line(message, 2000)}}}
}

// Await says what the run is waiting for before there is anything to judge.
func (v *View) Await(awaited string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.write(v.waiting(awaited, ""), nil)
}

// Tell writes pieces of news.
func (v *View) Tell(lines []events.Line) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.write(lines, v.panel)
}

// Show reports a judgement of the run so far, its news, and what the run is waiting for.
func (v *View) Show(j *judge.Judgement, lines []events.Line, awaited string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	state := stateOf(j)
	columns, rows, ok := v.size()
	if !ok || !v.wantPanel {
		v.write(append(lines, v.waiting(awaited, state.line())...), nil)
		return
	}
	// The panel leaves room for the cursor, and for the latest news. A row that
	// wrapped would throw the erasing out.
	v.write(lines, state.panel(awaited, columns-1, rows-1-rows/6))
}

// waiting says what is awaited when that changes, and with the state now and then.
func (v *View) waiting(awaited, state string) []events.Line {
	changed, now := awaited != v.awaited, v.now()
	v.awaited = awaited
	if v.beat.IsZero() {
		v.beat = now
	}
	if awaited == "" {
		return nil
	}
	switch {
	case now.Sub(v.beat) >= heartbeat:
		v.beat = now
		return plain(strings.TrimSuffix("still waiting for "+awaited+"; "+state, "; "))
	case changed:
		return plain("waiting for " + awaited)
	}
	return nil
}

// write erases the panel, adds the lines and draws the new panel, in one piece
// so that nothing flickers.
func (v *View) write(lines []events.Line, panel []row) {
	var b strings.Builder
	if len(v.panel) > 0 {
		fmt.Fprintf(&b, "\r\x1b[%dA\x1b[J", len(v.panel))
	}
	for _, line := range lines {
		fmt.Fprintln(&b, v.format(line))
	}
	for _, row := range panel {
		if row.tone != "" {
			row.text = v.paint.Outcome(row.tone, row.text)
		}
		fmt.Fprintln(&b, row.text)
	}
	v.panel = panel
	if b.Len() > 0 {
		_, _ = io.WriteString(v.out, b.String()) // A closed terminal must not end a recording.
	}
}

// format stamps a line with the time. On a terminal it breaks it between words.
func (v *View) format(it events.Line) string {
	clock := text.Clock(v.now())
	line := strings.TrimSpace(it.Label + " " + it.Message)
	parts := []string{clock + " " + line}
	if columns, _, ok := v.size(); ok {
		parts = terminal.Wrap(parts[0], columns-1, len(clock)+3)
	}
	if it.Label != "" {
		parts[0] = strings.Replace(parts[0], it.Label, v.paint.Outcome(it.Tone, it.Label), 1)
	}
	return strings.Join(parts, "\n")
}
