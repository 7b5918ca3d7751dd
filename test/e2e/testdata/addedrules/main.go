// Command addedrules is the monitor with a sound rule added, and one that panics.
package main

import (
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules/rulesmain"
)

func main() {
	rulesmain.Main(rules.Rule{
		Name: "upgradeable", Sentence: "should stay Upgradeable", Level: rules.Blocking,
		Check: func(p *rules.Pass) {
			for _, i := range p.Intervals("Upgradeable", "False") {
				p.Report(i.Finding())
			}
		},
	}, rules.Rule{
		Name: "fragile", Sentence: "should not upset this rule", Level: rules.Blocking,
		Check: func(p *rules.Pass) {
			if len(p.Intervals("Upsetting", "True")) > 0 {
				panic("upset")
			}
		},
	})
}
