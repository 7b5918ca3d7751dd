package main

import (
	"fmt"
	"io"
	"time"
)

const recordingHeader = `{"format":"upgrade-monitor-recording","formatVersion":1,"fidelity":"full"}` + "\n"

// script writes a recording of an upgrade that stays open. Times are seconds from the epoch.
type script struct{ w io.Writer }

func at(second int) string { return stamp(epoch.Add(time.Duration(second) * time.Second)) }

func (s script) event(second int, format string, args ...any) {
	fmt.Fprintf(s.w, `{"time":%q,%s}`+"\n", at(second), fmt.Sprintf(format, args...))
}

// begin lists a healthy cluster, and opens the upgrade at second 5.
func (s script) begin(nodes int) {
	const installed = `{"version":"4.20.8","completed":true}`
	fmt.Fprint(s.w, recordingHeader)
	s.event(0, `"type":"initial","clusterVersion":{"name":"version","history":[%s]}`, installed)
	for i := range operators {
		s.operator(0, `"type":"initial"`, i, true)
	}
	for i := range nodes {
		s.node(0, "initial", i, true)
	}
	s.event(5, `"type":"changed","clusterVersion":{"name":"version","history":[{"version":"4.21.1","started":%q},%s]}`,
		at(5), installed)
}

// operator dates all three conditions from that second, so that after a gap each is in doubt.
func (s script) operator(second int, kind string, number int, available bool) {
	s.event(second, `%s,"operator":{"name":"operator-%d","payload":true,`+
		`"versions":[{"name":"operator","version":"4.20.8"}],`+
		`"available":{"status":%q,"reason":"Replicas","message":"Counted at second %d","since":%[5]q},`+
		`"progressing":{"status":"False","since":%[5]q},"degraded":{"status":"False","since":%[5]q}}`,
		kind, number, status(available), second, at(second))
}

func (s script) node(second int, kind string, number int, ready bool) {
	s.event(second, `"type":%q,"node":{"name":"worker-%d","ready":{"status":%q,"since":%q}}`,
		kind, number, status(ready), at(second))
}

// flaps writes that many outages of one second, and returns the second after them.
func (s script) flaps(count int) int {
	const second = 20
	for i := range count {
		s.operator(second+2*i, `"type":"changed"`, i%operators, false)
		s.operator(second+2*i+1, `"type":"changed"`, i%operators, true)
	}
	return second + 2*count
}

// findingsWithNodesDown has size outages while as many nodes are down.
func findingsWithNodesDown(w io.Writer, size int) {
	s := script{w}
	s.begin(size)
	for i := range size {
		s.node(10, "changed", i, false)
	}
	end := s.flaps(size)
	for i := range size {
		s.node(end, "changed", i, true)
	}
}

// gapEachMinute loses history size times. Each gap hides a change to one operator,
// and every other one begins or ends an outage.
func gapEachMinute(w io.Writer, size int) {
	s := script{w}
	s.begin(6)
	for i := range size {
		from, to, number := 60*(i+1), 60*(i+1)+30, i/2%3
		s.event(from+1, `"type":"gap","gap":{"kind":"ClusterOperator","from":%q,"cause":"EOF","closure":"open"}`, at(from))
		s.operator(to, fmt.Sprintf(`"type":"changed","origin":"inferred","notBefore":%q`, at(from)), number, i%2 == 1)
		s.event(to, `"type":"gap","gap":{"kind":"ClusterOperator","from":%q,"cause":"EOF","closure":"inferred",`+
			`"inferred":["operator-%d"]}`, at(from), number)
		s.event(to+5, `"type":"changed","operator":{"name":"busy","payload":true,"progressing":{"status":%q,"since":%q}}`,
			status(i%2 == 0), at(to+5))
		s.node(to+10, "changed", i/2%6, i%2 == 1)
	}
}

// manyNotes has size notes, each unlike the others.
func manyNotes(w io.Writer, size int) {
	s := script{w}
	s.begin(6)
	end := s.flaps(1)
	for i := range size {
		s.event(end+i, `"type":"note","note":"Note %d."`, i)
	}
}
