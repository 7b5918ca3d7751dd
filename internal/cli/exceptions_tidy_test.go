package cli_test

import (
	"bytes"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/cli"
)

var _ = Describe("A list that would say more than was meant", func() {
	var complaints bytes.Buffer
	// execute runs a command on a file with that content, and returns its standard output.
	execute := func(content string, args ...string) (string, error) {
		path := filepath.Join(GinkgoT().TempDir(), "file.yaml")
		Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
		var out bytes.Buffer
		complaints.Reset()
		cmd := cli.New()
		cmd.SetOut(&out)
		cmd.SetErr(&complaints)
		cmd.SetArgs(append(args, path))
		err := cmd.Execute()
		return out.String(), err
	}

	It("is refused if a range is typed as alternatives", func() {
		_, err := execute(`exceptions: {id: e, rule: time-limit, operator: dns, byDesign: true, note: Why., `+
			`releases: [">=4.23", "<5.0"]}`,
			"exceptions", "lint")
		Expect(err).To(HaveOccurred())
		Expect(complaints.String()).To(ContainSubstring(`write ">=4.23 <5.0"`))
	})

	It("is not suggested: a persistent entry that covers the blips too stands alone", func() {
		out, err := execute(`Mar 02 10:00:00.000 W clusterversion/version changed Progressing to True: Working towards 4.21.1
Mar 02 10:01:00.000 E clusteroperator/dns condition/Available reason/Down status/False
Mar 02 10:02:00.000 W clusteroperator/dns condition/Available reason/Up status/True
Mar 02 10:03:00.000 E clusteroperator/dns condition/Available reason/Down status/False
Mar 02 10:20:00.000 W clusteroperator/dns condition/Upgradeable status/True
`, "exceptions", "suggest", "--bug", "https://example.com/1")
		Expect(err).NotTo(HaveOccurred())
		Expect(out).To(ContainSubstring("persistent: true"))
		Expect(execute(out, "exceptions", "lint")).To(ContainSubstring("1 exception, no faults, 0 warnings"))
	})
})
