package source_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

func reduced(kind recording.Kind, object string) recording.Event {
	GinkgoHelper()
	o, err := source.JSON(kind, []byte(object))
	Expect(err).NotTo(HaveOccurred())
	return o.State
}

var _ = DescribeTable("Reducing any kind", func(kind recording.Kind) {
	o, err := source.JSON(kind, []byte(`{"future": 1, "metadata": {"name": "a", "uid": "u", "resourceVersion": "42",
		"creationTimestamp": "2026-03-02T11:01:00+01:00", "managedFields": [
			{"time": "2026-03-02T10:05:00Z", "fieldsV1": {"f:status": {}}}, {"time": "2026-03-02T10:02:00Z"}, {}]}}`))
	Expect(err).NotTo(HaveOccurred())
	Expect(o.Meta()).To(Equal(recording.Meta{Name: "a", UID: "u", Created: minute(1)}))
	Expect(o.Revision).To(BeEquivalentTo(42))
	Expect(o.Written).To(Equal(minute(5)))

	Expect(source.JSON(kind, []byte(`{"metadata": {"resourceVersion": "opaque", "creationTimestamp": null}}`))).To(
		HaveField("Revision", BeZero()))
	for _, broken := range []string{`{"status": 1}`, `{"metadata": {"creationTimestamp": "noon"}}`, `{"metadata": {`} {
		Expect(source.JSON(kind, []byte(broken))).Error().To(HaveOccurred(), broken)
	}
},
	Entry(nil, recording.KindOperator), Entry(nil, recording.KindClusterVersion), Entry(nil, recording.KindNode),
	Entry(nil, recording.KindPool), Entry(nil, recording.KindInfrastructure),
)

var _ = Describe("Reducing an operator", func() {
	withConditions := func(conditions string) *recording.Operator {
		return reduced(recording.KindOperator, `{"status": {"conditions": [`+conditions+`]}}`).Operator
	}

	It("keeps the first condition of each type, and takes an odd status for Unknown", func() {
		o := withConditions(`
			{"type": "Degraded", "status": "True", "reason": "A", "message": "m", "lastTransitionTime": "2026-03-02T10:03:00Z"},
			{"type": "Degraded", "status": "False"}, {"type": "Available", "status": "maybe"}, ` +
			`{"type": "Own", "status": "False"}`)
		Expect(o.Degraded).To(Equal(recording.Condition{Status: recording.True, Reason: "A", Message: "m", Since: minute(3)}))
		Expect(o.Available.Status).To(Equal(recording.Unknown))
		Expect(o.Progressing).To(BeZero())
		Expect(o.Condition("Own").Status).To(Equal(recording.False))
		Expect(o.AllConditions).To(BeTrue())
	})

	It("keeps the well-known conditions past the limit, and says that it dropped others", func() {
		var many strings.Builder
		for i := range 100 {
			fmt.Fprintf(&many, `{"type": "Own%d", "status": "True"},`, i)
		}
		o := withConditions(many.String() +
			`{"type": "Upgradeable", "status": "False"}, {"type": "Available", "status": "True"}`)
		Expect(o.Conditions).To(HaveLen(65))
		Expect(o.Condition("Upgradeable").Status).To(Equal(recording.False))
		Expect(o.Available.Status).To(Equal(recording.True))
		Expect(o.AllConditions).To(BeFalse())
	})

	It("carries nothing over from the operator before it", func() {
		withConditions(`{"type": "Degraded", "status": "True", "reason": "A", "message": "m"}, {"type": "Own"}`)
		o := withConditions(`{"type": "Degraded", "status": "False"}`)
		Expect(o.Degraded).To(Equal(recording.Condition{Status: recording.False}))
		Expect(o.Conditions).To(BeEmpty())
	})

	It("keeps no credential in a version, and leaves an image's address whole", func() {
		const image = "mirror.example.com:5000/release:4.21@sha256:0123abcd"
		o := reduced(recording.KindOperator, `{"status": {"versions": [
			{"name": "operand", "version": "https://admin:hunter2@example.com/x"},
			{"name": "operator-image", "version": "`+image+`"}]}}`).Operator
		Expect(o.Version("operand")).To(Equal("https://[redacted]@example.com/x"))
		Expect(o.Version("operator-image")).To(Equal(image))

		v := reduced(recording.KindClusterVersion, `{"status": {"history": [
			{"version": "token=hunter2", "image": "`+image+`"}, {"image": "admin:hunter2@example.com/x"}]}}`)
		Expect(fmt.Sprint(v.ClusterVersion.History)).To(And(ContainSubstring(image), Not(ContainSubstring("hunter2"))))
	})

	It("bounds a message, and keeps no credential", func() {
		message := "GET https://admin:hunter2@example.com " + strings.Repeat("x ", 20_000)
		got := withConditions(`{"type": "Degraded", "status": "True", "message": "` + message + `"}`).Degraded.Message
		Expect(got).To(And(HavePrefix("GET https://"), Not(ContainSubstring("hunter2"))))
		Expect(len(got)).To(BeNumerically("<", 17<<10))
	})

	It("sorts versions and namespaces, so that another order is no change", func() {
		o := reduced(recording.KindOperator, `{"status": {
			"versions": [{"name": "operator", "version": "2"}, {"name": "etcd", "version": "1"}],
			"relatedObjects": [{"resource": "namespaces", "name": "b"}, {"resource": "secrets", "name": "c"},
				{"resource": "namespaces", "name": "a"}, {"resource": "namespaces", "name": "b"}, `+
			`{"resource": "namespaces"}]}}`).Operator
		Expect(o.Versions).To(Equal([]recording.Version{{Name: "etcd", Version: "1"}, {Name: "operator", Version: "2"}}))
		Expect(o.Namespaces).To(Equal([]string{"a", "b"}))
	})

	DescribeTable("tells whether it is part of the payload", func(metadata string, want bool) {
		Expect(reduced(recording.KindOperator, `{"metadata": {`+metadata+`}}`).Operator.Payload).To(Equal(want))
	},
		Entry(nil, `"annotations": {"include.release.openshift.io/ibm-cloud-managed": "true"}`, true),
		Entry(nil, `"annotations": {"exclude.release.openshift.io/internal-openshift-hosted": "true"}`, true),
		Entry(nil, `"ownerReferences": [{"kind": "ClusterVersion"}]`, true),
		Entry(nil, `"annotations": {"a": "b"}, "ownerReferences": [{"kind": "Subscription"}]`, false),
	)
})

