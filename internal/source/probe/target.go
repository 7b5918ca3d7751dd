package probe

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"syscall"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const (
	defaultTimeout = time.Second
	// apiPath is a small list, which goes to etcd and needs no further permission. /readyz
	// would not do: a server that is shutting down fails it while it still serves.
	apiPath = "/apis/config.openshift.io/v1/infrastructures"
)

// Target is something to ask.
type Target struct {
	Name string
	// URL is empty for the API server.
	URL string
	// CAFile, if set, holds the only authorities to trust.
	CAFile string
	// Timeout is how long an answer may take. The default is a second.
	Timeout time.Duration
}

// Check reports whether the target's own settings can be used. It asks nothing.
func (t *Target) Check() error {
	if t.URL == "" {
		return nil
	}
	_, err := t.endpoint(nil)
	return err
}

// endpoint is a target that is ready to be asked. A bare transport follows no redirect.
type endpoint struct {
	url       *url.URL
	transport http.RoundTripper
	timeout   time.Duration
}

// newTransport bounds the dial and the handshake itself: they go on after their request has been given up.
func (e *endpoint) newTransport(trust *tls.Config) *http.Transport {
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, TLSClientConfig: trust, DisableKeepAlives: true,
		DialContext: (&net.Dialer{Timeout: e.timeout}).DialContext, TLSHandshakeTimeout: e.timeout,
		Protocols: onlyHTTP1(), MaxResponseHeaderBytes: 1 << 20,
	}
}

// onlyHTTP1 keeps requests that overlap from sharing a connection.
func onlyHTTP1() *http.Protocols {
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return &protocols
}

func (t *Target) endpoint(cluster func() (*rest.Config, error)) (*endpoint, error) {
	e := &endpoint{timeout: cmp.Or(t.Timeout, defaultTimeout)}
	var err error
	if t.URL == "" {
		err = e.aimAtAPI(cluster)
	} else {
		err = e.aimAt(t.URL, t.CAFile)
	}
	if err != nil {
		return nil, fmt.Errorf("probe %s: %w", t.Name, err)
	}
	return e, nil
}

func (e *endpoint) aimAt(address, caFile string) (err error) {
	e.url, err = url.Parse(address)
	if err != nil {
		return errors.New("its URL cannot be read") // The error would quote it.
	}
	e.url.User = nil
	trust := &tls.Config{}
	e.transport = e.newTransport(trust)
	if caFile == "" {
		return nil
	}
	authorities, err := os.ReadFile(caFile)
	if err != nil {
		return fmt.Errorf("cannot read its caFile: %w; give a path from the policy file's folder", err)
	}
	trust.RootCAs = x509.NewCertPool()
	if !trust.RootCAs.AppendCertsFromPEM(authorities) {
		return fmt.Errorf("its caFile %s holds no certificate; give one in PEM", caFile)
	}
	return nil
}

func (e *endpoint) aimAtAPI(cluster func() (*rest.Config, error)) error {
	config, err := cluster()
	if err != nil {
		return err
	}
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return err
	}
	e.url = server.JoinPath(apiPath)
	e.url.RawQuery = "limit=1"
	trust, err := rest.TLSConfigFor(config)
	if err != nil {
		return err
	}
	transport := e.newTransport(trust)
	if config.Dial != nil {
		transport.DialContext = config.Dial
	}
	if config.Proxy != nil {
		transport.Proxy = config.Proxy
	}
	e.transport, err = rest.HTTPWrappersForConfig(config, transport)
	return err
}

// origin is as much of the URL as may be shown.
func (e *endpoint) origin() string { return text.Line(e.url.Scheme+"://"+e.url.Host, 300) }

// ask returns nil if the endpoint is up. It reads no body.
func (e *endpoint) ask(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, e.timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.url.String(), nil)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", "upgrade-monitor-probe")
	response, err := e.transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusInternalServerError {
		return serverError(response.StatusCode)
	}
	return nil
}

type serverError int

func (code serverError) Error() string { return fmt.Sprintf("it answered %d", int(code)) }

func untrusted(err error) bool {
	_, is := errors.AsType[*tls.CertificateVerificationError](err)
	return is
}

// describe uses words of its own, since an error can quote the URL or what the server sent.
func (e *endpoint) describe(err error) string {
	var (
		code    serverError
		lookup  *net.DNSError
		network net.Error
		system  syscall.Errno
	)
	switch {
	case errors.As(err, &code):
		return code.Error()
	case errors.As(err, &lookup):
		return "its host's name could not be looked up"
	case errors.As(err, &network) && network.Timeout():
		return "no answer within " + text.Duration(e.timeout)
	case untrusted(err):
		return "its certificate is not trusted"
	case errors.As(err, &system):
		return system.Error()
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "the connection was closed"
	}
	return "it gave no valid answer"
}
