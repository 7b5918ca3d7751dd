package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// reconnect is longer than either's longest back-off.
const reconnect = 65 * time.Second

// outages scripts 20 outages, ten of them while the watched server is down. Then
// it times a SIGTERM with the server frozen.
func (b *bench) outages(ctx context.Context, cluster *testcluster.Cluster) error {
	other, err := cluster.AddAPIServer(ctx, testcluster.ServerOptions{})
	if err != nil {
		return err
	}
	act := other.Actor(fatal)
	act.Install(testcluster.Installation{})
	monitor, informer, err := b.startBoth(ctx, cluster)
	if err != nil {
		return err
	}
	for i := range 20 {
		switch i {
		case 5:
			cluster.API.Kill()
		case 15:
			if err := cluster.API.Start(ctx); err != nil {
				return err
			}
			time.Sleep(reconnect)
		}
		act.Flip("dns", testcluster.Available, fmt.Sprint("Outage", i), "")
		time.Sleep(time.Duration([]int{50, 200, 1000, 3000}[i%4]) * time.Millisecond)
		act.Recover("dns", testcluster.Available)
	}
	time.Sleep(time.Second)
	cluster.API.Freeze()
	used, monitorErr := monitor.stop()
	_, informerErr := informer.stop()
	var r result.Result
	if err := errors.Join(monitorErr, informerErr, json.Unmarshal(monitor.stdout.Bytes(), &r)); err != nil {
		return err
	}
	caught := 0
	for _, c := range r.Cases {
		if c.Rule == "available" {
			caught += len(c.Findings)
		}
	}
	fmt.Printf("Outages caught of 20, ten of them with the watched server down: monitor %d, informer %s (target 20: %s)\n",
		caught, strings.TrimSpace(informer.stdout.String()), against(caught == 20))
	fmt.Printf("From SIGTERM to exit, with the server frozen: %.1f s (target 10 s: %s)\n",
		used.stopSeconds, against(used.stopSeconds <= 10))
	return nil
}

func (b *bench) startBoth(ctx context.Context, cluster *testcluster.Cluster) (monitor, informer *process, err error) {
	monitor, err = b.startMonitor(ctx, cluster, cluster.API.URL)
	if err == nil {
		informer, err = b.start(ctx, cluster, cluster.API.URL, b.informer)
	}
	return monitor, informer, err
}