var _ = Describe("Reducing a ClusterVersion", func() {
	It("keeps its history, and the image where no version is asked for", func() {
		v := reduced(recording.KindClusterVersion, `{"spec": {"clusterID": "id", "desiredUpdate": {"image": "new"}},
			"status": {"conditions": [{"type": "Failing", "status": "True"}], "history": [
				{"state": "Partial", "version": "4.21.1", "image": "new", `+
			`"startedTime": "2026-03-02T10:09:00Z", "completionTime": null},
				{"state": "Completed", "version": "4.20.8", `+
			`"startedTime": "2026-03-02T10:01:00Z", "completionTime": "2026-03-02T10:02:00Z"}
			]}}`).ClusterVersion
		Expect(v.History).To(Equal([]recording.HistoryEntry{
			{Version: "4.21.1", Image: "new", Started: minute(9)},
			{Version: "4.20.8", Completed: true, Started: minute(1), Ended: minute(2)},
		}))
		Expect(v).To(And(HaveField("Requested", "new"), HaveField("ClusterID", "id"),
			HaveField("Failing.Status", recording.True), HaveField("MultiArch", false)))
	})

	DescribeTable("sees multi-arch", func(object string) {
		Expect(reduced(recording.KindClusterVersion, object).ClusterVersion.MultiArch).To(BeTrue())
	},
		Entry("asked for", `{"spec": {"desiredUpdate": {"architecture": "Multi"}}}`),
		Entry("accepted", `{"status": {"desired": {"architecture": "Multi"}}}`),
	)
})

var _ = DescribeTable("Reducing an Infrastructure finds its platform", func(status, want string) {
	Expect(reduced(recording.KindInfrastructure, `{"status": {`+status+`}}`).Infrastructure.Platform).To(Equal(want))
},
	Entry("in platformStatus", `"platform": "None", "platformStatus": {"type": "AWS"}`, "AWS"),
	Entry("in the older field", `"platform": "GCP", "platformStatus": {}`, "GCP"),
	Entry("nowhere", ``, ""),
)

var _ = DescribeTable("Reducing a node", func(object, field string, want any) {
	object = strings.ReplaceAll(object, "MCO/", "machineconfiguration.openshift.io/")
	Expect(reduced(recording.KindNode, object).Node).To(HaveField(field, want))
},
	Entry("an arbiter", `{"metadata": {"labels": {"node-role.kubernetes.io/arbiter": ""}}}`, "ControlPlane", true),
	Entry("a worker", `{"metadata": {"labels": {"node-role.kubernetes.io/worker": ""}}}`, "ControlPlane", false),
	Entry("no kubelet yet", `{"metadata": {"labels": {"kubernetes.io/arch": "arm64"}}}`, "Architecture", "arm64"),
	Entry("a drain asked for", `{"metadata": {"annotations": {"MCO/desiredDrain": "drain-b"}}}`, "Draining", true),
	Entry("a drain done",
		`{"metadata": {"annotations": {"MCO/desiredDrain": "drain-b", "MCO/lastAppliedDrain": "drain-b"}}}`,
		"Draining", false),
	Entry("an uncordon", `{"metadata": {"annotations": {"MCO/desiredDrain": "uncordon-b"}}}`, "Draining", false),
	Entry("Ready, less its message", `{"status": {"conditions": [{"type": "Ready", "status": "True", "message": "m"},
		{"type": "DiskPressure", "status": "False"}]}}`, "Ready", recording.Condition{Status: recording.True}),
)

var _ = DescribeTable("Reducing a pool", func(object, field string, want any) {
	Expect(reduced(recording.KindPool, object).Pool).To(HaveField(field, want))
},
	Entry("no count", `{"status": {}}`, "Machines", BeNil()),
	Entry("no machines", `{"status": {"machineCount": 0}}`, "Machines", HaveValue(BeZero())),
	Entry("paused", `{"spec": {"paused": true}}`, "Paused", true),
	Entry("a number at a time", `{"spec": {"maxUnavailable": 2}}`, "MaxUnavailable", "2"),
	Entry("a share at a time", `{"spec": {"maxUnavailable": "10%"}}`, "MaxUnavailable", "10%"),
	Entry("a condition", `{"status": {"conditions": [{"type": "NodeDegraded", "status": "True", "message": "m"}]}}`,
		"NodeDegraded", recording.Condition{Status: recording.True, Message: "m"}),
)
