package main

import (
	"testing"

	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/rules/rulestest"
)

func TestUpgradeable(t *testing.T) {
	cluster := rulestest.NewCluster("etcd", "dns")
	cluster.At("1m").StartUpgrade("4.21.1")
	cluster.At("5m").Set("etcd", "Upgradeable", "False", "NoQuorum")
	cluster.At("6m").Set("etcd", "Upgradeable", "True", "AsExpected")
	cluster.At("9m").FinishUpgrade()
	cluster.At("1h").Set("dns", "Upgradeable", "False", "AfterTheUpgrade")

	cluster.Expect(t, upgradeable, rulestest.Outcomes{"etcd": result.Fail})
}
