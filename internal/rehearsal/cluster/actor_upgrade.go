package cluster

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	failing         configv1.ClusterStatusConditionType = "Failing"
	releaseAccepted configv1.ClusterStatusConditionType = "ReleaseAccepted"
)

// stages is the CVO's order, kept apart from the policy's copy so that a mistake
// there shows. Operators that are not named come at "*".
var stages = []string{
	"config-operator", "etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "cloud-controller-manager",
	"machine-api", "control-plane-machine-set", "cluster-api", "baremetal", "*", "olm", "dns", "network", "machine-config",
}

func releaseImage(version string) string { return pullSpec("release", version) }

func pullSpec(repository, content string) string {
	return fmt.Sprintf("example.invalid/%s@sha256:%x", repository, sha256.Sum256([]byte(content)))
}

// EditClusterVersion changes the ClusterVersion's status in one write.
func (a *Actor) EditClusterVersion(change func(*configv1.ClusterVersionStatus)) {
	client := a.server.Config.ClusterVersions()
	edit(a, "ClusterVersion", "version", client.Get, client.UpdateStatus, func(cv *configv1.ClusterVersion) {
		change(&cv.Status)
	})
}

func (a *Actor) installClusterVersion(version string, installed metav1.Time) {
	a.step("creating the ClusterVersion", func(ctx context.Context) error {
		_, err := a.server.Config.ClusterVersions().Create(ctx, &configv1.ClusterVersion{
			ObjectMeta: metav1.ObjectMeta{Name: "version"},
			Spec:       configv1.ClusterVersionSpec{ClusterID: "00000000-0000-4000-8000-000000000000"},
		}, metav1.CreateOptions{})
		return err
	})
	a.EditClusterVersion(func(s *configv1.ClusterVersionStatus) {
		beginRelease(s, version, releaseImage(version), metav1.NewTime(installed.Add(-time.Hour)))
		completeRelease(s, installed)
	})
}

// StartUpgrade opens an upgrade. During another one it retargets: the entry that
// is cut short stays Partial and gains a completionTime.
func (a *Actor) StartUpgrade(version string) {
	a.EditClusterVersion(func(s *configv1.ClusterVersionStatus) {
		beginRelease(s, version, releaseImage(version), metav1.Now())
	})
}

// StartMultiArchMigration opens an upgrade to the same version with another image.
func (a *Actor) StartMultiArchMigration() {
	a.EditClusterVersion(func(s *configv1.ClusterVersionStatus) {
		beginRelease(s, s.Desired.Version, releaseImage(s.Desired.Version+"-multi"), metav1.Now())
	})
}

// CompleteUpgrade marks the newest history entry Completed, whatever the state
// of operators and pools.
func (a *Actor) CompleteUpgrade() {
	a.EditClusterVersion(func(s *configv1.ClusterVersionStatus) { completeRelease(s, metav1.Now()) })
}

// RejectRelease sets ReleaseAccepted=False. It adds no history entry.
func (a *Actor) RejectRelease(reason, message string) {
	a.EditClusterVersion(func(s *configv1.ClusterVersionStatus) {
		setCondition(&s.Conditions, metav1.Now(), releaseAccepted, False, reason, message)
	})
}

func beginRelease(s *configv1.ClusterVersionStatus, version, image string, now metav1.Time) {
	if len(s.History) > 0 && s.History[0].CompletionTime == nil {
		s.History[0].CompletionTime = &now
	}
	s.Desired = configv1.Release{Version: version, Image: image}
	entry := configv1.UpdateHistory{State: configv1.PartialUpdate, StartedTime: now, Version: version, Image: image}
	s.History = slices.Insert(s.History, 0, entry)
	loaded := fmt.Sprintf("Payload loaded version=%q image=%q", version, image)
	setCondition(&s.Conditions, now, releaseAccepted, True, "PayloadLoaded", loaded)
	setCondition(&s.Conditions, now, failing, False, "", "")
	setCondition(&s.Conditions, now, Progressing, True, "", "Working towards "+version+": 1 of 1027 done (0% complete)")
}

func completeRelease(s *configv1.ClusterVersionStatus, now metav1.Time) {
	s.History[0].State, s.History[0].CompletionTime = configv1.CompletedUpdate, &now
	setCondition(&s.Conditions, now, Available, True, "", "Done applying "+s.Desired.Version)
	setCondition(&s.Conditions, now, failing, False, "", "")
	setCondition(&s.Conditions, now, Progressing, False, "", "Cluster version is "+s.Desired.Version)
}

