package session

import (
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// pace spaces judgements out, so that however large the recording, judging it takes
// a tenth of a core at most while news keeps coming, and next to none without.
type pace struct {
	// events, at and cost describe the last judgement.
	events int
	at     time.Time
	cost   time.Duration
}

// due reports whether to judge again at now. expected is set if something that is
// no event has come about, such as the end of a window.
func (p *pace) due(now time.Time, events []recording.Event, expected bool) bool {
	const promptly = 3 * time.Second
	waited, fresh := now.Sub(p.at), events[p.events:]
	forNews := max(min(100*p.cost, promptly), 10*p.cost)
	switch {
	case expected || slices.ContainsFunc(fresh, isNews):
		return waited > forNews
	case slices.ContainsFunc(fresh, func(e recording.Event) bool { return e.Node != nil }):
		return waited > max(time.Second/2, 3*forNews)
	}
	return waited > max(time.Second/2, 300*p.cost)
}

// isNews is false for what is frequent, and seldom changes a verdict at once.
func isNews(e recording.Event) bool { return e.Node == nil && e.Type != recording.Heartbeat }
