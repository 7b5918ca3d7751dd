package e2e_test

import (
	"encoding/json"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

// request is an entry of the shared cluster's audit log.
type request struct {
	Verb string `json:"verb"`
	URI  string `json:"requestURI"`
}

// auditRequests returns a function that lists the unprivileged users' requests
// to the shared cluster from now on, refused ones too.
func auditRequests() func() []request {
	GinkgoHelper()
	logged := func() string {
		log, err := os.ReadFile(auditLog)
		Expect(err).To(Or(Succeed(), MatchError(os.ErrNotExist)))
		// The server may be in the middle of a line.
		return string(log[:strings.LastIndexByte(string(log), '\n')+1])
	}
	before := len(logged())
	return func() (requests []request) {
		for line := range strings.Lines(logged()[before:]) {
			var r request
			Expect(json.Unmarshal([]byte(line), &r)).To(Succeed())
			requests = append(requests, r)
		}
		return requests
	}
}

var _ = Describe("The monitor", func() {
	BeforeEach(func() { act.Install(testcluster.Installation{}) })

	It("only ever gets, lists and watches", func() {
		requests := auditRequests()
		m := watch()
		act.Upgrade(next)
		m.expectPass()
		Expect(requests()).To(HaveEach(HaveField("Verb", BeElementOf("get", "list", "watch"))))
	})

	It("keeps a token out of every artifact and its output, "+
		"even from COMMAND's arguments and an operator's message", func() {
		token := cluster.Token(watcher)
		m := watch("--", "sh", "-c", untilReleased+"exit 1", "sh", "--token="+token)
		act.StartUpgrade(next)
		act.Blip("dns", testcluster.Available, "Refused", "request failed with Authorization: Bearer "+token)
		m.awaitOutput("Refused")
		m.release()
		act.FinishUpgrade()
		m.expectOnlyFailure("available/dns")

		Expect(m.printed()).NotTo(ContainSubstring(token))
		files, err := os.ReadDir(m.artifacts)
		Expect(err).NotTo(HaveOccurred())
		for _, file := range files {
			Expect(readFile(m.artifact(file.Name()))).NotTo(ContainSubstring(token), file.Name())
		}
	})

	It("does not print a token that was rejected", func() {
		m := newMonitor().as("stranger").run()
		Expect(m.exitCode()).To(Equal(exitBadInput))
		Expect(m.printed()).NotTo(ContainSubstring(cluster.Token("stranger")))
	})
})