// WaitOn has the CVO name the operators that it is waiting on.
func (a *Actor) WaitOn(operators ...string) {
	reason := "ClusterOperatorUpdating"
	if len(operators) > 1 {
		reason = "ClusterOperatorsUpdating"
	}
	a.reportWait(reason, "waiting on "+strings.Join(operators, ", "), False, "")
}

// WaitOnOverdue has the CVO say that operators are taking longer than expected.
func (a *Actor) WaitOnOverdue(operators ...string) {
	var parts []string
	others := slices.DeleteFunc(slices.Clone(operators), func(name string) bool { return name == "machine-config" })
	if len(others) > 0 {
		parts = append(parts, strings.Join(others, ", ")+" over 30 minutes")
	}
	if len(others) < len(operators) {
		parts = append(parts, "machine-config over 90 minutes")
	}
	wait := "waiting on " + strings.Join(parts, " and ") + " which is longer than expected"
	a.reportWait("ClusterOperatorUpdating", wait, Unknown, "SlowClusterOperator")
}

func (a *Actor) reportWait(reason, wait string, failingStatus configv1.ConditionStatus, failingReason string) {
	a.EditClusterVersion(func(s *configv1.ClusterVersionStatus) {
		now, failingMessage := metav1.Now(), ""
		if failingStatus != False {
			failingMessage = wait
		}
		working := "Working towards " + s.Desired.Version + ": 135 of 1027 done (13% complete), " + wait
		setCondition(&s.Conditions, now, Progressing, True, reason, working)
		setCondition(&s.Conditions, now, failing, failingStatus, failingReason, failingMessage)
	})
}

// BeginRollout starts an operator's turn: the CVO names it and it goes Progressing.
func (a *Actor) BeginRollout(name string) {
	a.WaitOn(name)
	a.Flip(name, Progressing, "Upgrading", "Rolling out the new release")
}

// FinishRollout moves all of an operator's versions to the upgrade's target and
// ends its Progressing, in one write.
func (a *Actor) FinishRollout(name string) {
	target := a.target()
	a.EditOperator(name, func(s *configv1.ClusterOperatorStatus) {
		for i := range s.Versions {
			s.Versions[i].Version = target.Version
		}
		setVersions(s, name, target)
		setCondition(&s.Conditions, metav1.Now(), Progressing, False, "AsExpected", "")
	})
}

// RollOut takes operators through their turns, one after another.
func (a *Actor) RollOut(operators ...string) {
	for _, name := range operators {
		a.BeginRollout(name)
		a.FinishRollout(name)
	}
}

// RollOutRest rolls out, in the CVO's order, every payload operator that is not
// yet at the target.
func (a *Actor) RollOutRest() {
	target := a.target()
	var pending []string
	a.step("listing ClusterOperators", func(ctx context.Context) error {
		list, err := a.server.Config.ClusterOperators().List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for _, co := range list.Items {
			lacks := func(v configv1.OperandVersion) bool { return !slices.Contains(co.Status.Versions, v) }
			if co.Annotations[payloadAnnotation] != "" && slices.ContainsFunc(versionsAt(co.Name, target), lacks) {
				pending = append(pending, co.Name)
			}
		}
		return nil
	})
	slices.SortStableFunc(pending, func(a, b string) int { return cmp.Compare(stage(a), stage(b)) })
	a.RollOut(pending...)
}

// FinishUpgrade rolls out the remaining operators and completes the upgrade. It
// leaves the pools as they are.
func (a *Actor) FinishUpgrade() {
	a.RollOutRest()
	a.CompleteUpgrade()
}

// Upgrade acts out a whole, flawless upgrade in which no pool has work to do.
func (a *Actor) Upgrade(version string) {
	a.StartUpgrade(version)
	a.FinishUpgrade()
}

func stage(operator string) int {
	if i := slices.Index(stages, operator); i >= 0 {
		return i
	}
	return slices.Index(stages, "*")
}

func (a *Actor) target() (release configv1.Release) {
	a.step("reading the ClusterVersion", func(ctx context.Context) error {
		cv, err := a.server.Config.ClusterVersions().Get(ctx, "version", metav1.GetOptions{})
		if err == nil {
			release = cv.Status.Desired
		}
		return err
	})
	return release
}
