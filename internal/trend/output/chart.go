package output

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/upgrade-conformance/upgrade-monitor/internal/report/describe"
	"github.com/upgrade-conformance/upgrade-monitor/internal/trend"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// notesBudget bounds the words that the cells carry, in bytes. Beyond it a cell has only its outcome.
const notesBudget = 2 << 20

// chart is the data that the script draws. Every strip has a place for each run, the newest first.
type chart struct {
	// Start tells this page's part of Spyglass's address from another's.
	Start int64      `json:"start"`
	Runs  []chartRun `json:"runs"`
	// Current counts the runs that come before the baseline's.
	Current   int     `json:"current"`
	Cases     []strip `json:"cases"`
	Durations []strip `json:"durations"`
	// Header names the Figures of a duration, and Quiet counts the cases that never failed.
	Header []string `json:"-"`
	Quiet  int      `json:"-"`

	moreCases, moreDurations int
}

type chartRun struct {
	// ID is its address.
	ID      string         `json:"id"`
	Name    string         `json:"name"`
	When    string         `json:"when"`
	Verdict result.Outcome `json:"verdict"`
	Cluster string         `json:"cluster,omitempty"`
	Cause   string         `json:"cause,omitempty"`
	URL     string         `json:"url,omitempty"`
	Page    string         `json:"page,omitempty"`
}

// strip is a row of a chart.
type strip struct {
	// ID is its address.
	ID        string   `json:"id"`
	Name      string   `json:"name"`
	Figures   []string `json:"-"`
	Regressed bool     `json:"-"`
	// Outcomes has the first letter of each run's, or a space.
	Outcomes string `json:"outcomes"`
	// Notes are by the run's place.
	Notes map[int]note `json:"notes,omitempty"`
	// A duration has Seconds, of which 0 is none, each run's own limit, and the baseline's median.
	Seconds []int `json:"seconds,omitempty"`
	Limits  []int `json:"limits,omitempty"`
	Median  int   `json:"median,omitempty"`
}

type note struct {
	Text string `json:"text"`
	// Address is the finding's on the run's own page.
	Address string `json:"address"`
}

func newChart(r *trend.Report, runs []*trend.Run, dir string) chart {
	c := chart{Start: r.From.Unix(), Current: min(r.Runs, runsDrawn), Header: durationsHeader[1:]}
	for i, run := range runs {
		facts := []string{run.Release, run.Platform, run.Topology, run.Architecture, run.ClusterID}
		one := chartRun{
			ID: describe.AddressPart(cmp.Or(run.ID, strconv.Itoa(i))), Name: cmp.Or(run.Name, run.Input),
			When: run.From.Format("2006-01-02 15:04Z"), Verdict: run.Verdict,
			Cluster: strings.Join(strings.Fields(strings.Join(facts, " ")), ", "),
			URL:     describe.Link(run.URL), Page: pageLink(dir, run.Page),
		}
		if run.Kept.Cause != nil {
			one.Cause = run.Kept.Cause.String()
		}
		if run.Kept.Obstacle != nil && run.Kept.Outcome == result.Fail {
			one.Cause += "; never finished: " + run.Kept.Obstacle.String()
		}
		c.Runs = append(c.Runs, one)
	}
	c.addCases(r, runs)
	all := timings(r)
	c.moreDurations = len(all) - rowsDrawn
	for _, t := range all[:min(len(all), rowsDrawn)] {
		c.Durations = append(c.Durations, durationStrip(t, runs))
	}
	return c
}

// addCases adds a strip of the verdicts, and one for each case that failed or was excused, regressions first.
func (c *chart) addCases(r *trend.Report, runs []*trend.Run) {
	var regressed, others []*trend.CaseTally
	for i := range r.Cases {
		if tally := &r.Cases[i]; hasRegressed(r, tally.Key, trend.FailsMore) {
			regressed = append(regressed, tally)
		} else if tally.Violated() > 0 {
			others = append(others, tally)
		}
	}
	cases := slices.Concat(regressed, others)
	c.Quiet, c.moreCases = len(r.Cases)-len(cases), len(cases)-rowsDrawn
	cases = cases[:min(len(cases), rowsDrawn)]

	outcomes := map[trend.Key][]byte{}
	for _, tally := range cases {
		outcomes[tally.Key] = slices.Repeat([]byte{' '}, len(runs))
	}
	var ofRuns []byte
	for i, run := range runs {
		ofRuns = append(ofRuns, cmp.Or(run.Verdict, result.Inconclusive)[0])
		for _, cell := range run.Kept.Cells {
			if one := cell.Case(); outcomes[one.Key] != nil && one.Outcome != result.Skip {
				outcomes[one.Key][i] = shownAs(one)[0]
			}
		}
	}
	c.Cases = []strip{{
		ID: "runs", Name: "Verdict", Figures: []string{fmt.Sprintf("%d of %d", r.Verdicts.Fail, r.Runs)},
		Regressed: hasRegressed(r, verdicts, trend.MoreRunsFail), Outcomes: string(ofRuns),
	}}
	spent := 0
	for i, tally := range cases {
		s := strip{
			ID:   describe.AddressPart(tally.Operator) + "/" + describe.AddressPart(tally.Rule),
			Name: caseName(tally.Key, tally.Blocking), Regressed: i < len(regressed), Notes: map[int]note{},
			Figures: []string{fmt.Sprintf("%d of %d", tally.Violated(), tally.Judged)}, Outcomes: string(outcomes[tally.Key]),
		}
		for k, run := range runs {
			if f, found := run.Kept.Findings[tally.Key]; found && spent < notesBudget {
				s.Notes[k] = note{f.String(), f.Address}
				spent += len(s.Notes[k].Text) + len(f.Address)
			}
		}
		c.Cases = append(c.Cases, s)
	}
}

// shownAs draws an excused finding though its run ended early, but never draws a pass that was not one.
func shownAs(c trend.Case) result.Outcome {
	if c.Counted == result.Excused {
		return result.Excused
	}
	return cmp.Or(c.Outcome, result.Inconclusive)
}

func durationStrip(t timed, runs []*trend.Run) strip {
	s := strip{
		ID: "duration:" + describe.AddressPart(t.name), Name: t.name, Figures: t.cells()[1:], Regressed: t.regressed,
		Median: int(t.baseline),
	}
	var outcomes []byte
	for _, run := range runs {
		seconds, limit := t.of(&run.Kept)
		outcome := byte(' ')
		if limit > 0 && seconds > limit {
			outcome = result.Fail[0]
		} else if seconds > 0 {
			outcome = result.Pass[0]
		}
		outcomes = append(outcomes, outcome)
		s.Seconds, s.Limits = append(s.Seconds, int(math.Round(seconds))), append(s.Limits, int(limit))
	}
	// Nearly always the runs share one limit.
	if len(slices.Compact(slices.Clone(s.Limits))) == 1 {
		s.Limits = s.Limits[:1]
	}
	s.Outcomes = string(outcomes)
	return s
}
