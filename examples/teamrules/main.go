// Command teamrules is upgrade-monitor with one team's rule added.
package main

import "github.com/upgrade-conformance/upgrade-monitor/pkg/rules/rulesmain"

func main() { rulesmain.Main(upgradeable) }
