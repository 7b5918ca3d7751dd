package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
)

// heartbeatEvery is the recorder's own pace.
const heartbeatEvery = 5 * time.Second

// upgrade is a trace as a monitor would have recorded it. Its recordings are gzipped,
// or they would take gigabytes, and differ only in their first member: the cluster's id.
type upgrade struct {
	header       recording.Header
	first        recording.Event
	rest         []byte
	events, size int
}

func newUpgrade(trace string) (*upgrade, error) {
	rec, err := files.Load([]string{trace}, nil)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(rec.Events, func(e recording.Event) bool { return e.ClusterVersion != nil })
	if i < 0 {
		return nil, fmt.Errorf("%s has no ClusterVersion", trace)
	}
	u := &upgrade{header: rec.Header, first: rec.Events[i]}
	events := withHeartbeats(slices.Delete(rec.Events, i, i+1))
	var lines bytes.Buffer
	for _, e := range events {
		if err := writeLine(&lines, e); err != nil {
			return nil, err
		}
	}
	u.rest, u.events, u.size = gzipped(lines.Bytes()), len(events)+1, lines.Len()
	return u, nil
}

func withHeartbeats(events []recording.Event) []recording.Event {
	kinds := []recording.Kind{
		recording.KindClusterVersion, recording.KindOperator, recording.KindInfrastructure, recording.KindPool,
		recording.KindNode,
	}
	var all []recording.Event
	next := events[0].Time.Add(heartbeatEvery)
	for _, e := range events {
		for ; next.Before(e.Time); next = next.Add(heartbeatEvery) {
			beat := recording.Event{Time: next, Type: recording.Heartbeat}
			for _, kind := range kinds {
				beat.Cursors = append(beat.Cursors, recording.Cursor{Kind: kind, Revision: e.Revision, Time: next})
			}
			all = append(all, beat)
		}
		all = append(all, e)
	}
	return all
}

// save writes each recording in a folder of its own.
func (u *upgrade) save(dir string, runs int) error {
	for i := range runs {
		u.first.ClusterVersion.ClusterID = fmt.Sprintf("00000000-0000-4000-8000-%012d", i)
		var lines bytes.Buffer
		if err := writeLine(&lines, u.header); err != nil {
			return err
		}
		if err := writeLine(&lines, u.first); err != nil {
			return err
		}
		folder := filepath.Join(dir, fmt.Sprint(i))
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return err
		}
		content := append(gzipped(lines.Bytes()), u.rest...)
		if err := os.WriteFile(filepath.Join(folder, recording.FileName+".gz"), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func writeLine[T recording.Header | recording.Event](lines *bytes.Buffer, line T) error {
	if err := json.MarshalWrite(lines, line); err != nil {
		return err
	}
	return lines.WriteByte('\n')
}

func gzipped(content []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(content) // Memory never fails.
	_ = w.Close()
	return packed.Bytes()
}
