package main

import (
	"net/http"
	"sync/atomic"
)

// shop is the application that the monitor probes.
type shop struct{ down atomic.Bool }

func (s *shop) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	if s.down.Load() {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}
