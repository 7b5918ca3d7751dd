// Command operator is a small operator to rehearse. It keeps a DaemonSet at its own release,
// and reports on it as the ClusterOperator "example".
//
// With --bug it has the commonest fault: it says Progressing whenever a pod is missing,
// which is also so when a node is added or reboots.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	configclient "github.com/openshift/client-go/config/clientset/versioned/typed/config/v1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	appsclient "k8s.io/client-go/kubernetes/typed/apps/v1"
	"k8s.io/client-go/tools/clientcmd"
)

type operator struct {
	daemonSets       appsclient.DaemonSetInterface
	clusterOperators configclient.ClusterOperatorInterface
	release          string
	bug              bool
}

func main() {
	bug := flag.Bool("bug", false, "say Progressing whenever a pod is missing")
	flag.Parse()
	kubeconfig, release := os.Getenv("KUBECONFIG"), os.Getenv("RELEASE_VERSION")
	if kubeconfig == "" || release == "" {
		log.Fatal("KUBECONFIG and RELEASE_VERSION must be set: run this under upgrade-rehearsal")
	}
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		log.Fatal(err)
	}
	o := operator{
		daemonSets:       appsclient.NewForConfigOrDie(config).DaemonSets("example"),
		clusterOperators: configclient.NewForConfigOrDie(config).ClusterOperators(),
		release:          release,
		bug:              *bug,
	}
	for range time.Tick(500 * time.Millisecond) {
		if err := o.sync(context.Background()); err != nil {
			log.Print(err)
		}
	}
}

func (o *operator) sync(ctx context.Context) error {
	agent, err := o.daemonSets.Get(ctx, "agent", metav1.GetOptions{})
	if err != nil {
		return err
	}
	container, image := &agent.Spec.Template.Spec.Containers[0], "example.invalid/agent:"+o.release
	if container.Image != image {
		log.Print("rolling out ", image)
		container.Image = image
		if agent, err = o.daemonSets.Update(ctx, agent, metav1.UpdateOptions{}); err != nil {
			return err
		}
	}
	own, err := o.clusterOperators.Get(ctx, "example", metav1.GetOptions{})
	if err != nil {
		return err
	}
	o.report(&own.Status, agent)
	_, err = o.clusterOperators.UpdateStatus(ctx, own, metav1.UpdateOptions{})
	return err
}

func (o *operator) report(status *configv1.ClusterOperatorStatus, agent *appsv1.DaemonSet) {
	pods := agent.Status
	missing := pods.NumberAvailable < pods.DesiredNumberScheduled
	updated := pods.ObservedGeneration == agent.Generation && pods.UpdatedNumberScheduled == pods.DesiredNumberScheduled
	version := []configv1.OperandVersion{{Name: "operator", Version: o.release}}
	if updated && !missing {
		status.Versions = version
	}

	// Progressing is for moving to a new release, and for nothing else.
	progressing := !slices.Equal(status.Versions, version)
	if o.bug {
		progressing = progressing || missing
	}

	message := fmt.Sprintf("%d of %d pods are available", pods.NumberAvailable, pods.DesiredNumberScheduled)
	set(status, configv1.OperatorProgressing, progressing, message)
	set(status, configv1.OperatorAvailable, pods.NumberAvailable > 0, message)
	set(status, configv1.OperatorDegraded, false, "")
	status.RelatedObjects = []configv1.ObjectReference{{Resource: "namespaces", Name: agent.Namespace}}
}

func set(status *configv1.ClusterOperatorStatus, kind configv1.ClusterStatusConditionType, holds bool, message string) {
	next := configv1.ClusterOperatorStatusCondition{
		Type: kind, Status: configv1.ConditionFalse, Reason: "Agents", Message: message, LastTransitionTime: metav1.Now(),
	}
	if holds {
		next.Status = configv1.ConditionTrue
	}
	for i, old := range status.Conditions {
		if old.Type == kind {
			if old.Status == next.Status {
				next.LastTransitionTime = old.LastTransitionTime
			}
			status.Conditions[i] = next
			return
		}
	}
	status.Conditions = append(status.Conditions, next)
}
