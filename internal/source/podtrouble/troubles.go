package podtrouble

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

const (
	crashLoopBackOff = "CrashLoopBackOff"
	evictedByAPI     = "EvictionByEvictionAPI"
	// sameLoop is the longest pause between crashes of one loop. The kubelet
	// resets its back-off after as long.
	sameLoop = 10 * time.Minute
	// stable is how long a container must stay up for its loop to be recorded as
	// over. Should it keep crashing within sameLoop, the loop goes on after all.
	stable = 2 * time.Minute
	// crashesInLoop is how many restarts make a loop whose back-off was never seen.
	crashesInLoop = 3
)

var imagePullFailures = []string{"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull"}

// plainTroubles are those that need no history to tell.
func plainTroubles(pod *corev1.Pod) []recording.Trouble {
	status := &pod.Status
	if status.Phase == corev1.PodFailed && (status.Reason == "Evicted" || strings.HasPrefix(status.Reason, "OutOf")) {
		return []recording.Trouble{{Kind: recording.Failed, Reason: text.Clean(status.Reason, 100)}}
	}
	var troubles []recording.Trouble
	for _, c := range status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse && c.Reason == corev1.PodReasonUnschedulable {
			since := c.LastTransitionTime.UTC()
			troubles = append(troubles, recording.Trouble{Kind: recording.Unschedulable, Reason: c.Reason, Since: since})
		}
		if c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue && c.Reason == evictedByAPI {
			troubles = append(troubles, recording.Trouble{Kind: recording.Evicted, Reason: c.Reason})
		}
	}
	for _, c := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		if waiting := c.State.Waiting; waiting != nil && slices.Contains(imagePullFailures, waiting.Reason) {
			troubles = append(troubles, recording.Trouble{Kind: recording.ImagePull, Container: c.Name, Reason: waiting.Reason})
		}
	}
	return troubles
}

// container follows one container's crashes. A crash-looping container is
// Running or Completed for part of each round, so its state alone won't do.
type container struct {
	restarts int
	// firstCrash began the present series of crashes.
	firstCrash time.Time
	crashes    int
	// loopSince is set once the series counts as a loop.
	loopSince time.Time
	// upSince is when it last came up, or zero while it is down.
	upSince time.Time
	// finished is set if it is not going to run again.
	finished bool
	// lastTermination is the reason for which it last ended.
	lastTermination string
}

func (p *pod) observeContainers(pod *corev1.Pod, now time.Time) {
	over := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	for i, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		c := p.containers[status.Name]
		if c == nil {
			c = &container{restarts: int(status.RestartCount)}
			p.containers[status.Name] = c
		}
		succeeded := status.State.Terminated != nil && status.State.Terminated.ExitCode == 0
		c.finished = over || (succeeded && i < len(pod.Status.InitContainerStatuses))
		c.observe(&status, now)
	}
}

// observe follows a container's crash loop. The kubelet shows CrashLoopBackOff only
// between attempts, so restarts count too, and only time spent up ends a loop.
func (c *container) observe(status *corev1.ContainerStatus, now time.Time) {
	backingOff := status.State.Waiting != nil && status.State.Waiting.Reason == crashLoopBackOff
	restarted := max(int(status.RestartCount)-c.restarts, 0)
	c.restarts = int(status.RestartCount)
	if ended := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated); ended != nil {
		c.lastTermination = text.Clean(ended.Reason, 100)
	}
	if backingOff || restarted > 0 {
		// Time spent down is no pause: a loop that is backing off is still a loop.
		up := now.Sub(cmp.Or(c.upSince, now))
		switch {
		case c.firstCrash.IsZero() || up > sameLoop:
			c.firstCrash, c.crashes, c.loopSince = now, 0, time.Time{}
		case up >= stable:
			c.loopSince = time.Time{}
		}
		c.crashes += restarted
		c.upSince = time.Time{}
		if c.crashes >= crashesInLoop {
			c.loopSince = c.firstCrash
		} else if backingOff {
			c.loopSince = cmp.Or(c.loopSince, now)
		}
	}
	// A container that has just died is taken to be up until its restart shows.
	if c.upSince.IsZero() && !backingOff && (status.State.Terminated == nil || c.finished) {
		c.upSince = now
	}
}

// loop returns the container's crash loop, with Until set if it is over.
func (c *container) loop(name string, now time.Time, final bool) (recording.Trouble, bool) {
	loop := recording.Trouble{
		Kind: recording.CrashLoop, Container: name, Reason: crashLoopBackOff, Restarts: c.restarts,
		LastTermination: c.lastTermination, Since: c.loopSince,
	}
	if !c.upSince.IsZero() && (final || c.finished || now.Sub(c.upSince) >= stable) {
		loop.Until = c.upSince
	}
	return loop, !c.loopSince.IsZero()
}
