package origin

import (
	"bytes"
	"cmp"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/tidy"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

var (
	// eventStart is an event's time, length, level and the first part of its locator.
	eventStart = regexp.MustCompile(`^(\w{3} [ \d]\d \d\d:\d\d:\d\d(?:\.\d{1,9})?)` +
		`(?:\s+-\s+(-?\d[\dhms.]*s))?\s+(?:[IWE]|Info|Warning|Error)\s+([\w-]+)/([^\s"\\<&]*)[ \t]*`)
	// lastInterval is printed for each monitor test, after the monitor has stopped.
	lastInterval = regexp.MustCompile(`last interval time: From = (\S+ \S+ [+-]\d{4})`)
	// wholeLogLine ends as a line of a build log's listing does.
	wholeLogLine = regexp.MustCompile(`(?:[^=\\]"|" operator(?:Name)?=[\w-]+)\s*$`)
)

// remarksPerEvent is the most lines that a build log's listing has between two events.
const remarksPerEvent = 5

// HasEventLine reports whether the start of a file has an event on an operator
// or on ClusterVersion. A build log may have megabytes before its first.
func HasEventLine(head []byte) bool {
	for line := range bytes.Lines(head) {
		if _, start := findEvent(line); start != nil && bytes.HasPrefix(start[3], []byte("cluster")) {
			return true
		}
	}
	return false
}

// findEvent returns where the first event in a line starts, and its eventStart.
// Looking at the colons first keeps the expression off nearly every line.
func findEvent(line []byte) (int, [][]byte) {
	const hour = len("Jan 02 15")
	for colon := hour; colon+3 < len(line); colon++ {
		next := bytes.IndexByte(line[colon:len(line)-3], ':')
		if next < 0 {
			break
		}
		colon += next
		if at := colon - hour; line[colon+3] == ':' && line[colon-3] == ' ' && line[at+3] == ' ' {
			if start := eventStart.FindSubmatch(line[at:min(len(line), at+400)]); start != nil {
				return at, start
			}
		}
	}
	return 0, nil
}

// lineReader keeps what ReadLines needs between lines.
type lineReader struct {
	*Log
	// unreadable has the numbers of the lines whose event is broken.
	unreadable []int
	// opening is the first event that a build log's logger listed, and listed the time of the
	// last. sinceListed counts the lines after that.
	opening     string
	listed      time.Time
	sinceListed int
	// unordered is set once those events went back in time, and repeated once they went back to the first.
	unordered, repeated bool
	setting             setting
}

// ReadLines reads a build log, a list of event lines, or a document that quotes
// some. Saved is when the file was written, and also is shown every line.
func ReadLines(name string, saved time.Time, in io.Reader, also func([]byte), w *recording.Weight) (*Log, error) {
	r := lineReader{Log: newLog(name, Lines, w)}
	r.calendar = &calendar{saved: saved}
	lines := tidy.NewLines(in)
	torn := false
	for lines.Scan() {
		r.sinceListed++
		also(lines.Bytes())
		torn = lines.Torn && !wholeLogLine.Match(lines.Bytes())
		if !r.take(lines.Bytes(), torn) {
			r.unreadable = append(r.unreadable, lines.Number)
		}
	}
	r.close()
	if r.setting.isDocument(name) {
		r.Richness = Quoted
	}
	cutOff, err := lines.End(name)
	if err != nil {
		return r.Log, err
	}
	if cutOff != "" {
		r.note(false, "%s", cutOff)
	}
	if len(r.unreadable) > 0 {
		endsSooner := (torn || cutOff != "") && r.unreadable[0] == lines.Number
		r.note(!endsSooner, "Left out of %s as cut off or garbled: %s, the first being line %d.",
			name, text.Count(len(r.unreadable), "event"), r.unreadable[0])
	}
	// Several tests each list some events, in orders of their own, and only then does the monitor say that it stopped.
	if r.opening != "" && r.calendar.stopped.IsZero() && len(r.changes) > 0 {
		r.last = r.changes[len(r.changes)-1].at // Events of other kinds may be later than its listing goes.
		if r.sinceListed <= remarksPerEvent && !r.repeated && (r.unordered || torn || cutOff != "") {
			r.note(true, "%s ends while it lists its events, so some may be missing.", name)
		}
	}
	return r.Log, nil
}

// take returns false for a line with an event that cannot be read.
func (r *lineReader) take(line []byte, torn bool) bool {
	// A browser leaves these in what is copied from it.
	if nonBreaking := []byte("\u00a0"); bytes.Contains(line, nonBreaking) {
		line = bytes.ReplaceAll(line, nonBreaking, []byte(" "))
	}
	at, start := findEvent(line)
	if start == nil {
		r.takeOther(line)
		return true
	}
	r.calendar.notePrinted(line[:at])
	if !r.setting.noteEvent(line[:at]) {
		rest := validText(line[at+len(start[0]):])
		if bytes.HasSuffix(line[:at], []byte(`"`)) {
			return r.takeEvent(start, unquote(rest), true, torn)
		}
		return r.takeEvent(start, rest, false, torn)
	}
	// A document may have any number of events on one line.
	readable := true
	for start != nil {
		line = line[at+len(start[0]):]
		rest, event := line, start
		if at, start = findEvent(line); start != nil {
			rest = line[:at]
		}
		readable = r.takeEvent(event, quotedWords(validText(rest)), false, torn && start == nil) && readable
	}
	return readable
}

// takeEvent takes an event's eventStart and the words after it. inField is set for
// one that is a field of a logger's line.
func (r *lineReader) takeEvent(start [][]byte, words string, inField, torn bool) bool {
	from, ok := r.calendar.place(string(start[1]))
	if !ok {
		return true
	}
	c := change{at: from, track: track{subject: subjectOf(string(start[3]), validText(start[4]))}}
	if length, err := time.ParseDuration(string(start[2])); err == nil {
		// A span with no end is printed with a vast negative length.
		c.length, c.isSpan = max(length, unended), true
	}
	r.last = source.Later(r.last, from.Add(max(c.length, 0)))
	// The upgrade test's events name a namespace before the ClusterVersion.
	words, ofTest := strings.CutPrefix(words, "clusterversion/cluster ")
	if ofTest {
		c.subject = clusterVersion
	}
	if c.kind == "" {
		return true
	}

	if inField {
		this, back := string(start[0])+words, from.Before(r.listed)
		r.unordered, r.repeated = r.unordered || back, r.repeated || back && this == r.opening
		r.opening, r.listed, r.sinceListed = cmp.Or(r.opening, this), from, 0
	}
	c.message = parseMessage(strings.TrimSpace(words))
	c.text = strings.ReplaceAll(c.text, `\n`, "\n")
	// Nothing shows whether a version at a torn end is whole.
	if c.broken() || torn && strings.HasPrefix(c.text, "versions: ") {
		return false
	}
	c.classify()
	r.add(c)
	return true
}

func validText(b []byte) string { return strings.ToValidUTF8(string(b), "\uFFFD") }

// unquote reads the rest of a quoted field, which may have lost its end.
func unquote(s string) string {
	var b strings.Builder
	for s != "" && s[0] != '"' {
		r, _, rest, err := strconv.UnquoteChar(s, '"')
		if err != nil {
			r, rest = rune(s[0]), s[1:]
		}
		b.WriteRune(r)
		s = rest
	}
	return b.String()
}

// takeOther picks up what a build log says besides events.
func (r *lineReader) takeOther(line []byte) {
	r.setting.noteOther(line)
	switch {
	case bytes.Contains(line, []byte("last interval time")):
		if match := lastInterval.FindSubmatch(line); match != nil {
			at, _ := time.Parse("2006-01-02 15:04:05 -0700", string(match[1])) // Zero says nothing.
			r.calendar.stopped = source.Later(r.calendar.stopped, at.UTC())
		}
	case bytes.Contains(line, []byte("All pools completed upgrade")):
		r.poolsCompleted++
	case r.Facts == recording.Facts{} && bytes.Contains(line, []byte("searching for bestMatch for {")):
		r.Facts = jobTypeIn(line)
	case r.calendar.printed.IsZero():
		r.calendar.notePrinted(line)
	}
}
