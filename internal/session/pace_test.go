package session

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

var _ = DescribeTable("The pace of judging",
	func(cost time.Duration, fresh recording.Type, expected bool, wait time.Duration) {
		p, events := pace{at: time.Now(), cost: cost}, []recording.Event{{Type: fresh}}
		Expect(p.due(p.at.Add(wait), events, expected)).To(BeFalse())
		Expect(p.due(p.at.Add(wait+time.Millisecond), events, expected)).To(BeTrue())
	},
	Entry("a small recording with news", time.Millisecond, recording.Changed, false, 100*time.Millisecond),
	Entry("a small recording at rest", time.Millisecond, recording.Heartbeat, false, time.Second/2),
	Entry("a huge recording with news", time.Second, recording.Changed, false, 10*time.Second),
	Entry("a huge recording at rest", time.Second, recording.Heartbeat, false, 5*time.Minute),
	Entry("a huge recording whose window has closed", time.Second, recording.Heartbeat, true, 10*time.Second),
)
