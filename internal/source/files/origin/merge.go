package origin

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// MaxPause is the longest that one job may go between its phases.
const MaxPause = 6 * time.Hour

// Job is the logs of one CI job, each change once.
type Job struct {
	// Used are the logs that had something to add, by time.
	Used []*Log

	changes     []change
	operators   map[string]bool
	first, last time.Time
}

// Merge uses the logs up, taking each stretch of time from the richest that covers it. It
// refuses logs of different jobs. No log may be empty. date, if it is not zero, is near
// the job, for logs that have no year.
func Merge(logs []*Log, date time.Time) (*Job, error) {
	beside := cmp.Or(knownDate(logs), date)
	for _, l := range logs {
		l.date(beside)
		l.unfoldSpans()
		beside = cmp.Or(beside, l.first)
	}
	slices.SortStableFunc(logs, func(a, b *Log) int { return a.first.Compare(b.first) })
	if err := checkOneJob(logs); err != nil {
		return nil, err
	}

	job := &Job{operators: map[string]bool{}, first: logs[0].first}
	slices.SortStableFunc(logs, func(a, b *Log) int {
		return cmp.Or(cmp.Compare(b.Richness, a.Richness), len(b.changes)-len(a.changes), b.last.Compare(a.last))
	})
	taken := map[key]bool{}
	for _, l := range logs {
		job.take(l, taken)
	}
	slices.SortStableFunc(job.changes, byTime)
	slices.SortStableFunc(job.Used, func(a, b *Log) int { return a.first.Compare(b.first) })
	return job, nil
}

func knownDate(logs []*Log) (date time.Time) {
	for _, l := range logs {
		if l.calendar == nil {
			return l.first
		}
		date = cmp.Or(date, l.calendar.stopped, l.calendar.printed)
	}
	return date
}

// take adds what the logs before l lack.
func (j *Job) take(l *Log, taken map[key]bool) {
	var news []change
	told := map[track]bool{}
	for _, c := range j.changes {
		told[c.track] = true
	}
	for _, c := range l.changes {
		covered := slices.ContainsFunc(j.Used, func(richer *Log) bool {
			return richer.Richness > l.Richness && (richer.ended || l.Richness == Quoted) && richer.covers(c.at)
		})
		// A richer log's silence does not outweigh word of an outage.
		if (c.topic == available || c.topic == degraded) && l.Richness != Spans && !told[c.track] {
			covered = false
		}
		if !covered && !taken[c.second()] {
			news = append(news, c)
		}
	}
	if len(news) == 0 && len(j.Used) > 0 && (l.Richness <= Spans || l.last.Sub(j.last) <= rounding) {
		return
	}
	maps.Copy(taken, indexOf(news))
	maps.Copy(j.operators, l.operators)
	j.changes, j.Used = append(j.changes, news...), append(j.Used, l)
	j.last = source.Later(j.last, l.last)
}

func (l *Log) covers(t time.Time) bool {
	return !t.Before(l.first.Add(-rounding)) && !t.After(l.last.Add(rounding))
}

// checkOneJob is given the logs by time.
func checkOneJob(logs []*Log) error {
	reach := logs[0]
	for i, l := range logs {
		if pause := l.first.Sub(reach.last); pause > MaxPause {
			return recording.SeveralRuns(reach.Name, l.Name, "from different jobs: they are "+text.Duration(pause)+" apart")
		}
		if l.last.After(reach.last) {
			reach = l
		}
		for _, earlier := range logs[:i] {
			if why := contradiction(earlier, l); why != "" && min(earlier.Richness, l.Richness) > Quoted {
				return recording.SeveralRuns(earlier.Name, l.Name, "from different jobs: "+text.Line(why, maxQuoted))
			}
		}
	}
	return nil
}

// contradiction says why b, which starts no earlier, cannot be of a's job, or returns "".
func contradiction(a, b *Log) string {
	inBoth := map[track]bool{}
	left := map[string]versionChange{}
	for _, c := range a.changes {
		if b.covers(c.at) && c.kind == recording.KindOperator {
			inBoth[c.track] = true
		}
		if v, ok := c.ownVersionChange(); ok {
			left[c.name] = v
		}
	}
	inA, why := indexOf(a.changes), ""
	for _, c := range b.changes {
		v, isOwn := c.ownVersionChange()
		before, known := left[c.name]
		switch {
		case inA[c.second()] && c.kind == recording.KindOperator:
			return ""
		case why == "" && a.covers(c.at) && inBoth[c.track]:
			why = "they tell different stories of " + c.name + " at the same time"
		case why == "" && isOwn && known && before.to != v.from:
			why = fmt.Sprintf("one leaves %s at %s, and the other finds it at %s", c.name, before.to, v.from)
		}
		if isOwn {
			delete(left, c.name)
		}
	}
	return why
}

// rounding is how far apart two accounts may put one change: interval files and
// the lengths of spans have whole seconds.
const rounding = time.Second

// unfoldSpans replaces each span with its onset and its recovery, where no instant tells of those.
func (l *Log) unfoldSpans() {
	spans := slices.DeleteFunc(slices.Clone(l.changes), func(c change) bool { return !c.isSpan })
	l.changes = slices.DeleteFunc(l.changes, func(c change) bool { return c.isSpan })
	instants, last := indexOf(l.changes), map[track]change{}
	for _, c := range l.changes {
		last[c.track] = c
	}
	for _, s := range spans {
		recovery := change{at: s.at.Add(s.length), track: s.track, message: message{status: restStatuses[s.topic]}}
		switch {
		case s.reason == "Unknown" && (s.text == "Unknown" || s.at.Sub(l.first) <= rounding):
			// origin made the onset up, having seen only the recovery.
		case !instants[s.second()]:
			l.changes = append(l.changes, s)
		case last[s.track].status != s.status, last[s.track].at.Sub(s.at) > rounding, l.last.Sub(recovery.at) <= rounding:
			continue // The instants tell the rest, or it lasted to the end.
		}
		// origin ends what never recovered at its own end.
		if open := s.length == unended || l.ended && !recovery.at.Before(l.last); !open && !instants[recovery.second()] {
			l.changes = append(l.changes, recovery)
		}
	}
	slices.SortStableFunc(l.changes, byTime)
}

// second is what another account of the change has in common with it, since origin truncates its times.
func (c *change) second() key {
	return key{track: c.track, at: c.at.Truncate(time.Second), status: c.status}
}

func indexOf(changes []change) map[key]bool {
	index := make(map[key]bool, len(changes))
	for _, c := range changes {
		index[c.second()] = true
	}
	return index
}
