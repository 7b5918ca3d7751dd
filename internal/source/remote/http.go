package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/upgrade-conformance/upgrade-monitor/internal/version"
)

const (
	maxTries     = 5
	maxRedirects = 10
	// maxRetryAfter bounds the wait that a server may ask for, in seconds.
	maxRetryAfter = 60
)

// request is one GET. It never carries a credential of ours: no login, cookie or referrer.
type request struct {
	url string
	// name stands for the URL in messages.
	name string
	// gzip asks for the content compressed. It is never uncompressed on the way.
	gzip bool
	// redirects is whether they are followed.
	redirects bool
}

// statusError is an answer other than 200.
type statusError int

func (e statusError) Error() string {
	answer := fmt.Sprintf("the server answered %d %s", int(e), http.StatusText(int(e)))
	switch e {
	case http.StatusUnauthorized, http.StatusForbidden:
		return answer + "; no credentials are ever sent, so download private files yourself and name their folder"
	case http.StatusNotFound, http.StatusGone:
		return answer + "; check the URL, and whether the files have expired"
	}
	return answer
}

func (e statusError) worthRetrying() bool {
	return e == http.StatusRequestTimeout || e == http.StatusTooManyRequests ||
		e >= 500 && e != http.StatusNotImplemented
}

func hasStatus(err error, status int) bool { return errors.Is(err, statusError(status)) }

// get hands the response to read, and starts again if either fails in a way that
// may pass. read marks any other error of its own as backoff.Permanent.
func (c *Client) get(ctx context.Context, r request, read func(*http.Response) error) error {
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.Multiplier = c.firstWait, 2
	tries := 0
	_, err := backoff.Retry(ctx,
		func() (struct{}, error) {
			tries++
			return struct{}{}, c.try(ctx, r, read)
		},
		backoff.WithBackOff(waits), backoff.WithMaxTries(maxTries), backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(err error, _ time.Duration) { c.progress.say("%s: %v; trying again", r.name, err) }))
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if err != nil && tries == maxTries {
		return fmt.Errorf("%w (tried %d times)", err, tries)
	}
	return err
}

func (c *Client) try(ctx context.Context, r request, read func(*http.Response) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(c.maxSilence, func() {
		cancel(fmt.Errorf("the server sent nothing for %s", c.maxSilence))
	})
	defer silence.Stop()

	response, err := c.send(ctx, r)
	if err == nil {
		defer response.Body.Close()
		response.Body = watchedBody{response.Body, func() { silence.Reset(c.maxSilence) }}
		err = refusalIn(response)
	}
	if err == nil {
		err = read(response)
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the download was cut off")
	}
	return err
}

func (c *Client) send(ctx context.Context, r request) (*http.Response, error) {
	get, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url, nil)
	if err != nil {
		return nil, backoff.Permanent(errors.New("this is not a valid URL"))
	}
	get.Header.Set("User-Agent", "upgrade-monitor/"+version.String())
	get.Header.Set("Accept-Encoding", "identity")
	if r.gzip {
		get.Header.Set("Accept-Encoding", "gzip")
	}
	client := http.Client{Transport: c.transport, CheckRedirect: r.checkRedirect}
	response, err := client.Do(get)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err // The rest quotes the URL, with its query.
	}
	lookup, _ := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if untrusted || lookup != nil && lookup.IsNotFound {
		return nil, backoff.Permanent(err)
	}
	return response, err
}

func (r request) checkRedirect(next *http.Request, via []*http.Request) error {
	switch {
	case !r.redirects:
		return http.ErrUseLastResponse
	case len(via) > maxRedirects:
		return backoff.Permanent(fmt.Errorf("it redirects more than the limit of %d times", maxRedirects))
	case via[len(via)-1].URL.Scheme == "https" && next.URL.Scheme != "https":
		return backoff.Permanent(errors.New("it redirects from https to an address that is not encrypted"))
	}
	next.URL.User = nil
	next.Header.Del("Referer") // It would hand the first URL's query to the next host.
	return nil
}

func refusalIn(response *http.Response) error {
	status := statusError(response.StatusCode)
	if status == http.StatusOK {
		return nil
	}
	if !status.worthRetrying() {
		return backoff.Permanent(status)
	}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil && seconds > 0 {
		return fmt.Errorf("%w: %w", status, backoff.RetryAfter(min(seconds, maxRetryAfter)))
	}
	return status
}

// watchedBody reports each sign of life.
type watchedBody struct {
	io.ReadCloser
	alive func()
}

func (b watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.alive()
	return n, err
}
