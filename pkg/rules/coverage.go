package rules

var coverage = Rule{
	Name:     "coverage",
	Sentence: "the whole upgrade should have been observed",
	Level:    Blocking,
	Description: "One case for the whole run. " +
		"It is inconclusive if no upgrade was seen (--scope all needs none), or if the recording starts after one " +
		"opened, ends before it finished, has a gap that was never closed, or lacks some of its events. " +
		"It also answers for every blocking case that could not be judged and has no sign against its operator.",
	Remedy: "Start the monitor before the upgrade (--ready-file, or -- COMMAND) and let it stop by itself. " +
		"For a run with no upgrade, pass --scope all.",
	wholeRun: true,
	Check:    (*Pass).lookAtRun,
}
