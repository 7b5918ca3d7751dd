package rules

var degraded = Rule{
	Name:       "degraded",
	Sentence:   "should not be Degraded during an upgrade",
	Level:      Blocking,
	hasReasons: true,
	Description: "Degraded is True or Unknown, however briefly, during an upgrade window. " +
		"A new operator is exempt until it is first Available. Only Degraded=False ends it. " +
		"On a single node, it is exempt if it clears within 5m of the window.",
	Remedy: "Degraded=True means a lasting loss of quality of service. " +
		"Rolling pods and rebooting nodes are part of an upgrade: wait them out before reporting Degraded, " +
		"or fix the fault that the reason names.",
	Check: func(p *Pass) { p.reportOutages(&p.operator.Degraded) },
}
