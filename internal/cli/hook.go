package cli

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/events"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// shellHook runs --on-event's command, which may hold a credential and is never shown. What
// it prints goes to say, so that it keeps out of the panel and of a script's standard output.
func shellHook(command string, say func(string)) func(context.Context, result.Event) error {
	if command == "" {
		return nil
	}
	return func(ctx context.Context, e result.Event) error {
		input, err := events.Encode(e)
		if err != nil {
			return err
		}
		var output head
		process := shellCommand(ctx, command)
		process.Stdin, process.Stdout, process.Stderr = bytes.NewReader(input), &output, &output
		process.WaitDelay = time.Second / 5 // For children of its own that keep its output open.
		err = process.Run()
		if said := strings.TrimSpace(string(output)); said != "" {
			say("--on-event: " + text.Redact(said))
		}
		if errors.Is(err, exec.ErrWaitDelay) {
			return nil
		}
		return err
	}
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	const limit = 4096
	*h = append(*h, p[:min(len(p), limit-len(*h))]...)
	return len(p), nil
}
