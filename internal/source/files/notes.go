package files

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const (
	// maxListed is how many files a note names.
	maxListed = 8
	// quietStart is how long a phase may run before its log has an event.
	quietStart = 15 * time.Minute
)

// phaseStart is in the name of each phase's interval file.
var phaseStart = regexp.MustCompile(`e2e-events_(\d{8}-\d{6})\.json`)

// note adds a sentence for the report. An incomplete one rules out a pass.
func (a *account) note(incomplete bool, format string, args ...any) {
	if a.last.IsZero() {
		return // A recording with no events has no time to give it.
	}
	a.Events = append(a.Events, recording.Event{
		Time: a.last, Type: recording.NoteEvent, Note: fmt.Sprintf(format, args...), Incomplete: incomplete,
	})
}

// noteFiles says which files were used, unless those are just the ones named, and which
// were passed over. The reports and the like that lie beside a recording need no word.
func (r *run) noteFiles(a *account) {
	var passed []string
	for _, s := range r.sources {
		if (s.judgeable() || s.stream != nil && !s.stream.Empty()) && !slices.Contains(a.used, s.name) &&
			(s.recording == nil || a.richness != recorded) {
			passed = append(passed, s.name)
		}
	}
	unnamed := slices.ContainsFunc(r.sources, func(s *input) bool { return !s.named })
	if a.richness != recorded && (len(a.used) < r.files || unnamed) {
		a.note(false, "Files used: %s, of %s.", r.list(a.used), text.Count(r.files, "file"))
	}
	if len(passed) > 0 {
		a.note(false, "Passed over for another account of the run: %s.", r.list(passed))
	}
	if len(r.broken) > 0 && a.richness != recorded {
		a.note(false, "Passed over as broken: %s.", r.list(r.broken))
	}
	if len(r.emptied) > 0 {
		a.note(slices.ContainsFunc(r.emptied, a.missesPhase), "Passed over as emptied by CI's leak scanner: %s.",
			r.list(r.emptied))
	}
}

// missesPhase reports whether a file is named for a phase of the job that began outside the account.
func (a *account) missesPhase(name string) bool {
	match := phaseStart.FindStringSubmatch(name)
	if match == nil || a.richness == recorded {
		return false
	}
	began, err := time.Parse("20060102-150405", match[1])
	return err == nil && (began.After(a.last) || a.first.Sub(began) > quietStart)
}

// list names files from a sole folder or archive without it.
func (r *run) list(names []string) string {
	var shown []string
	for _, name := range names {
		if len(r.inputs) == 1 {
			name = strings.TrimPrefix(filepath.Clean(name), filepath.Clean(r.inputs[0])+string(filepath.Separator))
		}
		shown = append(shown, text.Printable(name))
	}
	return text.List(shown, maxListed)
}
