package rules_test

import (
	"os"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"gopkg.in/yaml.v3"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
)

var _ = Describe("docs/policy.md", func() {
	// under returns the first YAML block after a heading.
	under := func(heading string) []byte {
		page, err := os.ReadFile("../../docs/policy.md")
		Expect(err).NotTo(HaveOccurred())
		block := regexp.MustCompile("(?s)\n## " + heading + "\n.*?```yaml\n(.*?)```").FindSubmatch(page)
		Expect(block).NotTo(BeNil())
		return block[1]
	}

	// It is read into an empty policy, so a key that the page lacks stays zero.
	It("gives every key with its default", func() {
		want := rules.DefaultPolicy()
		var documented rules.Policy
		Expect(yaml.Unmarshal(under("Keys and defaults"), &documented)).To(Succeed())
		Expect(documented).To(Equal(want))

		var keys, wantKeys map[string]yaml.Node
		all, err := yaml.Marshal(want)
		Expect(err).NotTo(HaveOccurred())
		Expect(yaml.Unmarshal(all, &wantKeys)).To(Succeed())
		Expect(yaml.Unmarshal(under("Keys and defaults"), &keys)).To(Succeed())
		Expect(keys).To(HaveLen(len(wantKeys)))
		for key, section := range wantKeys {
			Expect(keys[key].Content).To(HaveLen(len(section.Content)), "under %s", key)
		}
	})

	It("gives all that strict changes", func() {
		documented := rules.DefaultPolicy()
		Expect(yaml.Unmarshal(under("Strict"), &documented)).To(Succeed())
		Expect(documented).To(Equal(rules.StrictPolicy()))
	})
})
