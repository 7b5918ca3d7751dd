package recording_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

var _ = DescribeTable("A job's URL loses its credentials, and nothing else",
	func(given, kept string) { Expect(recording.Job{URL: given}.Clean().URL).To(Equal(kept)) },
	Entry(nil, "https://me:hunter2@ci.example/job/7", "https://ci.example/job/7"),
	Entry(nil, "https://ci.example/job?build=7&token=hunter2", "https://ci.example/job?build=7"),
	Entry(nil, "https://ci.example/job/7;jsessionid=hunter2", "https://ci.example/job/7"),
)
