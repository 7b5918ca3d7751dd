// Command upgrade-monitor holds OpenShift's ClusterOperators to the documented
// upgrade policy.
package main

import "github.com/upgrade-conformance/upgrade-monitor/pkg/rules/rulesmain"

func main() { rulesmain.Main() }
