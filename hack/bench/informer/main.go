// Command informer is the benchmark's yardstick: client-go informers on the kinds
// that the monitor records, with protobuf and a transform, as a careful controller
// has. It touches a file once they have synced, and on SIGTERM prints how many
// outages it saw.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	configv1 "github.com/openshift/api/config/v1"
	mcfgv1 "github.com/openshift/api/machineconfiguration/v1"
	configv1client "github.com/openshift/client-go/config/clientset/versioned/typed/config/v1"
	mcfgv1client "github.com/openshift/client-go/machineconfiguration/clientset/versioned/typed/machineconfiguration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
)

func main() {
	kubeconfig := flag.String("kubeconfig", "", "the cluster")
	readyFile := flag.String("ready-file", "", "touched once synced")
	flag.Parse()
	if err := run(*kubeconfig, *readyFile); err != nil {
		log.Fatal(err)
	}
}

func run(kubeconfig, readyFile string) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	builtin := rest.CopyConfig(config) // Custom resources have no protobuf.
	builtin.ContentType = runtime.ContentTypeProtobuf
	openshift := configv1client.NewForConfigOrDie(config)
	operators := informer(openshift.ClusterOperators(), &configv1.ClusterOperator{})
	var outages atomic.Int64
	if _, err := operators.AddEventHandler(cache.ResourceEventHandlerFuncs{UpdateFunc: func(before, after any) {
		if !unavailable(before) && unavailable(after) {
			outages.Add(1)
		}
	}}); err != nil {
		return err
	}
	var synced []cache.InformerSynced
	for _, each := range []cache.SharedInformer{
		operators,
		informer(openshift.ClusterVersions(), &configv1.ClusterVersion{}),
		informer(openshift.Infrastructures(), &configv1.Infrastructure{}),
		informer(mcfgv1client.NewForConfigOrDie(config).MachineConfigPools(), &mcfgv1.MachineConfigPool{}),
		informer(corev1client.NewForConfigOrDie(builtin).Nodes(), &corev1.Node{}),
	} {
		if err := each.SetTransform(trim); err != nil {
			return err
		}
		go each.RunWithContext(ctx)
		synced = append(synced, each.HasSynced)
	}
	cache.WaitForCacheSync(ctx.Done(), synced...)
	if err := os.WriteFile(readyFile, nil, 0o600); err != nil {
		return err
	}
	<-ctx.Done()
	fmt.Println(outages.Load())
	return nil
}

// trim drops the bulk that a controller has no use for, before it is cached.
func trim(object any) (any, error) {
	if meta, ok := object.(metav1.Object); ok {
		meta.SetManagedFields(nil)
	}
	if node, ok := object.(*corev1.Node); ok {
		node.Status.Images = nil
	}
	return object, nil
}

type typedClient[List runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (List, error)
	Watch(context.Context, metav1.ListOptions) (watch.Interface, error)
}

// informer is built as the generated ones are.
func informer[List runtime.Object](client typedClient[List], example runtime.Object) cache.SharedInformer {
	return cache.NewSharedInformer(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
			return client.List(ctx, o)
		},
		WatchFuncWithContext: client.Watch,
	}, example, 0)
}

func unavailable(object any) bool {
	if operator, ok := object.(*configv1.ClusterOperator); ok {
		for _, c := range operator.Status.Conditions {
			if c.Type == configv1.OperatorAvailable {
				return c.Status != configv1.ConditionTrue
			}
		}
	}
	return false
}
