package cli

import (
	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/gomega"
)

var _ = ginkgo.DescribeTable("The memory limit under a ceiling of 200", func(live, limit int) {
	gomega.Expect(memoryLimit(int64(live), 200)).To(gomega.BeEquivalentTo(limit))
},
	ginkgo.Entry("is the ceiling for a small heap", 5, 200),
	ginkgo.Entry("leaves a heap that is near it room to grow", 192, 204),
	ginkgo.Entry("gives way to a heap that is past it", 1000, 2000),
)
