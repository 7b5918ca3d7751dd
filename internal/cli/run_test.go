package cli_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli"
	"github.com/upgrade-conformance/upgrade-monitor/internal/version"
)

var _ = It("--start-timeout outlasts by far the ten minutes that `rosa upgrade cluster` waits", func() {
	run, _, err := cli.New().Find([]string{"run"})
	Expect(err).NotTo(HaveOccurred())
	Expect(run.Flags().GetDuration("start-timeout")).To(BeNumerically(">=", 20*time.Minute))
})

var _ = It("version prints what --version does", func() {
	Expect(succeeding("version").Stdout).To(And(
		Equal("upgrade-monitor version "+version.String()+"\n"), Equal(succeeding("--version").Stdout)))
})
