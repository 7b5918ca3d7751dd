package cluster

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
)

const stepTimeout = time.Minute

// Actor writes what a cluster's controllers would. Each method returns once its
// writes are stored. It keeps no state, so actors on different API servers can
// take turns in one script.
type Actor struct {
	server *APIServer
	fail   func(error)
}

// Actor returns an actor that writes through this server. So that a script need
// not check every line, a step that fails calls fail, which may panic or end the
// test. If fail returns, the script goes on.
func (s *APIServer) Actor(fail func(error)) *Actor {
	return &Actor{server: s, fail: fail}
}

func (a *Actor) step(what string, do func(context.Context) error) {
	ctx, cancel := context.WithTimeout(context.Background(), stepTimeout)
	defer cancel()
	if err := do(ctx); err != nil {
		a.fail(fmt.Errorf("%s: %w", what, err))
	}
}

type (
	getFunc[T any]    = func(context.Context, string, metav1.GetOptions) (*T, error)
	updateFunc[T any] = func(context.Context, *T, metav1.UpdateOptions) (*T, error)
)

// conflictBackoff outlasts the bursts in which real controllers write to a node that has changed.
var conflictBackoff = wait.Backoff{Steps: 20, Duration: 10 * time.Millisecond, Factor: 1.3, Jitter: 0.1}

// edit changes an object in one write.
func edit[T any](a *Actor, kind, name string, get getFunc[T], update updateFunc[T], change func(*T)) {
	a.step("updating "+kind+" "+name, func(ctx context.Context) error {
		return retry.RetryOnConflict(conflictBackoff, func() error {
			object, err := get(ctx, name, metav1.GetOptions{})
			if err != nil {
				return err
			}
			change(object)
			_, err = update(ctx, object, metav1.UpdateOptions{})
			return err
		})
	})
}
