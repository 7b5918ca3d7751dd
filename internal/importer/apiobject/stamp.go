package apiobject

import (
	"bytes"
	"time"
)

// pastStamps are the keys of timestamps that cannot lie ahead, as a
// certificate's expiry or a deletion's deadline does.
var pastStamps = map[string]bool{
	"creationTimestamp": true, "time": true, "lastTransitionTime": true, "lastHeartbeatTime": true, "lastUpdateTime": true,
	"startedTime": true, "completionTime": true, "startedAt": true, "finishedAt": true,
}

// NewestStamp returns the last moment that an object's JSON shows to have passed, or zero.
func NewestStamp(object []byte) (newest time.Time) {
	for {
		before, rest, found := bytes.Cut(object, []byte(`Z"`))
		if !found {
			return newest
		}
		open := bytes.LastIndexByte(before, '"')
		key := bytes.TrimRight(before[:open+1], "\": \t\r\n")
		if pastStamps[string(key[bytes.LastIndexByte(key, '"')+1:])] {
			if at, err := time.Parse(time.RFC3339, string(object[open+1:len(before)+1])); err == nil && at.After(newest) {
				newest = at
			}
		}
		object = rest
	}
}
