package cluster

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
)

// Proxy stands before an API server, to misbehave where a real one can't be made to.
type Proxy struct {
	// URL is its https address. It presents the servers' own certificate.
	URL    string
	server *httptest.Server

	mu       sync.Mutex
	fault    Fault
	requests []*url.URL
}

// Fault answers a request in its own way, or hands it to the server with pass.
type Fault func(w http.ResponseWriter, r *http.Request, pass http.Handler)

// NewProxy starts a proxy that passes everything on to the server at target.
func (c *Cluster) NewProxy(target string) (*Proxy, error) {
	upstream, err := url.Parse(target)
	if err != nil {
		return nil, err
	}
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(c.RESTConfig(target, Admin)))
	if err != nil {
		return nil, err
	}
	quiet := log.New(io.Discard, "", 0)
	pass := &httputil.ReverseProxy{
		Rewrite:       func(r *httputil.ProxyRequest) { r.SetURL(upstream) },
		Transport:     transport,
		FlushInterval: -1,
		ErrorLog:      quiet,
	}
	p := &Proxy{}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		fault := p.fault
		p.requests = append(p.requests, r.URL)
		p.mu.Unlock()
		if fault == nil {
			pass.ServeHTTP(w, r)
		} else {
			fault(w, r, pass)
		}
	}))
	p.server.EnableHTTP2, p.server.Config.ErrorLog = true, quiet
	p.server.TLS = &tls.Config{Certificates: []tls.Certificate{c.Certificate()}}
	p.server.StartTLS()
	p.URL = p.server.URL
	return p, nil
}

// Break drops every connection, and meets new requests with the fault, or with
// nil passes them on.
func (p *Proxy) Break(fault Fault) {
	p.Set(fault)
	p.server.CloseClientConnections()
}

// Set is Break that leaves open watches alone.
func (p *Proxy) Set(fault Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fault = fault
}

// Requests lists what has been asked so far.
func (p *Proxy) Requests() []*url.URL {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

// Close stops the proxy.
func (p *Proxy) Close() {
	p.Break(Refuse(http.StatusServiceUnavailable))
	p.server.Close()
}

// Refuse answers with an API error.
func Refuse(code int) Fault {
	status := apierrors.NewGenericServerResponse(code, "get", schema.GroupResource{}, "", "", 0, false).Status()
	status.Kind, status.APIVersion = "Status", "v1"
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(code)
		_ = json.NewEncoder(w).Encode(status) // The client may have left.
	}
}

// Link is a TCP relay that can be stalled, as a network partition does: the
// connections stay open, and nothing gets through.
type Link struct {
	// Address is the host:port to connect to.
	Address  string
	listener net.Listener
	flowing  sync.RWMutex
}

// NewLink starts a relay to a loopback host:port.
func NewLink(ctx context.Context, target string) (*Link, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	l := &Link{Address: listener.Addr().String(), listener: listener}
	go func() {
		for {
			in, err := listener.Accept()
			if err != nil {
				return
			}
			out, err := new(net.Dialer).DialContext(context.WithoutCancel(ctx), "tcp", target)
			if err != nil {
				_ = in.Close() // The client sees the failure.
				continue
			}
			go l.relay(in, out)
			go l.relay(out, in)
		}
	}()
	return l, nil
}

func (l *Link) relay(from, to net.Conn) {
	defer to.Close()
	buf := make([]byte, 32<<10)
	for {
		n, readErr := from.Read(buf)
		l.flowing.RLock()
		_, writeErr := to.Write(buf[:n])
		l.flowing.RUnlock()
		if readErr != nil || writeErr != nil {
			return
		}
	}
}

// Stall holds all traffic back until the function that it returns is called.
func (l *Link) Stall() (release func()) {
	l.flowing.Lock()
	return sync.OnceFunc(l.flowing.Unlock)
}

// Close stops accepting connections.
func (l *Link) Close() error { return l.listener.Close() }
