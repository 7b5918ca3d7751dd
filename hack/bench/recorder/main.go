// Command recorder measures the monitor beside stock client-go informers, on a
// real API server: outages caught, peak memory, CPU and requests. It needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

// bench is what every measurement needs.
type bench struct {
	monitor, informer, dir string
	rounds, liveFlaps      int
	namespaces             int
}

func main() {
	var b bench
	flag.StringVar(&b.monitor, "monitor", "bin/upgrade-monitor", "the binary to measure")
	flag.IntVar(&b.rounds, "rounds", 3, "how many rounds each median is of")
	flag.IntVar(&b.liveFlaps, "live-flaps", 1000, "how many of the 100,000 flaps go through the API server")
	flag.IntVar(&b.namespaces, "namespaces", 2000, "how many user namespaces tenants makes")
	only := flag.String("only", "outages,nodes,tenants,flaps", "the measurements to make")
	flag.Parse()
	if err := b.run(strings.Split(*only, ",")); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(only []string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	b.dir, err = os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	b.informer = filepath.Join(b.dir, "informer")
	build := exec.CommandContext(ctx, "go", "build", "-o", b.informer, "./hack/bench/informer")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the informer: %w\n%s", err, output)
	}
	for _, m := range []struct {
		name    string
		measure func(context.Context, *testcluster.Cluster) error
	}{{"outages", b.outages}, {"nodes", b.nodes}, {"tenants", b.tenants}, {"flaps", b.flaps}} {
		if slices.Contains(only, m.name) {
			if err := onNewCluster(ctx, m.measure); err != nil {
				return fmt.Errorf("%s: %w", m.name, err)
			}
		}
	}
	return nil
}

func onNewCluster(ctx context.Context, measure func(context.Context, *testcluster.Cluster) error) error {
	cluster, err := testcluster.Start(ctx, testcluster.Options{Logf: log.Printf})
	if err != nil {
		return err
	}
	return errors.Join(measure(ctx, cluster), cluster.Stop())
}

// fatal ends the benchmark when a scripted step fails. The servers die with it.
func fatal(err error) { log.Fatal(err) }

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func against(met bool) string {
	if met {
		return "met"
	}
	return "MISSED"
}
