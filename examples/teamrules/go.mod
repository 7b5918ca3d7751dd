module example.com/teamrules

go 1.26.7

require github.com/upgrade-conformance/upgrade-monitor v0.0.0

replace github.com/upgrade-conformance/upgrade-monitor => ../..
