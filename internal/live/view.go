// Package live tells a person what a run is doing while it runs.
package live

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/terminal"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// heartbeat is how often a run with no news says that it is still there.
const heartbeat = time.Minute

// View writes a line for each piece of news. It is safe for concurrent use.
type View struct {
	mu    sync.Mutex
	out   io.Writer
	paint terminal.Painter
	news  news

	awaited string
	said    time.Time
}

// New returns a view that writes to out.
func New(out io.Writer) *View {
	return &View{out: out, paint: terminal.PainterFor(out)}
}

// Say writes one line.
func (v *View) Say(message string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.line(text.Line(message, 2000))
}

// Await says what the run is waiting for, when that changes and now and then.
func (v *View) Await(awaited string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.await(awaited)
}

// Show reports what is new in a judgement of the run so far.
func (v *View) Show(j *judge.Judgement, awaited string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, item := range v.news.since(j) {
		v.line(v.paint.Outcome(item.tone, item.label) + " " + item.text)
	}
	v.await(awaited)
}

func (v *View) await(awaited string) {
	switch {
	case awaited == "":
	case awaited != v.awaited:
		v.line("waiting for " + text.Line(awaited, 2000))
	case time.Since(v.said) >= heartbeat:
		v.line("still waiting for " + text.Line(awaited, 2000))
	}
	v.awaited = awaited
}

func (v *View) line(s string) {
	v.said = time.Now()
	_, _ = fmt.Fprintf(v.out, "%s %s\n", text.Clock(v.said), s) // A closed terminal must not end a recording.
}
