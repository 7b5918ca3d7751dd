package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"
)

// transcript passes the monitor's progress on, and remembers it. Since it is no
// terminal, the monitor draws no panel, which would erase the narration.
type transcript struct {
	mu   sync.Mutex
	said strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.said.Write(p)
	return os.Stderr.Write(p)
}

func (t *transcript) has(words string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.Contains(t.said.String(), words)
}

// await returns once the monitor has said the words.
func (t *transcript) await(ctx context.Context, words string) error {
	for !t.has(words) {
		if err := sleep(ctx, 50*time.Millisecond); err != nil {
			return fmt.Errorf("waiting for the monitor to say %q: %w", words, err)
		}
	}
	return nil
}
