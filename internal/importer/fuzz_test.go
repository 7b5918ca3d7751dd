package importer_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

// FuzzLoad holds that whatever is imported is a valid recording, in which no
// object goes back in time.
func FuzzLoad(f *testing.F) {
	const stream = `{"time":"2026-03-02T10:00:00Z","type":"ADDED","object":{"apiVersion":"v1","kind":"Node","metadata":{"name":"a","uid":"1"}}}
{"time":"2026-03-02T10:00:01Z","type":"ADDED","object":{"kind":"ClusterOperator","metadata":{"name":"etcd","resourceVersion":"4"}}}
{"time":"2026-03-02T10:01:00Z","type":"BOOKMARK","object":{"apiVersion":"v1","kind":"Node"}}
{"time":"2026-03-02T10:02:00Z","type":"ERROR","object":{"kind":"Status","message":"too old"}}
{"object":{"kind":"Node","metadata":{"name":"a","uid":"1"},"spec":{"unschedulable":true}},"time":"2026-03-02T10:03:00Z","type":"ADDED"}
{"time":"2026-03-02T10:04:00Z","type":"DELETED","object":{"kind":"Node","metadata":{"name":"a"}}}
`
	for _, seed := range []string{stream, stream[:300], "\uFEFF" + stream, gzipped(stream), recorded, "\xff\xfe{\x00", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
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
			key := string(kind) + "/" + meta.Name
			if kind != "" && e.Time.Before(latest[key].Time) {
				t.Fatalf("%s goes back to %s", key, e.Time)
			}
			latest[key] = e
		}
		if _, err := recording.Read(strings.NewReader(written), "imported"); err != nil {
			t.Fatal(err)
		}
	})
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
