package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

const (
	allFlaps      = 100_000
	maxFlapMemory = 300
	// maxIdleShare is the share of a core that counts as idle.
	maxIdleShare = 0.01
	idleFor      = 30 * time.Second
)

// flaps measures a monitor that holds 100,000 outages of one operator. An API server
// takes minutes to write that many, so all but liveFlaps are in a recording that it resumes.
func (b *bench) flaps(ctx context.Context, cluster *testcluster.Cluster) error {
	act := cluster.API.Actor(fatal)
	act.Install(testcluster.Installation{})
	dir := filepath.Join(b.dir, "flaps")
	args := []string{"run", "--scope", "all", "--resume", "--artifact-dir", dir}
	first, err := b.start(ctx, cluster, cluster.API.URL, b.monitor, args...)
	if err != nil {
		return err
	}
	if _, err := first.stop(); err != nil {
		return err
	}
	if err := appendFlaps(filepath.Join(dir, recording.FileName), allFlaps-b.liveFlaps); err != nil {
		return err
	}
	monitor, err := b.start(ctx, cluster, cluster.API.URL, b.monitor, args...)
	if err != nil {
		return err
	}
	for i := range b.liveFlaps {
		act.Flip("dns", testcluster.Available, "Flapping", fmt.Sprint("Outage ", i))
		act.Recover("dns", testcluster.Available)
	}
	time.Sleep(idleFor) // The last news is judged meanwhile.
	before := monitor.cpu()
	time.Sleep(idleFor)
	share := (monitor.cpu() - before) / idleFor.Seconds()
	used, err := monitor.stop()
	fmt.Printf("%d flaps, %d of them live, peak memory: %.0f MB (target %d MB: %s)\n",
		allFlaps, b.liveFlaps, used.megabytes, maxFlapMemory, against(used.megabytes < maxFlapMemory))
	fmt.Printf("Idle after them: %.1f%% of a core (target %.0f%%: %s)\n",
		100*share, 100*maxIdleShare, against(share <= maxIdleShare))
	fmt.Printf("From SIGTERM to exit after them: %.1f s (target 10 s: %s)\n",
		used.stopSeconds, against(used.stopSeconds <= 10))
	return err
}

// appendFlaps adds outages of dns that last a microsecond, so that they all lie in the past.
func appendFlaps(path string, count int) error {
	log, err := recording.OpenLog(path, "", "", true)
	if err != nil {
		return err
	}
	events := log.Recording().Events
	dns := slices.IndexFunc(events, func(e recording.Event) bool { return e.Operator != nil && e.Operator.Name == "dns" })
	if dns < 0 {
		return errors.Join(errors.New("the recording lacks dns"), log.Close())
	}
	at, healthy := events[len(events)-1].Time, events[dns].Operator
	for i := range count {
		down := *healthy
		down.Available = recording.Condition{
			Status:  recording.False,
			Reason:  "Flapping",
			Message: fmt.Sprint("Outage ", i),
			Since:   at,
		}
		for _, state := range []*recording.Operator{&down, healthy} {
			at = at.Add(time.Microsecond)
			log.Append(recording.Event{Time: at, Type: recording.Changed, Operator: state})
		}
	}
	return errors.Join(log.Err(), log.Close())
}

// cpu is the time in seconds that the process has run so far.
func (p *process) cpu() (seconds float64) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", p.cmd.Process.Pid)) // The pattern is well formed.
	for _, thread := range threads {
		var nanoseconds float64
		stat, _ := os.ReadFile(thread) // One that has ended counts for nothing.
		_, _ = fmt.Sscan(string(stat), &nanoseconds)
		seconds += nanoseconds / 1e9
	}
	return seconds
}
