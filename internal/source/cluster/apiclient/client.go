// Package apiclient lists and watches, and can do nothing else. It hands over
// one undecoded object at a time, so that a list is never held whole, and it
// never retries: what a failure means is the recorder's business.
package apiclient

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	"github.com/openshift/client-go/config/clientset/versioned/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"
	"k8s.io/client-go/util/flowcontrol"
)

// Walking back takes a request per revision, so the default 5 a second is too slow.
const (
	requestsPerSecond = 200
	requestBurst      = 200
)

// Resource is a collection of objects.
type Resource struct {
	// Group is empty for the core group. The version is always v1.
	Group, Plural string
	Namespace     string
	// Name, if set, narrows the collection to one object.
	Name string
	// Node, if set, narrows pods to those on one node.
	Node string
	// Cached is set for a list that may lag a little. The server then answers from
	// memory and in one piece, and does not go through etcd.
	Cached bool
	// Protobuf is set for built-in kinds, which are cheaper to read that way.
	Protobuf bool
	// Batched is set for a busy kind, whose watch may deliver up to batchPause late.
	Batched bool
}

// String names the resource as RBAC does.
func (r Resource) String() string {
	if r.Group == "" {
		return r.Plural
	}
	return r.Plural + "." + r.Group
}

// Raw is an undecoded object. Its bytes are valid only until the next is read.
type Raw struct {
	Data     []byte
	Protobuf bool
}

// Client is a connection to a cluster that outlives its credentials.
type Client struct {
	// Clock follows the server's clock.
	Clock *Clock

	load    func() (*rest.Config, error)
	timeout time.Duration
	dialer  *connrotation.Dialer
	limiter flowcontrol.RateLimiter

	mu sync.Mutex
	// batched has connections of its own, for the watches of Batched resources.
	rest, batched rest.Interface
	host          string
	loaded        time.Time
}

// New returns a client that has no configuration until Reload succeeds.
// timeout bounds each page of a list and the opening of a watch.
func New(load func() (*rest.Config, error), timeout time.Duration) *Client {
	return &Client{
		Clock:   &Clock{},
		load:    load,
		timeout: timeout,
		dialer:  connrotation.NewDialer((&net.Dialer{Timeout: timeout, KeepAlive: 30 * time.Second}).DialContext),
		limiter: flowcontrol.NewTokenBucketRateLimiter(requestsPerSecond, requestBurst),
	}
}

// Reload reads the configuration afresh.
func (c *Client) Reload() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.reload("")
}

// Refresh picks up rotated credentials. It keeps the old ones if the
// configuration is unreadable just now, or has been pointed at another server.
func (c *Client) Refresh() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.loaded) > time.Second/4 { // Every kind fails at once; one reload serves them all.
		_ = c.reload(c.host)
	}
}

func (c *Client) reload(onlyHost string) error {
	c.loaded = time.Now()
	config, err := c.load()
	if err != nil || (onlyHost != "" && config.Host != onlyHost) {
		return err
	}
	config = rest.CopyConfig(config)
	config.UserAgent = "upgrade-monitor"
	// This is what the typed client sets. That one links in every Kubernetes API group,
	// which takes the monitor past its target for memory.
	config.GroupVersion, config.APIPath = &configv1.GroupVersion, "/apis"
	config.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
	config.Timeout = 0
	config.RateLimiter = c.limiter
	config.WarningHandler = rest.NoWarnings{}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return clockReader{next, c.Clock} })
	batchedConfig := rest.CopyConfig(config)
	if config.Dial == nil && config.Transport == nil {
		config.Dial = c.dialer.DialContext
		// With one watch to a connection, HTTP/2 would only add its flow control.
		batchedConfig.Dial, batchedConfig.NextProtos = c.dialBatched, []string{"http/1.1"}
	}
	prompt, promptErr := rest.RESTClientFor(config)
	batched, batchedErr := rest.RESTClientFor(batchedConfig)
	if err := cmp.Or(promptErr, batchedErr); err != nil {
		return fmt.Errorf("the kubeconfig cannot be used: %w", err)
	}
	c.rest, c.batched, c.host = prompt, batched, config.Host
	return nil
}

// Host is the server's address.
func (c *Client) Host() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.host
}

// Disconnect drops every connection, so that none that is dead gets used again.
func (c *Client) Disconnect() { c.dialer.CloseAll() }

// get sends the package's only kind of request. params are keys and values in turn.
func (c *Client) get(ctx context.Context, r Resource, batched bool, params ...string) (io.ReadCloser, error) {
	c.mu.Lock()
	client := c.rest
	if batched {
		client = c.batched
	}
	c.mu.Unlock()
	request := client.Get().MaxRetries(0)
	path := []string{"/api/v1"}
	if r.Group != "" {
		path = []string{"/apis", r.Group, "v1"}
	}
	if r.Namespace != "" {
		path = append(path, "namespaces", r.Namespace)
	}
	request.AbsPath(append(path, r.Plural)...).SetHeader("Accept", "application/json")
	if r.Protobuf {
		request.SetHeader("Accept", "application/vnd.kubernetes.protobuf, application/json")
	}
	if r.Name != "" {
		request.Param("fieldSelector", "metadata.name="+r.Name)
	}
	if r.Node != "" {
		request.Param("fieldSelector", "spec.nodeName="+r.Node)
	}
	for i := 0; i < len(params); i += 2 {
		if params[i+1] != "" {
			request.Param(params[i], params[i+1])
		}
	}
	return stream(ctx, request)
}

// stream returns when ctx ends, even if a credential plugin, which knows no
// context, is stuck.
func stream(ctx context.Context, request *rest.Request) (io.ReadCloser, error) {
	type answer struct {
		body io.ReadCloser
		err  error
	}
	answered := make(chan answer, 1)
	go func() {
		body, err := request.Stream(ctx) // A body that comes too late is closed with ctx.
		answered <- answer{body, err}
	}()
	select {
	case a := <-answered:
		return a.body, a.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
