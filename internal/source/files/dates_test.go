package files_test

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTableSubtree("A bad date", func(template, key string) {
	DescribeTable("is named in the file's own terms", func(value string) {
		_, err := pipe(fmt.Sprintf(template, value) + "\n")
		Expect(err).To(MatchError(And(
			HavePrefix("standard input:1: "), ContainSubstring(`"`+key+`"`), ContainSubstring("like 2026-03-02T10:00:20Z"),
			Not(MatchRegexp(`unmarshal|Go |2006|time\.Time`)))))
	},
		Entry("as a word", `"yesterday"`),
		Entry("with no zone", `"2026-03-02 10:00:00"`),
		Entry("on a day that there is not", `"2026-02-30T10:00:00Z"`),
		Entry("as a number", `1772445600`),
	)
},
	Entry("in an operator",
		`{"kind":"ClusterOperator","metadata":{"name":"a"},"status":{"conditions":[{"lastTransitionTime":%s}]}}`,
		"status.conditions.0.lastTransitionTime"),
	Entry("in the version",
		`{"kind":"ClusterVersion","metadata":{"name":"version"},"status":{"history":[{"completionTime":%s}]}}`,
		"status.history.0.completionTime"),
	Entry("in a node, as YAML", `kind: Node`+"\n"+`metadata: {name: a, creationTimestamp: %s}`,
		"metadata.creationTimestamp"),
	Entry("in a pod", `{"kind":"Pod","metadata":{"name":"a"},"status":{"startTime":%s}}`, "status.startTime"),
	Entry("in a watch event",
		`{"type":"ADDED","object":{"kind":"ClusterOperator","metadata":{"name":"a","creationTimestamp":%s}}}`,
		"metadata.creationTimestamp"),
	Entry("at an interval's start", `{"items":[{"locator":"clusteroperator/a","from":%s}]}`, "from"),
	Entry("at an interval's end",
		`{"items":[{"locator":"clusteroperator/a","from":"2026-03-02T10:00:00Z","to":%s}]}`, "to"),
)
