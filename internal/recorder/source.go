package recorder

import (
	"context"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/upgrade-conformance/upgrade-monitor/internal/apiclient"
	"github.com/upgrade-conformance/upgrade-monitor/internal/extract"
)

// source is one kind of object on a server.
type source interface {
	// list returns the newest state and its revision.
	list(ctx context.Context) ([]extract.Object, uint64, error)
	// getAt returns an object as it was at a revision, or nil if it did not exist.
	getAt(ctx context.Context, name string, revision uint64) (*extract.Object, error)
	watch(ctx context.Context, after uint64) (stream, error)
}

// stream is an open watch. close makes a waiting next return.
type stream interface {
	next() (change, error)
	close()
}

// change is a watch event. A bookmark's object has only its revision.
type change struct {
	extract.Object
	deleted, bookmark bool
}

type apiSource struct {
	client *apiclient.Client
	kind   kind
}

func (s apiSource) list(ctx context.Context) ([]extract.Object, uint64, error) {
	return s.listAt(ctx, s.kind.resource, 0)
}

func (s apiSource) getAt(ctx context.Context, name string, revision uint64) (*extract.Object, error) {
	one := s.kind.resource
	one.Name = name
	objects, _, err := s.listAt(ctx, one, revision)
	if err != nil || len(objects) == 0 {
		return nil, err
	}
	return &objects[0], nil
}

func (s apiSource) listAt(ctx context.Context, r apiclient.Resource, at uint64) (objects []extract.Object, revision uint64, err error) {
	revision, err = s.client.List(ctx, r, at, func(raw apiclient.Raw) error {
		object, err := s.kind.reduce(raw)
		objects = append(objects, object)
		return err
	})
	return objects, revision, err
}

func (s apiSource) watch(ctx context.Context, after uint64) (stream, error) {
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
	return change{object, eventType == watch.Deleted, eventType == watch.Bookmark}, err
}

func (s apiStream) close() { s.watch.Close() }
