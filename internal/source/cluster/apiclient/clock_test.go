package apiclient

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The clock", func() {
	var clock *Clock
	// receive takes in a response from a server that is ahead of the true time.
	receive := func(ahead time.Duration) {
		now := time.Now()
		clock.observe(now.Add(ahead).Truncate(time.Second), now, now)
	}
	ahead := func(by time.Duration) OmegaMatcher { return BeTemporally("~", time.Now().Add(by), time.Minute) }

	BeforeEach(func() {
		clock = &Clock{}
		receive(7 * time.Minute)
	})

	It("catches up after the machine slept, once the server confirms it", func() {
		before := clock.Skew()
		clock.slept = time.Hour
		Expect(before - clock.Skew()).To(BeNumerically("~", time.Hour, time.Minute))
		receive(67 * time.Minute)
		Expect(clock.Now()).To(ahead(67 * time.Minute))
	})

	It("stays put when only the local clock, or only one server's, jumps", func() {
		clock.slept = time.Hour
		receive(7 * time.Minute)
		receive(40 * time.Minute)
		Expect(clock.Now()).To(ahead(7 * time.Minute))
	})

	It("goes on running from a recording that is ahead of the server", func() {
		clock = &Clock{}
		clock.ContinueFrom(time.Now().Add(time.Hour).Round(0))
		receive(0)
		first := clock.Now()
		Expect(first).To(ahead(time.Hour))
		Eventually(clock.Now).Should(BeTemporally(">", first))
	})
})
