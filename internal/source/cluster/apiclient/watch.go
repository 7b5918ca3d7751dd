package apiclient

import (
	"bufio"
	"context"
	"io"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// Watch is an open stream of changes.
type Watch struct {
	body   io.Closer
	cancel context.CancelCauseFunc
	reader *bufio.Reader
	// One of these decodes the stream, as its first byte decides.
	json  *jsontext.Decoder
	frame []byte
}

// Watch opens a watch of the changes after a revision. It ends with ctx.
func (c *Client) Watch(ctx context.Context, r Resource, after uint64) (*Watch, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	opening := time.AfterFunc(c.timeout, func() { cancel(context.DeadlineExceeded) })
	defer opening.Stop()
	lifetime := 300 + rand.IntN(300)
	body, err := c.get(ctx, r, r.Batched, "watch", "true", "allowWatchBookmarks", "true",
		"resourceVersion", strconv.FormatUint(after, 10), "timeoutSeconds", strconv.Itoa(lifetime))
	if err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		cancel(nil)
		return nil, err
	}
	return &Watch{body: body, cancel: cancel, reader: bufio.NewReader(body)}, nil
}

// Next waits for an event. It returns io.EOF when the server ends the watch in
// good order, and an ERROR event as the API error that it holds.
func (w *Watch) Next() (watch.EventType, Raw, error) {
	kind, raw, err := w.next()
	if err != nil || kind != watch.Error {
		return kind, raw, err
	}
	var status metav1.Status
	if raw.Protobuf {
		err = status.Unmarshal(raw.Data)
	} else {
		err = json.Unmarshal(raw.Data, &status)
	}
	if err != nil {
		return "", Raw{}, err
	}
	return "", Raw{}, &apierrors.StatusError{ErrStatus: status}
}

func (w *Watch) next() (watch.EventType, Raw, error) {
	if w.json == nil {
		first, err := w.reader.Peek(1)
		if err != nil {
			return "", Raw{}, err
		}
		if first[0] != '{' {
			return w.nextFrame()
		}
		w.json = newJSONDecoder(w.reader)
	}
	var event struct {
		Type   watch.EventType `json:"type"`
		Object jsontext.Value  `json:"object"`
	}
	err := json.UnmarshalDecode(w.json, &event)
	return event.Type, Raw{Data: event.Object}, err
}

// Close ends the watch, and makes a waiting Next return.
func (w *Watch) Close() {
	w.cancel(nil)
	_ = w.body.Close() // Only read.
}
