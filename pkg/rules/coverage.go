package rules

import (
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/sight"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

var coverage = Rule{
	Name:     "coverage",
	Sentence: "the whole upgrade should have been observed",
	Level:    Blocking,
	Description: "One case for the whole run. " +
		"It is inconclusive if no upgrade was seen (--scope all needs none), or if the recording starts after one " +
		"opened, ends before it finished, has a gap that was never closed, or lacks some of its events, " +
		"an operator that the upgrade waited for, or any word of the workers. " +
		"It also answers for every blocking case that could not be judged and has no sign against its operator.",
	Remedy: "Start the monitor before the upgrade (--ready-file, or -- COMMAND) and let it stop by itself. " +
		"For a run with no upgrade, pass --scope all.",
	wholeRun: true,
	Check:    checkCoverage,
}

func checkCoverage(p *Pass) {
	t := p.timeline
	missed := t.NothingJudged()
	if len(missed) == 0 {
		missed = t.Missed()
	} else if t.Version != nil && t.Version.ReleaseAccepted.Status == recording.False {
		refusal := "ReleaseAccepted=False: " + text.Line(t.Version.ReleaseAccepted.Message, 500)
		missed = append(missed, sight.Because(result.CauseNoUpgrade, refusal))
	}
	for _, c := range missed {
		p.result.Causes = append(p.result.Causes, result.Cause{Code: c.Code, Message: c.Words})
	}
}
