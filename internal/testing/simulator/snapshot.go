package simulator

import (
	"encoding/json"

	"sigs.k8s.io/yaml"
)

type wireList struct {
	APIVersion string       `json:"apiVersion"`
	Items      []wireObject `json:"items"`
	Kind       string       `json:"kind"`
}

// writeSnapshot saves what oc get prints at one moment, often while something planted is going on.
func (s *Save) writeSnapshot() {
	r := s.Run
	s.taken = s.dice.between(0, r.end)
	for _, planted := range [][]Violation{r.decoys, r.Violations} {
		if len(planted) > 0 && s.dice.percent(60) {
			v := pick(s.dice, planted...)
			s.taken = s.dice.between(min(v.from, r.end), min(v.to, r.end))
		}
	}
	s.taken = after(r.away, s.taken)
	s.detail("taken at %s", r.clock(s.taken))
	list := wireList{APIVersion: "v1", Kind: "List"}
	for _, k := range s.savedKinds() {
		for _, w := range r.list(k, s.taken) {
			list.Items = append(list.Items, r.wire(w, false))
		}
	}
	if s.dice.percent(50) {
		s.Files["cluster.yaml"] = must(yaml.Marshal(list))
		return
	}
	s.Files["cluster.json"] = must(json.MarshalIndent(list, "", "    "))
}
