package page

import (
	"cmp"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// header says what was judged, and with what verdict.
type header struct {
	Verdict result.Outcome
	// Headline and Counts go into the title and the description, which Prow
	// copies into its own page unescaped. They must hold no outside text.
	Headline, Counts string
	// Limits ends the headline with what the verdict does not cover.
	Limits string
	// HeldUp names the first obstacles of an upgrade that did not finish.
	HeldUp string
	Facts  []string
	// Job has a URL only if the run has a web address.
	Job      link
	Identity []string
}

func (b *builder) header() header {
	h := header{Verdict: b.Verdict, Headline: describe.Outcome(b.Result), Counts: describe.Counts(b.Result)}
	h.Limits, h.Facts = describe.Limits(b.Result), b.facts
	h.Job, h.Identity = b.identity()
	if heldUp := describe.HeldUp(b.Result); heldUp != "" {
		h.HeldUp = strings.ToUpper(heldUp[:1]) + heldUp[1:]
		for i := range h.Facts {
			h.Facts[i] = strings.TrimSuffix(h.Facts[i], ", "+heldUp)
		}
	}
	return h
}

// facts keeps the newest upgrades, and the cluster's line, which comes last.
func facts(r *result.Result) []string {
	const most = 10
	if r.To.IsZero() {
		return []string{"Nothing was observed"}
	}
	facts := describe.Run(r)
	if older := len(facts) - most; older > 0 {
		return append([]string{text.Count(older, "earlier upgrade") + " in result.json"}, facts[older:]...)
	}
	return facts
}

// identity gives the job as a link if it has a web address, and else as words.
func (b *builder) identity() (job link, lines []string) {
	run := b.Run
	if address := describe.Link(run.URL); address != "" {
		job = link{Text: text.Line(cmp.Or(run.Name, address), maxSentence), URL: address}
		run.Name, run.URL = "", ""
	}
	return job, describe.Identity(run)
}

// criticalPath has a note for each of the newest hops, with a title if there are several.
func (b *builder) criticalPath() []note {
	const most = 3
	var notes []note
	for hop := max(len(b.Upgrades)-most, 0); hop < len(b.Upgrades); hop++ {
		n := note{Lines: describe.CriticalPath(b.Result, hop)}
		if len(b.Upgrades) > 1 {
			n.Title = describe.Hop(b.Result, hop)
		}
		notes = append(notes, n)
	}
	return notes
}
