package cli_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = It("--junit-informing fail writes informing findings as failures, and leaves the exit code alone", func() {
	policy := savedList("rules: {degraded: informing}")
	check := func(flags ...string) (report string, exit error) {
		dir := GinkgoT().TempDir()
		args := []string{"check", "../../testdata/traces/violations/watch.jsonl.gz", noBuiltin, "--policy", policy}
		exit = invoke(append(append(args, "--artifact-dir", dir), flags...)...).Err
		content, err := os.ReadFile(filepath.Join(dir, "junit_upgrade-conformance.xml"))
		Expect(err).NotTo(HaveOccurred())
		return string(content), exit
	}
	plain, plainExit := check()
	marked, markedExit := check("--junit-informing", "fail")
	Expect(plain).NotTo(ContainSubstring("lifecycle="))
	Expect(marked).To(MatchRegexp(`Degraded[^>]* lifecycle="informing"[^>]*>\s*<failure`))
	Expect(markedExit).To(MatchError(plainExit))
})
