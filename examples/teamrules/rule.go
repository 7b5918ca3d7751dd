package main

import "github.com/upgrade-conformance/upgrade-monitor/pkg/rules"

var upgradeable = rules.Rule{
	Name:     "upgradeable",
	Sentence: "should stay Upgradeable",
	Level:    rules.Blocking,
	Remedy:   "Upgradeable=False blocks the next minor update. Do not report it for an update that is under way.",
	Check: func(p *rules.Pass) {
		for _, i := range p.Intervals("Upgradeable", "False") {
			p.Report(i.Finding())
		}
	},
}
