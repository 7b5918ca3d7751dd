package simulator

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"
)

// bookmarkInterval is how often an API server tells an idle watch where it is.
const bookmarkInterval = time.Minute

const expiredStatus = `{"kind":"Status","apiVersion":"v1","metadata":{},"status":"Failure",` +
	`"message":"too old resource version","reason":"Expired","code":410}`

// delivery is a watch event as it reaches the saver.
type delivery struct {
	at   moment
	kind kind
	verb verb
	// write is unset for a bookmark or an error.
	write write
	torn  bool
}

type watchEvent[Object any] struct {
	Time   time.Time `json:"time,omitzero"`
	Type   verb      `json:"type"`
	Object Object    `json:"object"`
}

func (s *Save) writeStreams() {
	s.managedFields = s.style.percent(50)
	s.bookmarks = s.Format != Untimed && s.style.percent(35)
	s.detail("managedFields %t, bookmarks %t", s.managedFields, s.bookmarks)
	s.yaml = yamlWriter{}
	extension := ".jsonl"
	if s.Format == Untimed {
		extension = pick(s.style, ".json", ".json", ".json", ".json", ".yaml")
	}
	byFile := map[string][]delivery{}
	var names []string
	for _, k := range s.savedKinds() {
		name := strings.ToLower(string(k)) + extension
		if s.Format == Stream {
			name = "watch.jsonl"
		}
		byFile[name] = append(byFile[name], s.deliveries(k)...)
		names = append(names, name)
	}
	for _, name := range slices.Compact(names) {
		deliveries := byFile[name]
		slices.SortStableFunc(deliveries, func(a, b delivery) int { return cmp.Compare(a.at, b.at) })
		var file bytes.Buffer
		for _, d := range deliveries {
			text := s.encode(d, extension)
			if d.torn {
				file.Write(s.tear(text))
				break
			}
			file.Write(text)
		}
		s.Files[name] = file.Bytes()
	}
}

// deliveries returns what one kind's watches send: for each a list, and then every write.
func (s *Save) deliveries(k kind) []delivery {
	r := s.Run
	var sent []delivery
	for _, w := range s.watches(k) {
		for _, listed := range r.list(k, w.from) {
			sent = append(sent, delivery{at: w.from, kind: k, verb: added, write: listed})
		}
		for _, written := range r.writesOf(k, span{w.from + 1, w.to}) {
			sent = append(sent, delivery{at: written.at, kind: k, verb: written.verb, write: written})
		}
		for at := w.from + bookmarkInterval; s.bookmarks && at < w.to; at += bookmarkInterval {
			sent = append(sent, delivery{at: at, kind: k, verb: bookmark})
		}
		if w.endedBy == RestartWithError {
			sent = append(sent, delivery{at: w.to, kind: k, verb: expired})
		}
		if next := r.writesOf(k, span{w.to, never}); w.endedBy == Torn && len(next) > 0 {
			sent = append(sent, delivery{at: next[0].at, kind: k, verb: next[0].verb, write: next[0], torn: true})
		}
	}
	if k == kindOperator && s.only != "" {
		sent = slices.DeleteFunc(sent, func(d delivery) bool {
			return d.write.object != nil && d.write.identity().name != s.only
		})
	}
	if slices.Contains(s.repeats, k) {
		sent = s.repeatOne(sent)
	}
	return sent
}

// repeatOne sends a change again, right after a later one.
func (s *Save) repeatOne(sent []delivery) []delivery {
	changes := slices.DeleteFunc(slices.Clone(sent), func(d delivery) bool { return d.verb != modified || d.torn })
	if len(changes) < 2 {
		return sent
	}
	i := s.dice.IntN(len(changes) - 1)
	stale := changes[i]
	stale.at = changes[min(i+1+s.dice.IntN(12), len(changes)-1)].at
	s.detail("%s's event of %s comes again at %s",
		stale.write.identity().name, s.Run.clock(stale.write.at), s.Run.clock(stale.at))
	return append(sent, stale)
}

func (s *Save) encode(d delivery, extension string) []byte {
	r := s.Run
	at := r.time(d.at + s.skew[d.kind])
	switch d.verb {
	case expired:
		return watchEvent[json.RawMessage]{at, d.verb, json.RawMessage(expiredStatus)}.encode(extension, s.yaml)
	case bookmark:
		mark := wireObject{APIVersion: apiVersions[d.kind], Kind: d.kind}
		mark.Metadata.ResourceVersion = strconv.FormatUint(r.revisionAt(d.at), 10)
		return watchEvent[wireObject]{at, d.verb, mark}.encode(extension, s.yaml)
	default:
		return watchEvent[wireObject]{at, d.verb, r.wire(d.write, s.managedFields)}.encode(extension, s.yaml)
	}
}

// encode writes a timed line, or else what oc prints, which has no time.
func (e watchEvent[Object]) encode(extension string, yaml yamlWriter) []byte {
	if extension == ".jsonl" {
		return append(must(json.Marshal(e)), '\n')
	}
	e.Time = time.Time{}
	if extension == ".yaml" {
		sorted := map[string]any{"object": e.Object, "type": e.Type}
		return append(yaml.convert(must(json.Marshal(sorted))), "---\n"...)
	}
	return append(must(json.MarshalIndent(e, "", "    ")), '\n')
}
