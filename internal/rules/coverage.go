package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/internal/timeline"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var coverage = Rule{
	Name:     "coverage",
	Sentence: "the whole upgrade should have been observed",
	Default:  Blocking,
	Describe: func(*Policy) string {
		return "One case for the whole run. It is inconclusive if no upgrade was seen (--scope all needs none), or if the " +
			"recording starts after one opened, ends before it finished, has a gap that was never closed, or lacks some of its events."
	},
	Remedy: "Start the monitor before the upgrade (--ready-file, or -- COMMAND) and let it stop by itself. " +
		"For a run with no upgrade, pass --scope all.",
	WholeRun: true,
	check:    checkCoverage,
}

func checkCoverage(s subject, _ *timeline.Operator) result.Case {
	if why := s.nothingJudged(); why != "" {
		if cv := s.Version; cv != nil && cv.ReleaseAccepted.Status == recording.False {
			why += "; ReleaseAccepted=False: " + text.Line(cv.ReleaseAccepted.Message, 500)
		}
		return result.Case{Unseen: why}
	}
	if s.Fidelity == recording.Snapshot {
		return result.Case{Unseen: "a snapshot shows one moment"}
	}
	var missed []string
	for _, note := range s.Missing {
		missed = append(missed, strings.TrimSuffix(note, "."))
	}
	if len(s.Operators) == 0 {
		missed = append(missed, "no ClusterOperator was seen")
	}
	if s.Duration() == 0 {
		missed = append(missed, "no time passes in the input")
	}
	for _, u := range s.Upgrades {
		if u.Late {
			missed = append(missed, fmt.Sprintf("the input starts after the upgrade to %s began at %s", u.ToVersion, text.Clock(u.Opened)))
		}
		switch {
		case u.Superseded || !u.Finished.IsZero():
		case u.Completed.IsZero():
			missed = append(missed, fmt.Sprintf("the input ends before the upgrade to %s completed", u.ToVersion))
		default:
			missed = append(missed, fmt.Sprintf("the input ends before every pool was updated to %s", u.ToVersion))
		}
	}
	for _, gap := range s.Gaps {
		if gap.Blind() && gap.Kind != recording.KindPod && gap.Kind != recording.KindInfrastructure && slices.ContainsFunc(s.Judged, gap.Overlaps) {
			missed = append(missed, fmt.Sprintf("%ss were not seen from %s to %s", gap.Kind, text.Clock(gap.From), text.Clock(gap.To)))
		}
	}
	return result.Case{Unseen: strings.Join(missed, "; ")}
}
