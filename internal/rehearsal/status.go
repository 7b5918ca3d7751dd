package rehearsal

import (
	"context"
	"fmt"
	"sync"
	"time"

	configv1 "github.com/openshift/api/config/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/tools/cache"

	"github.com/upgrade-conformance/upgrade-monitor/internal/rehearsal/cluster"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// state is what paces the script. Reasons and messages may change without ending a quiet.
type state struct {
	available, progressing, degraded configv1.ConditionStatus
	version                          string
}

func stateOf(operator *configv1.ClusterOperator) (s state) {
	for _, c := range operator.Status.Conditions {
		switch c.Type {
		case cluster.Available:
			s.available = c.Status
		case cluster.Progressing:
			s.progressing = c.Status
		case cluster.Degraded:
			s.degraded = c.Status
		default:
		}
	}
	for _, v := range operator.Status.Versions {
		if v.Name == "operator" {
			s.version = v.Version
		}
	}
	return s
}

// shortOf says how the operator is not yet Available at a release, or is "".
func (s state) shortOf(release string) string {
	switch {
	case s == state{}:
		return "its ClusterOperator has no status: is --operator the name that COMMAND writes?"
	case s.available != cluster.True:
		return "it is not Available"
	case s.version != release:
		return fmt.Sprintf(`its "operator" version is %q`, text.Line(s.version, 100))
	}
	return ""
}

// operatorStatus follows the ClusterOperator by a watch, so that no flip is too short to count.
type operatorStatus struct {
	mu      sync.Mutex
	state   state
	changed time.Time
}

func followStatus(ctx context.Context, api *cluster.APIServer, name string) *operatorStatus {
	s := &operatorStatus{}
	only := fields.OneTermEqualSelector("metadata.name", name)
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(api.Config.RESTClient(), "clusteroperators", "", only),
		ObjectType:    &configv1.ClusterOperator{},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(object any) { s.set(stateOf(object.(*configv1.ClusterOperator))) },
			UpdateFunc: func(_, object any) { s.set(stateOf(object.(*configv1.ClusterOperator))) },
			DeleteFunc: func(any) { s.set(state{}) },
		},
	})
	go informer.RunWithContext(ctx)
	return s
}

func (s *operatorStatus) set(next state) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if next != s.state {
		s.state, s.changed = next, time.Now()
	}
}

func (s *operatorStatus) now() state {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

func (s *operatorStatus) unchangedFor() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Since(s.changed)
}
