package e2e_test

import (
	"encoding/json"
	"maps"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	testcluster "github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
)

// earlierRecording is what the first release wrote of the first half of the spec
// below. It is never edited. No other cluster has its UIDs and revisions, so it
// cannot itself be resumed: it says which keys that release kept.
const earlierRecording = "testdata/first-release.jsonl"

// eachKey calls keep with the path of every key in a JSON value, such as
// ".node.ready.status", and drops the keys that it refuses.
func eachKey(value any, path string, keep func(path string) bool) {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(key string, _ any) bool { return !keep(path + "." + key) })
		for key, child := range value {
			eachKey(child, path+"."+key, keep)
		}
	case []any:
		for _, child := range value {
			eachKey(child, path, keep)
		}
	}
}

// filterKeys is eachKey for every line of a recording.
func filterKeys(recording string, keep func(path string) bool) string {
	GinkgoHelper()
	var filtered strings.Builder
	for line := range strings.Lines(recording) {
		var value any
		Expect(json.Unmarshal([]byte(line), &value)).To(Succeed())
		eachKey(value, "", keep)
		Expect(json.NewEncoder(&filtered).Encode(value)).To(Succeed())
	}
	return filtered.String()
}

func asTheFirstReleaseWrote(recording string) string {
	GinkgoHelper()
	// That run had no gap, but a signal can find a watch behind.
	known := map[string]bool{".gap": true, ".gap.kind": true, ".gap.from": true, ".gap.cause": true, ".gap.closure": true}
	filterKeys(readFile(earlierRecording), func(path string) bool {
		known[path] = true
		return true
	})
	return filterKeys(recording, func(path string) bool { return known[path] })
}

var _ = It("resumes a recording of the first release, and makes up no change and no restore", func() {
	act.Install(testcluster.Installation{Operators: []string{"etcd", "dns", "machine-config"}, Workers: 1})
	m := watch()
	act.StartUpgrade(next)
	act.RollOut("etcd")
	act.Blip("etcd", testcluster.Degraded, "Before", "A member is down")
	act.BeginRollout("dns")
	Expect(m.stop(syscall.SIGTERM)).To(Equal(exitFailed))
	earlier := asTheFirstReleaseWrote(readFile(m.artifact(recordingFile)))
	writeFile(m.artifacts, recordingFile, earlier)

	act.Blip("dns", testcluster.Available, "Between", "")
	again := m.resume()
	act.FinishUpgrade()

	Expect(again.exitCode()).To(Equal(exitFailed))
	Expect(again.problems()).To(ConsistOf("degraded/etcd: fail", "available/dns: fail"))
	Expect(again.result().Gaps).NotTo(ContainElement(HaveField("Closure", BeElementOf("lost", "inferred", "open"))))
	added, kept := strings.CutPrefix(readFile(m.artifact(recordingFile)), earlier)
	Expect(kept).To(BeTrue())
	Expect(added).NotTo(MatchRegexp(`"(node|pool|infrastructure)":|"name":"etcd"`), "none of them changed")
})
