package cluster

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/upgrade-conformance/upgrade-monitor/internal/source/cluster/apiclient"
)

// Reasons to list again that are no failure.
var (
	errSilent = errors.New("the watch was silent")
	errAsked  = errors.New("the watch had fallen behind")
)

// watcher is the list-and-watch loop of one kind. After its first list it
// retries everything, for good.
type watcher struct {
	*tracker
	client *apiclient.Client
	timing Timing

	// wake interrupts a watch or a wait, to serve the requests for a list.
	wake     chan struct{}
	mu       sync.Mutex
	requests []chan<- error

	backoff backoff
	listed  time.Time
}

// requestList asks for a list that begins after now. The channel gets its outcome.
func (w *watcher) requestList() <-chan error {
	done := make(chan error, 1)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.requests = append(w.requests, done)
	select {
	case w.wake <- struct{}{}:
	default:
	}
	return done
}

func (w *watcher) takeRequests() []chan<- error {
	w.mu.Lock()
	defer w.mu.Unlock()
	select {
	case <-w.wake:
	default:
	}
	requests := w.requests
	w.requests = nil
	return requests
}

// run follows the kind until ctx ends. open is the watch from the cursor; with
// none, the loop begins by catching up.
func (w *watcher) run(ctx context.Context, open stream) {
	err := errAsked
	if open != nil || w.Cursor == 0 {
		err = w.follow(ctx, open)
	}
	for ctx.Err() == nil {
		if !errors.Is(err, errSilent) && !errors.Is(err, errAsked) {
			w.openGap(describe(err))
			if apierrors.IsUnauthorized(err) {
				w.restateGap(describe(err))
			}
			prepareRetry(w.client, err)
			sleep(ctx, w.backoff.after(err), w.wake)
		}
		requests := w.takeRequests()
		err = w.relist(ctx, err, len(requests) > 0)
		for _, done := range requests {
			done <- err
		}
		if err == nil {
			err = w.follow(ctx, nil)
		}
	}
}

// relist brings the kind up to date, after a watch ended for the reason why.
func (w *watcher) relist(ctx context.Context, why error, urgent bool) error {
	if w.Cursor == 0 {
		if err := w.firstList(ctx); !apierrors.IsNotFound(err) {
			return err
		}
		return nil
	}
	// A watch is the cheap way to ask whether the server is ready. One that is
	// coming up refuses watches for a while, and is spared the lists meanwhile.
	var resumed stream
	if w.walk == nil || len(w.walk.answers) == 0 {
		var err error
		resumed, err = w.server.watch(ctx, w.Cursor)
		switch {
		case err == nil:
			defer resumed.close()
		case isTimeout(err) && w.Gap == nil, !isExpired(err) && !urgent && time.Since(w.listed) < w.timing.Silence/5:
			return err
		}
	}
	w.listed = time.Now()
	return w.catchUp(ctx, resumed, describe(why))
}

// follow watches until there is a reason to list again, which it returns.
func (w *watcher) follow(parent context.Context, open stream) error {
	ctx, cancel := context.WithCancelCause(parent)
	var waking sync.WaitGroup
	defer waking.Wait()
	defer cancel(nil)
	waking.Go(func() {
		select {
		case <-w.wake:
			cancel(errAsked)
		case <-ctx.Done():
		}
	})
	silence := time.AfterFunc(w.timing.Silence, func() { cancel(errSilent) })
	defer silence.Stop()

	if w.Cursor == 0 { // The kind is not served, but an installation may yet bring it.
		<-ctx.Done()
		return context.Cause(ctx)
	}
	for {
		began := time.Now()
		err := w.drain(ctx, open, func() { silence.Reset(w.timing.Silence) })
		lasted := time.Since(began)
		if lasted > w.timing.MaxBackoff {
			w.backoff.reset()
		}
		w.listed = time.Now() // Just now the kind was as good as listed.
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case !errors.Is(err, io.EOF) || lasted < w.timing.MaxBackoff:
			return err
		}
		open = nil // The server ended it in good order: resume from the cursor.
	}
}

// drain reads one watch to its end.
func (w *watcher) drain(ctx context.Context, open stream, alive func()) (err error) {
	if open == nil {
		open, err = w.server.watch(ctx, w.Cursor)
		if err != nil {
			return err
		}
	}
	defer open.close()
	defer context.AfterFunc(ctx, open.close)()
	for {
		c, err := open.next()
		if err != nil {
			return err
		}
		if w.observe(c) {
			alive()
		}
	}
}
