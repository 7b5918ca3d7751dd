package cluster

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/cluster/apiclient"
)

// server is one kind of object on a server.
type server interface {
	// list returns the newest state and its revision.
	list(ctx context.Context) ([]source.Object, uint64, error)
	// listAt returns the named object, or with no name all, as they were at a revision.
	listAt(ctx context.Context, name string, revision uint64) ([]source.Object, error)
	watch(ctx context.Context, after uint64) (stream, error)
}

// stream is an open watch. close makes a waiting next return.
type stream interface {
	next() (change, error)
	close()
}

// change is a watch event. A bookmark's object has only its revision.
type change struct {
	source.Change
	bookmark bool
}

type apiServer struct {
	client *apiclient.Client
	kind   kind
}

func (s apiServer) list(ctx context.Context) ([]source.Object, uint64, error) {
	return s.read(ctx, s.kind.resource, 0)
}

func (s apiServer) listAt(ctx context.Context, name string, revision uint64) ([]source.Object, error) {
	resource := s.kind.resource
	resource.Name = cmp.Or(name, resource.Name)
	objects, _, err := s.read(ctx, resource, revision)
	return objects, err
}

func (s apiServer) read(ctx context.Context, r apiclient.Resource, at uint64) ([]source.Object, uint64, error) {
	var objects []source.Object
	revision, err := s.client.List(ctx, r, at, func(raw apiclient.Raw) error {
		object, err := s.kind.reduce(raw)
		objects = append(objects, object)
		return err
	})
	return objects, revision, err
}

func (s apiServer) watch(ctx context.Context, after uint64) (stream, error) {
	w, err := s.client.Watch(ctx, s.kind.resource, after)
	if err != nil {
		return nil, err
	}
	return apiStream{w, s.kind}, nil
}

type apiStream struct {
	watch *apiclient.Watch
	kind  kind
}

func (s apiStream) next() (change, error) {
	eventType, raw, err := s.watch.Next()
	if err != nil {
		return change{}, err
	}
	object, err := s.kind.reduce(raw)
	return change{source.Change{Object: object, Deleted: eventType == watch.Deleted}, eventType == watch.Bookmark}, err
}

func (s apiStream) close() { s.watch.Close() }
