package files_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
)

var _ = Describe("Event lines", func() {
	const (
		onset = "Mar 02 10:01:00.000 E clusteroperator/etcd" + down
		span  = "Mar 02 10:02:00.000 - 2s E clusteroperator/dns" + down
	)
	within := func(form string) string {
		return "2026-03-02T11:00:00Z\n" + strings.NewReplacer("ONSET", onset, "SPAN", span).Replace(form) + "\n"
	}
	told := []string{
		"1m0s changed etcd Available=False", "2m0s changed dns Available=False", "2m2s changed dns Available=True",
		"2m2s heartbeat",
	}

	DescribeTable("in another document are a selection, in which a span still has its recovery", func(form string) {
		Expect(story(pipe(within(form)))[3:]).To(Equal(told))
		Expect(must(pipe(within(form))).Events).To(ContainElement(partial(recording.KindOperator)))
	},
		Entry("JSON", "{\n \"errors\": [\n  \"ONSET\",\n  \"SPAN\"\n ]\n}"),
		Entry("JSON on one line", `{"errors":["ONSET","SPAN"]}`),
		Entry("one JSON string", `{"output":"2 events:\nONSET\nSPAN\n"}`),
		Entry("a logger's lines in JSON", `["msg=\"x\" event=\"ONSET\" operator=etcd","event=\"SPAN\""]`),
		Entry("JUnit", "<testsuite>\n<failure>\nONSET\nSPAN\n</failure>"),
		Entry("JUnit with escaped newlines", "<failure>2 events:&#xA;ONSET&#xA;SPAN</failure>"),
		Entry("HTML", "<ul><li>ONSET</li><li>SPAN</li></ul>"),
		Entry("a Markdown fence", "Seen:\n```\nONSET\nSPAN\n```"),
		Entry("a Markdown list", "- `ONSET`\n- SPAN"),
		Entry("a Markdown table", "| 1 | ONSET |\n| 2 | SPAN |"),
		Entry("YAML", "errors: |\n  ONSET\n  SPAN"),
		Entry("CSV", "1,\"ONSET\",x\n2,\"SPAN\",y"),
		Entry("a mail", "> ONSET\n> SPAN"),
	)

	DescribeTable("are no selection", func(form string) {
		Expect(story(pipe(within(form)))[3:]).To(Equal(told))
		Expect(must(pipe(within(form))).Events).NotTo(ContainElement(partial(recording.KindOperator)))
	},
		Entry("in a plain list", "$ cat events.txt\nONSET\n\nSPAN"),
		Entry("after timestamps", "[2026-03-02 11:00:00] ONSET\n11:00:01 | SPAN"),
		Entry("in a build log that also quotes them",
			strings.Repeat(`time="2026-03-02T11:00:00Z" level=info msg="x"`+"\n", 3)+"ONSET\nfail: SPAN"),
	)

	It("that are quoted beside a log count only where they add to it", func() {
		log := eventLog("0s "+begins, "1m etcd"+down, "2m etcd"+up, "9m "+later)
		repeated := fileSet{"log.txt": log, "junit.xml": "<failure>" + onset + "</failure>"}
		Expect(must(load(repeated.folder())).Events).NotTo(ContainElement(partial(recording.KindOperator)))
		added := fileSet{"log.txt": log, "junit.xml": "<failure>" + span + "</failure>"}
		Expect(story(load(added.folder()))).To(ContainElement("2m0s changed dns Available=False"))
	})
})
