package watch_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/watch"
)

func TestWatch(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Watch streams")
}

var epoch = time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC)

func at(offset string) time.Time {
	GinkgoHelper()
	d, err := time.ParseDuration(offset)
	Expect(err).NotTo(HaveOccurred())
	return epoch.Add(d)
}

// object is an API object with one condition, whose times are offsets from epoch.
type object struct {
	apiVersion, kind, name, uid string
	created, since              string
	condition, status, reason   string
	revision                    int
}

func thing(apiVersion, kind, name string) object {
	return object{
		apiVersion: apiVersion, kind: kind, name: name, uid: name,
		created: "-24h", since: "-24h", condition: "Available", status: "True", revision: 1,
	}
}

func operator(name string) object { return thing("config.openshift.io/v1", "ClusterOperator", name) }

func node(name string) object {
	o := thing("v1", "Node", name)
	o.condition = "Ready"
	return o
}

func (o object) createdAt(offset string) object {
	o.created, o.since = offset, offset
	return o
}

func (o object) turned(status, offset string) object {
	o.status, o.since = status, offset
	return o.rewritten()
}

func (o object) rewritten() object {
	o.revision++
	return o
}

func (o object) revised(revision int) object {
	o.revision = revision
	return o
}

func (o object) String() string {
	return fmt.Sprintf(`{"apiVersion":%q,"kind":%q,`+
		`"metadata":{"name":%q,"uid":%q,"resourceVersion":"%d","creationTimestamp":%q},`+
		`"status":{"conditions":[{"type":%q,"status":%q,"reason":%q,"lastTransitionTime":%q}]}}`,
		o.apiVersion, o.kind, o.name, o.uid, o.revision, at(o.created).Format(time.RFC3339),
		o.condition, o.status, o.reason, at(o.since).Format(time.RFC3339))
}

func event(offset, verb, object string) string {
	return fmt.Sprintf(`{"time":%q,"type":%q,"object":%s}`+"\n", at(offset).Format(time.RFC3339Nano), verb, object)
}

func added(offset string, o object) string    { return event(offset, "ADDED", o.String()) }
func modified(offset string, o object) string { return event(offset, "MODIFIED", o.String()) }
func deleted(offset string, o object) string  { return event(offset, "DELETED", o.String()) }

func bookmark(offset string, o object) string {
	body := fmt.Sprintf(`{"kind":%q,"apiVersion":%q,"metadata":{"resourceVersion":"9"}}`, o.kind, o.apiVersion)
	return event(offset, "BOOKMARK", body)
}

func expired(offset string) string {
	return event(offset, "ERROR",
		`{"kind":"Status","apiVersion":"v1","status":"Failure","message":"too old resource version","code":410}`)
}

var oneOrTwoFiles = []TableEntry{
	Entry("in one file", func(a, b string) []string { return []string{a + b} }),
	Entry("in two files", func(a, b string) []string { return []string{a, b} }),
	Entry("in two files, the later first", func(a, b string) []string { return []string{b, a} }),
}

// read names its files a, b and so on.
func read(files ...string) (*recording.Recording, error) {
	var streams []*watch.File
	for i, file := range files {
		stream, err := watch.Read(string(rune('a'+i)), []byte(file[:min(len(file), 1000)]), strings.NewReader(file), nil)
		if err != nil {
			return nil, err
		}
		streams = append(streams, stream)
	}
	events, err := watch.Events(streams)
	if err != nil {
		return nil, err
	}
	return &recording.Recording{Events: events}, nil
}

// story is each event as a line like "5s changed etcd", less the sources and the last heartbeat.
func story(files ...string) []string {
	GinkgoHelper()
	rec, err := read(files...)
	Expect(err).NotTo(HaveOccurred())
	var lines []string
	for _, e := range rec.Events[:len(rec.Events)-1] {
		if e.Source != nil {
			continue
		}
		_, meta := e.Object()
		line := fmt.Sprintf("%s %s %s%s", e.Time.Sub(epoch), e.Type, meta.Name, e.Note)
		if g := e.Gap; g != nil {
			line += fmt.Sprintf("%s from %s %s %v", g.Kind, g.From.Sub(epoch), g.Closure, g.Inferred)
		}
		if e.Origin != "" {
			line += " " + string(e.Origin)
		}
		if !e.NotBefore.IsZero() {
			line += fmt.Sprintf(" since %s", e.NotBefore.Sub(epoch))
		}
		lines = append(lines, line)
	}
	return lines
}
