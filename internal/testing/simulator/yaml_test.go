package simulator

import (
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"
)

var _ = Describe("the YAML of a stream", func() {
	It("says what its JSON does", func() {
		run, writer := New(1), yamlWriter{}
		for _, w := range run.writes {
			text := must(json.Marshal(run.wire(w, true)))
			Expect(yaml.YAMLToJSON(writer.convert(text))).To(MatchJSON(text))
		}
	})
})
