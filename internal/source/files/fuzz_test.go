package files_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

func seed(f *testing.F, names ...string) {
	f.Helper()
	for _, name := range names {
		content, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(content))
		f.Add(string(content[:len(content)/2]))
	}
}

func FuzzLines(f *testing.F) {
	seed(f, "events.txt", "build-log.txt")
	f.Add("Dec 31 23:59:00.000 - 178s  E clusteroperator/a" + down + "\nFeb 29 00:00:00 I clusteroperator/b created\n" +
		"Dec 31 23:59:00 I node/n roles/master node is ready\n" +
		"Jan 01 00:00:00 W clusterversion/version cluster reached 4.1.2\n")
	f.Add("Mar 02 10:00:00 I clusteroperator/\xff versions: \xff 1 -> 2\n")
	f.Fuzz(importsSoundly)
}

func FuzzIntervals(f *testing.F) {
	seed(f, "e2e-events-old.json", "e2e-events-middle.json", "e2e-events-current.json",
		"e2e-timelines.json", "cluster-data.json")
	f.Fuzz(importsSoundly)
}

func FuzzSnapshot(f *testing.F) {
	seed(f, "operators.yaml", "clusterversion.yaml", "pods.yaml")
	f.Add(`{"kind":"ClusterOperatorList","items":[{"metadata":{"name":"a","creationTimestamp":"2026-03-02T10:00:00Z"}}]}`)
	f.Add("10:00:00 $ oc get co\r\n10:00:00 \x1b[1mkind: ClusterOperator\r\n10:00:00 metadata: {name: a}\r\n")
	f.Fuzz(importsSoundly)
}

func FuzzArchive(f *testing.F) {
	archive := fileSet{
		"a.txt":     "Mar 02 10:00:00.000 E clusteroperator/a" + down + "\n",
		"b.gz":      gzipped("kind: ClusterOperator\nmetadata: {name: a}\n"),
		"timestamp": "2026-03-02 10:00:00 +0000 UTC\n",
	}.tar()
	f.Add(archive)
	f.Add(gzipped(archive))
	f.Fuzz(importsSoundly)
}

func FuzzStream(f *testing.F) {
	const stream = `{"time":"2026-03-02T10:00:00Z","type":"ADDED",` +
		`"object":{"apiVersion":"v1","kind":"Node","metadata":{"name":"a","uid":"1"}}}` + "\n" +
		`{"time":"2026-03-02T10:00:01Z","type":"ADDED",` +
		`"object":{"kind":"ClusterOperator","metadata":{"name":"etcd","resourceVersion":"4"}}}` + "\n" +
		`{"time":"2026-03-02T10:01:00Z","type":"BOOKMARK","object":{"apiVersion":"v1","kind":"Node"}}` + "\n" +
		`{"time":"2026-03-02T10:02:00Z","type":"ERROR","object":{"kind":"Status","message":"too old"}}` + "\n" +
		`{"object":{"kind":"Node","metadata":{"name":"a","uid":"1"},"spec":{"unschedulable":true}},` +
		`"time":"2026-03-02T10:03:00Z","type":"ADDED"}` + "\n" +
		`{"time":"2026-03-02T10:04:00Z","type":"DELETED","object":{"kind":"Node","metadata":{"name":"a"}}}` + "\n"
	untimed := strings.NewReplacer(`"time"`, `"x"`, `"uid"`, `"creationTimestamp":"2026-03-02T10:00:00Z","uid"`).
		Replace(stream)
	multiline := strings.ReplaceAll(untimed, `{"x"`, "{\n\"type\":\"ADDED\",\"x\"")
	for _, seed := range []string{
		stream, untimed, multiline, stream[:300], "\uFEFF" + stream, gzipped(stream), recorded, "\xff\xfe{\x00", "",
	} {
		f.Add(seed)
	}
	f.Fuzz(importsSoundly)
}

// importsSoundly holds that whatever is imported is a valid recording that can
// be judged, and in which no object goes back in time.
func importsSoundly(t *testing.T, input string) {
	rec, err := pipe(input)
	if err != nil {
		if !strings.HasPrefix(err.Error(), "standard input") {
			t.Fatalf("the error does not name the input: %v", err)
		}
		return
	}
	if direct, err := recording.Read(strings.NewReader(input), ""); err == nil && len(direct.Events) == len(rec.Events) {
		return
	}
	written := marshalLine(t, rec.Header)
	latest := map[string]recording.Event{}
	for _, e := range rec.Events {
		written += marshalLine(t, e)
		kind, meta := e.Object()
		key := string(kind) + "/" + meta.Namespace + "/" + meta.Name
		if kind != "" && e.Time.Before(latest[key].Time) {
			t.Fatalf("%s goes back to %s", key, e.Time)
		}
		latest[key] = e
	}
	if _, err := recording.Read(strings.NewReader(written), "imported"); err != nil {
		t.Fatal(err)
	}
	(&judge.Judge{Policy: rules.DefaultPolicy()}).Evaluate(rec)
}

func marshalLine[T recording.Header | recording.Event](t *testing.T, value T) string {
	t.Helper()
	line, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(line) + "\n"
}

func BenchmarkLoad(b *testing.B) {
	packed, err := os.ReadFile(tracePath("violations"))
	if err != nil {
		b.Fatal(err)
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		b.Fatal(err)
	}
	once, err := io.ReadAll(unpacked)
	if err != nil {
		b.Fatal(err)
	}
	stream := strings.Repeat(string(once), 50)
	b.SetBytes(int64(len(stream)))
	for b.Loop() {
		if _, err := pipe(stream); err != nil {
			b.Fatal(err)
		}
	}
}
