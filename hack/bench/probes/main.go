// Command probes sends an hour of 20 probes' requests at a faster rate, and prints what they cost.
// The server is this process, and the prober a child of it, so that only the prober is measured.
package main

import (
	"context"
	"encoding/pem"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/probe"
)

const (
	probes = 20
	// maxCore is the share of a core that they may take at one request a second.
	maxCore = 0.05
	// maxGrowth allows for the runtime's own caches.
	maxGrowth = 512 << 10
)

var (
	url      = flag.String("url", "", "be the prober, and ask this")
	dir      = flag.String("dir", "", "the prober's folder")
	speed    = flag.Int("speed", 1, "how many times faster than life the prober asks")
	lifelike = flag.Duration("for", time.Hour, "how long its probes would have run")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	var err error
	if *url != "" {
		err = ask()
	} else {
		// Handshakes at the rate of the plain requests would take a whole core.
		err = measure((*httptest.Server).StartTLS, 90*time.Second, 2)
		err = errors.Join(err, measure((*httptest.Server).Start, time.Hour, 25))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func measure(start func(*httptest.Server), length time.Duration, times int) error {
	var requests atomic.Int64
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	start(server)
	defer server.Close()
	folder, err := os.MkdirTemp("", "probes")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // It is temporary.
	if server.TLS != nil {
		authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
		if err := os.WriteFile(filepath.Join(folder, "ca.pem"), authority, 0o600); err != nil {
			return err
		}
	}
	fmt.Printf("%d probes of %s, for %s at %d times the rate:\n", probes, server.URL, length, times)
	args := []string{"-url", server.URL, "-dir", folder, "-for", length.String(), "-speed", fmt.Sprint(times)}
	prober := exec.CommandContext(context.Background(), os.Args[0], args...)
	prober.Stdout, prober.Stderr = os.Stdout, os.Stderr
	if err := prober.Run(); err != nil {
		return err
	}
	each := (prober.ProcessState.UserTime() + prober.ProcessState.SystemTime()) / time.Duration(max(requests.Load(), 1))
	core := probes * each.Seconds()
	fmt.Printf("  %d requests at %s of CPU each, which at one a second is %.2f%% of a core\n",
		requests.Load(), each, 100*core)
	if core >= maxCore {
		return fmt.Errorf("that is over the target of %.0f%%", 100*maxCore)
	}
	return nil
}

func ask() error {
	recorded, err := recording.OpenLog(filepath.Join(*dir, recording.FileName), "", "bench", false)
	if err != nil {
		return err
	}
	defer recorded.Close()
	caFile := filepath.Join(*dir, "ca.pem")
	if _, err := os.Stat(caFile); err != nil {
		caFile = ""
	}
	opts := probe.Options{Now: time.Now, Interval: time.Second / time.Duration(*speed)}
	for i := range probes {
		opts.Targets = append(opts.Targets, probe.Target{Name: fmt.Sprint("probe-", i), URL: *url, CAFile: caFile})
	}
	prober := probe.New(recorded, opts)
	if err := prober.Start(context.Background()); err != nil {
		return err
	}
	defer prober.Stop()
	tenth := *lifelike / time.Duration(*speed) / 10
	first := heapFloor(tenth)
	time.Sleep(8 * tenth)
	last := heapFloor(tenth)
	fmt.Printf("  live heap %d KB in the first tenth, and %d KB in the last; %d events recorded\n",
		first>>10, last>>10, len(recorded.Recording().Events))
	if last > first+maxGrowth {
		return errors.New("memory grew")
	}
	return nil
}

// heapFloor is the least live heap over a time, which leaves out the requests that are under way.
func heapFloor(over time.Duration) uint64 {
	const samples = 30
	least := ^uint64(0)
	for range samples {
		time.Sleep(over / samples)
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		least = min(least, stats.HeapAlloc)
	}
	return least
}
