package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

const operators = 33

var epoch = time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC)

func write(path string, content func(io.Writer)) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(file, 1<<20)
	content(w) // The writer keeps its first error for Flush.
	return errors.Join(w.Flush(), file.Close())
}

func stamp(at time.Time) string { return at.Format(time.RFC3339) }

func status(on bool) string {
	if on {
		return "True"
	}
	return "False"
}

const (
	versionEvent = `{"time":%[1]q,"type":"ADDED","object":{` +
		`"apiVersion":"config.openshift.io/v1","kind":"ClusterVersion",` +
		`"metadata":{"name":"version"},` +
		`"status":{"history":[{"state":"Partial","startedTime":%[1]q,"version":"4.21.1"},` +
		`{"state":"Completed","version":"4.20.8"}]}}}` + "\n"

	conditionFields = `{".":{},"f:lastTransitionTime":{},"f:message":{},"f:reason":{},"f:status":{},"f:type":{}}`
	// operatorEvent has the size and shape of an API server's, and plainEvent lacks managedFields, as oc's does.
	operatorEvent = eventStart + managedFields + eventEnd
	plainEvent    = eventStart + eventEnd

	eventStart = `{"time":%[1]q,"type":%[2]q,"object":{` +
		`"apiVersion":"config.openshift.io/v1","kind":"ClusterOperator","metadata":{` +
		`"annotations":{"include.release.openshift.io/self-managed-high-availability":"true"},` +
		`"creationTimestamp":"2026-01-05T08:00:00Z","generation":1,`
	managedFields = `"managedFields":[{"apiVersion":"config.openshift.io/v1","fieldsType":"FieldsV1",` +
		`"fieldsV1":{"f:spec":{}},"manager":"cluster-version-operator",` +
		`"operation":"Update","time":"2026-01-05T08:00:00Z"},` +
		`{"apiVersion":"config.openshift.io/v1","fieldsType":"FieldsV1","fieldsV1":{"f:status":{".":{},` +
		`"f:conditions":{".":{},"k:{\"type\":\"Available\"}":` + conditionFields +
		`,"k:{\"type\":\"Degraded\"}":` + conditionFields +
		`,"k:{\"type\":\"Progressing\"}":` + conditionFields + `},"f:versions":{}}},` +
		`"manager":"operator","operation":"Update","subresource":"status","time":%[1]q}],`
	eventEnd = `"name":"operator-%[3]d","resourceVersion":"%[4]d","uid":"85fec879-8c93-47cb-a019-%012[3]d"},` +
		`"spec":{},"status":{"conditions":[` +
		`{"lastTransitionTime":"2026-01-05T08:10:00Z","message":"All is well",` +
		`"reason":"AsExpected","status":%[5]q,"type":"Available"},` +
		`{"lastTransitionTime":%[7]q,"message":"Working on revision %[4]d",` +
		`"reason":"Rollout","status":%[6]q,"type":"Progressing"},` +
		`{"lastTransitionTime":"2026-01-05T08:10:00Z","message":"All is well",` +
		`"reason":"AsExpected","status":"False","type":"Degraded"}],` +
		`"relatedObjects":[{"group":"","name":"openshift-operator-%[3]d","resource":"namespaces"}],` +
		`"versions":[{"name":"operator","version":"4.21.1"}]}}}` + "\n"
)

// writeStream writes an upgrade in which every event changes a kept field, and
// every tenth of an operator's flips Progressing.
func writeStream(path, shape string, events int) error {
	return write(path, func(w io.Writer) {
		fmt.Fprintf(w, versionEvent, stamp(epoch))
		for i := range events - 1 {
			verb, at, flips := "ADDED", epoch, i/operators/10
			if i >= operators {
				verb, at = "MODIFIED", epoch.Add(time.Duration(i)*time.Second)
			}
			flipped := epoch.Add(time.Duration(flips*10*operators+i%operators) * time.Second)
			fmt.Fprintf(w, shape, stamp(at), verb, i%operators, i+1, status(i < events-2), status(flips%2 == 1), stamp(flipped))
		}
	})
}

const (
	interval = `        {
            "level": "Info",
            "source": %q,
            "locator": {
                "type": "Kind",
                "keys": {
                    %s
                }
            },
            "message": {
                "reason": "Rollout",
                "cause": "",
                "humanMessage": %q,
                "annotations": {
                    "condition": %q,
                    "reason": "Rollout",
                    "status": %q
                }
            },
            "from": %[6]q,
            "to": %[6]q
        }`
	// operatorEvery is how many intervals there are to each on an operator. Real
	// jobs have about 200.
	operatorEvery = 50
)

// writeIntervals writes an e2e-events file that is mostly about pods, as real ones are.
func writeIntervals(path string, size int) error {
	return write(path, func(w io.Writer) {
		fmt.Fprintln(w, "{\n    \"items\": [")
		at := epoch
		written, _ := fmt.Fprintf(w, interval+",\n", "ClusterOperatorMonitor", `"clusterversion": "version"`,
			"Working towards 4.21.1", "Progressing", "True", stamp(at))
		for i := 0; written < size; i++ {
			at = at.Add(10 * time.Millisecond)
			source := "PodMonitor"
			keys := fmt.Sprintf(`"namespace": "e2e-test-%d", "node": "worker-%d", "pod": "pod-%d"`, i/100, i%3, i)
			change := i / operatorEvery
			if i%operatorEvery == 0 {
				source, keys = "ClusterOperatorMonitor", fmt.Sprintf(`"clusteroperator": "operator-%d"`, change%operators)
			}
			message, progressing := fmt.Sprintf("Working on revision %d", i), status(change/operators%2 == 0)
			n, err := fmt.Fprintf(w, interval+",\n", source, keys, message, "Progressing", progressing, stamp(at))
			if err != nil {
				return
			}
			written += n
		}
		fmt.Fprintf(w, interval+"\n    ]\n}\n", "ClusterOperatorMonitor", `"clusteroperator": "operator-0"`,
			"It is down", "Available", "False", stamp(at))
	})
}
