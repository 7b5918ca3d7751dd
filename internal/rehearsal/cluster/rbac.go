package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	authorizationv1client "k8s.io/client-go/kubernetes/typed/authorization/v1"
)

// ReadOnly is a rule to get, list and watch resources of one API group.
func ReadOnly(group string, resources ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{Verbs: []string{"get", "list", "watch"}, APIGroups: []string{group}, Resources: resources}
}

// Grant gives the user these rules cluster-wide, in place of those of an earlier
// Grant, so no rules revokes them. On return this server enforces the change.
func (s *APIServer) Grant(ctx context.Context, user User, rules ...rbacv1.PolicyRule) error {
	for _, object := range boundRole("", "testcluster:"+string(user), user, rules) {
		if err := s.applyUntilReset(ctx, object); err != nil {
			return fmt.Errorf("granting rules to %s: %w", user, err)
		}
	}
	return s.syncRBAC(ctx)
}

// boundRole returns a role and its binding, cluster-wide if the namespace is empty.
func boundRole(namespace, name string, user User, rules []rbacv1.PolicyRule) []runtime.Object {
	kind := "Role"
	if namespace == "" {
		kind = "ClusterRole"
	}
	// The cluster-wide kinds have the same fields as the namespaced ones.
	version := rbacv1.SchemeGroupVersion.String()
	metadata := metav1.ObjectMeta{Namespace: namespace, Name: name}
	return []runtime.Object{
		&rbacv1.Role{TypeMeta: metav1.TypeMeta{APIVersion: version, Kind: kind}, ObjectMeta: metadata, Rules: rules},
		&rbacv1.RoleBinding{
			TypeMeta:   metav1.TypeMeta{APIVersion: version, Kind: kind + "Binding"},
			ObjectMeta: metadata,
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: name},
			Subjects:   []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: string(user)}},
		},
	}
}

// syncRBAC waits until the authorizer has seen every earlier RBAC write. It reads
// each kind from an ordered cache, so it has once a later write takes effect.
func (s *APIServer) syncRBAC(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	client, err := authorizationv1client.NewForConfig(s.cluster.RESTConfig(s.URL, Admin))
	if err != nil {
		return err
	}
	for _, namespace := range []string{"", metav1.NamespaceDefault} {
		marker := rand.Text()
		readMarker := []rbacv1.PolicyRule{ReadOnly("", marker)}
		for _, object := range boundRole(namespace, "testcluster-marker", User(marker), readMarker) {
			if _, err := s.apply(ctx, object); err != nil {
				return fmt.Errorf("waiting for RBAC: %w", err)
			}
		}
		question := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User:               marker,
			ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: "get", Resource: marker},
		}}
		err := poll(ctx, func(ctx context.Context) error {
			answer, err := client.SubjectAccessReviews().Create(ctx, question, metav1.CreateOptions{})
			if err == nil && !answer.Status.Allowed {
				return errors.New("not in force yet")
			}
			return err
		})
		if err != nil {
			return fmt.Errorf("waiting for RBAC: %w", err)
		}
	}
	return nil
}
