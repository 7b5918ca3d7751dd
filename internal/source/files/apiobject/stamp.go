package apiobject

import (
	"bytes"
	"time"
)

// pastStamps are the keys of timestamps that cannot lie ahead, as a
// certificate's expiry or a deletion's deadline does.
var pastStamps = map[string]bool{
	"creationTimestamp": true, "time": true, "lastTransitionTime": true, "lastHeartbeatTime": true, "lastUpdateTime": true,
	"startedTime": true, "completionTime": true, "startedAt": true, "finishedAt": true, "timeAdded": true,
}

// NewestStamp returns the last moment that an object's JSON shows to have passed, or zero.
func NewestStamp(object []byte) (newest time.Time) {
	for {
		before, rest, found := bytes.Cut(object, []byte(`"20`))
		if !found {
			return newest
		}
		key := bytes.TrimRight(before, "\": \t\r\n")
		if pastStamps[string(key[bytes.LastIndexByte(key, '"')+1:])] {
			value, _, _ := bytes.Cut(object[len(before)+1:], []byte(`"`))
			if at, err := time.Parse(time.RFC3339, string(value)); err == nil && at.After(newest) {
				newest = at.UTC()
			}
		}
		object = rest
	}
}
