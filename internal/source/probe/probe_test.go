package probe

import (
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

func TestProbe(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Probe")
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// follow asks a made-up server for a minute of a bubble's time, and returns what was recorded.
func follow(t *testing.T, now func() time.Time, server func(*http.Request) error) []recording.Event {
	log, err := recording.OpenLog(filepath.Join(t.TempDir(), recording.FileName), "", "test", false)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	defer log.Close()
	p := probe{Prober: New(log, Options{Now: now}), endpoint: &endpoint{url: &url.URL{}, timeout: defaultTimeout}}
	p.endpoint.transport = roundTripper(func(r *http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, server(r)
	})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute+time.Second/2)
	defer cancel()
	p.run(ctx, func() {})
	return log.Recording().Events
}

func states(events []recording.Event) (all []recording.ProbeState) {
	for _, e := range events {
		all = append(all, e.Probe.State)
	}
	return all
}

func TestOutagesAreMeasuredToWithinASecond(t *testing.T) {
	failures := map[string]func(r *http.Request, left time.Duration) error{
		"refused": func(*http.Request, time.Duration) error { return syscall.ECONNREFUSED },
		"dropped": func(r *http.Request, _ time.Duration) error { <-r.Context().Done(); return r.Context().Err() },
		"frozen": func(r *http.Request, left time.Duration) error {
			select {
			case <-time.After(left):
				return nil
			case <-r.Context().Done():
				return r.Context().Err()
			}
		},
	}
	lengths := []time.Duration{2 * time.Second, 2490 * time.Millisecond, 2990 * time.Millisecond, 31 * time.Second}
	for name, fail := range failures {
		for begin := 5050 * time.Millisecond; begin < 6*time.Second; begin += 150 * time.Millisecond {
			for _, length := range lengths {
				synctest.Test(t, func(t *testing.T) {
					start := time.Now()
					events := follow(t, time.Now, func(r *http.Request) error {
						if at := time.Since(start); at >= begin && at < begin+length {
							return fail(r, begin+length-at)
						}
						return nil
					})
					g, about := NewWithT(t), fmt.Sprint(name, " at ", begin, " for ", length)
					g.Expect(states(events)).To(Equal([]recording.ProbeState{"up", "down", "up", "unseen"}), about)
					g.Expect(events[2].Time.Sub(events[1].Time)).To(BeNumerically("~", length, time.Second), about)
				})
			}
		}
	}
}

func TestSleepIsUnseen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		now := func() time.Time {
			if time.Since(start) > 10500*time.Millisecond {
				return time.Now().Add(time.Hour)
			}
			return time.Now()
		}
		events := follow(t, now, func(r *http.Request) error {
			if time.Since(start) == 10*time.Second { // It is under way when the machine falls asleep.
				<-r.Context().Done()
			}
			return r.Context().Err()
		})
		g := NewWithT(t)
		g.Expect(states(events)).To(Equal([]recording.ProbeState{"up", "unseen", "up", "unseen"}))
		g.Expect(events[2].Time.Sub(events[1].Time)).To(BeNumerically("~", time.Hour, 3*time.Second))
	})
}

var _ = Describe("A target", func() {
	ask := func(ctx context.Context, target Target) string {
		target.Timeout = time.Minute
		e, err := target.endpoint(nil)
		Expect(err).NotTo(HaveOccurred())
		if err := e.ask(ctx); err != nil {
			return e.describe(err)
		}
		return "up"
	}

	DescribeTable("that answers", func(ctx context.Context, code int, want string) {
		var requests atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			requests.Add(1)
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(code)
		}))
		defer server.Close()
		Expect(ask(ctx, Target{URL: server.URL})).To(Equal(want))
		Expect(requests.Load()).To(BeEquivalentTo(1))
	}, Entry(nil, 200, "up"), Entry(nil, 302, "up"), Entry(nil, 403, "up"), Entry(nil, 503, "it answered 503"))

	It("gets a new connection each time, and no password", func(ctx context.Context) {
		var connections, passwords atomic.Int32
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			passwords.Add(int32(len(r.Header.Values("Authorization"))))
		}))
		server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
			if state == http.StateNew {
				connections.Add(1)
			}
		}
		server.Start()
		defer server.Close()
		address := server.Listener.Addr().String()
		e, err := (&Target{URL: "http://me:secret@" + address + "/secret?key=secret", Timeout: time.Minute}).endpoint(nil)
		Expect(err).NotTo(HaveOccurred())
		Expect([]error{e.ask(ctx), e.ask(ctx), e.ask(ctx)}).To(HaveEach(Succeed()))
		Expect([]int32{connections.Load(), passwords.Load()}).To(Equal([]int32{3, 0}))
		Expect(e.origin()).To(Equal("http://" + address))
	})

	It("that never finishes a handshake is left with no connection", func(ctx context.Context) {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		Expect(err).NotTo(HaveOccurred())
		defer listener.Close()
		e, err := (&Target{URL: "https://" + listener.Addr().String()}).endpoint(nil)
		Expect(err).NotTo(HaveOccurred())
		Expect(e.describe(e.ask(ctx))).To(Equal("no answer within 1s"))
		connection, err := listener.Accept()
		Expect(err).NotTo(HaveOccurred())
		defer connection.Close()
		Expect(connection.SetDeadline(time.Now().Add(time.Minute))).To(Succeed())
		Expect(io.ReadAll(connection)).Error().NotTo(HaveOccurred())
	})

	It("that is slow to answer does not hold up a run that is told to stop", func(ctx context.Context) {
		starting, signal := context.WithCancel(ctx)
		defer signal()
		server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			signal()
			<-r.Context().Done()
		}))
		defer server.Close()
		log, err := recording.OpenLog(filepath.Join(GinkgoT().TempDir(), recording.FileName), "", "test", false)
		Expect(err).NotTo(HaveOccurred())
		defer log.Close()
		prober := New(log, Options{Targets: []Target{{Name: "shop", URL: server.URL, Timeout: time.Minute}}, Now: time.Now})
		defer prober.Stop()
		Expect(prober.Start(starting)).To(Succeed())
		Expect(log.Recording().Events).To(BeEmpty())
	})

	It("is trusted only by its CA file", func(ctx context.Context) {
		server := httptest.NewTLSServer(http.NotFoundHandler())
		defer server.Close()
		target := Target{URL: server.URL}
		Expect(ask(ctx, target)).To(Equal("its certificate is not trusted"))
		target.CAFile = filepath.Join(GinkgoT().TempDir(), "ca.pem")
		Expect(target.Check()).To(MatchError(ContainSubstring("cannot read its caFile")))
		authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
		Expect(os.WriteFile(target.CAFile, authority, 0o600)).To(Succeed())
		Expect(ask(ctx, target)).To(Equal("up"))
	})
})
