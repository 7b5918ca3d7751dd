package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/upgrade-conformance/upgrade-monitor/internal/source/cluster/apiclient"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

func isExpired(err error) bool { return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) }

func isTimeout(err error) bool {
	var timeout net.Error
	return errors.Is(err, context.DeadlineExceeded) || (errors.As(err, &timeout) && timeout.Timeout())
}

// aboutCredentials reports whether a fresh kubeconfig might help.
func aboutCredentials(err error) bool {
	var untrusted *tls.CertificateVerificationError
	var op *net.OpError
	rejected := errors.As(err, &op) && op.Op == "remote error"
	return apierrors.IsUnauthorized(err) || apierrors.IsForbidden(err) || errors.As(err, &untrusted) || rejected
}

// describe words a failure for the recording. It leaves out the server's own
// text and the URL, which can quote credentials.
func describe(err error) string {
	var status apierrors.APIStatus
	var request *url.Error
	var op *net.OpError
	switch {
	case apierrors.IsUnauthorized(err):
		return "the server rejected the credentials (401 Unauthorized); log in again"
	case errors.As(err, &status):
		code := int(status.Status().Code)
		return fmt.Sprintf("the server answered %d %s", code, http.StatusText(code))
	case isTimeout(err):
		return "the server did not answer in time"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "the connection was closed"
	case errors.As(err, &op):
		err = op.Err
	case errors.As(err, &request):
		err = request.Err
	}
	return text.Line(text.Redact(err.Error()), 300)
}

// prepareRetry does what might make the next request succeed.
func prepareRetry(client *apiclient.Client, err error) {
	if aboutCredentials(err) {
		client.Refresh()
	}
	if isTimeout(err) {
		client.Disconnect()
	}
}

// backoff spaces out retries, with jitter so that watches don't return in step.
type backoff struct {
	max  time.Duration
	next time.Duration
}

const firstBackoff = 200 * time.Millisecond

func (b *backoff) reset() { b.next = 0 }

// after returns how long to wait after a failure.
func (b *backoff) after(err error) time.Duration {
	ceiling := min(max(b.next, firstBackoff), b.max)
	b.next = 2 * ceiling
	wait := ceiling/2 + rand.N(ceiling/2)
	if seconds, ok := apierrors.SuggestsClientDelay(err); ok {
		wait = max(wait, min(time.Duration(seconds)*time.Second, time.Minute)+wait/4)
	}
	return wait
}

// sleep waits for d, or until ctx ends or wake fires.
func sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
	case <-timer.C:
	case <-wake:
	}
}
