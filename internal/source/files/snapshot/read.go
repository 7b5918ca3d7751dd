// Package snapshot imports the state of a cluster at one moment: the output of
// "oc get" as YAML or JSON, and the files of a must-gather or an Insights archive.
package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/apiobject"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/document"
)

// maxUntyped bounds the items that wait for their list to name their kind.
const maxUntyped = 256 << 20

var (
	yamlStart = regexp.MustCompile(`^(?:\s*(?:#.*|---.*|%YAML.*)\n)*` +
		`\s*(?:- +)?["']?(?:apiVersion|kind|items|metadata|spec|status)["']?:\s`)
	jsonStart = regexp.MustCompile(`^[\s\[]*\{\s*"(?:apiVersion|kind|items|metadata|spec|status)"\s*:`)
	jsonKey   = regexp.MustCompile(`"(?:apiVersion|kind)"\s*:`)
	// kindless is the start of an object that was saved with no kind.
	kindless = regexp.MustCompile(`^\s*\{\s*"(?:metadata|spec|status)"\s*:\s*\{`)
)

// Matches reports whether the start of a file looks like API objects of any kind.
func Matches(head []byte) bool {
	return jsonStart.Match(head) && jsonKey.Match(head) || kindless.Match(head) || yamlStart.Match(head)
}

// File holds the objects that count in one file.
type File struct {
	Name    string
	objects []*object
}

type object struct {
	apiobject.Object
	// newest is its newest timestamp.
	newest time.Time
	file   *File
}

// Empty reports whether nothing in the file counts.
func (f *File) Empty() bool { return len(f.objects) == 0 }

// Judgeable reports whether the file has a ClusterOperator or a ClusterVersion.
func (f *File) Judgeable() bool { return slices.ContainsFunc(f.objects, (*object).IsJudged) }

// DescribesCluster reports whether the file adds to Surroundings.
func (f *File) DescribesCluster() bool {
	return slices.ContainsFunc(f.objects, func(o *object) bool {
		return o.Kind == recording.KindInfrastructure || o.Kind == recording.KindNode
	})
}

// reader keeps what Read needs between the parts of a file.
type reader struct {
	*File
	// untyped holds the items of a list straight from the API, which have no kind.
	untyped     [][]byte
	untypedSize int
	weight      *recording.Weight
}

// Read reads a file that starts with head. With an error, it returns what came before it.
func Read(name string, head []byte, content io.Reader, weight *recording.Weight) (*File, error) {
	r := reader{File: &File{Name: name}, weight: weight}
	visitor := document.Visitor{Item: r.item, Document: r.document, List: r.list, Skips: skips}
	return r.File, document.Read(name, head, content, visitor)
}

func skips(kind string) bool {
	t := apiobject.Type{Kind: recording.Kind(strings.TrimSuffix(kind, "List"))}
	return t.Kind != "" && !t.Counts()
}

func (r *reader) item(item []byte) error {
	t, err := apiobject.TypeOf(item)
	switch {
	case err != nil:
		return fmt.Errorf("an item is not an API object: %s", recording.Plainly(err))
	case t.Kind != "":
		return r.add(t, item)
	case r.untypedSize > maxUntyped:
		return fmt.Errorf(`items with no "kind" are over the limit of %d MB; save the list with "oc get"`, maxUntyped>>20)
	}
	r.weight.Keep(len(item))
	r.untyped, r.untypedSize = append(r.untyped, bytes.Clone(item)), r.untypedSize+len(item)
	return nil
}

func (r *reader) document(doc []byte) error {
	t, err := apiobject.TypeOf(doc)
	if err != nil {
		return fmt.Errorf("it is not an API object: %s", recording.Plainly(err))
	}
	if t == (apiobject.Type{}) {
		t.Kind = apiobject.KindByShape(doc)
	}
	return r.add(t, doc)
}

func (r *reader) list(rest []byte) error {
	t, _ := apiobject.TypeOf(rest) // A broken kind is none.
	if t.Kind == "" && (t.APIVersion != "" || len(r.untyped) > 0) {
		// YAML that stops at any line still parses, but oc ends a list with its kind.
		return fmt.Errorf(`the list has no "kind", so %w`, document.ErrCutOff)
	}
	t.Kind = recording.Kind(strings.TrimSuffix(string(t.Kind), "List"))
	if t.Kind == "" && len(r.untyped) > 0 {
		return errors.New(`an item of the list has no "kind"; save the file again`)
	}
	for _, item := range r.untyped {
		if err := r.add(t, item); err != nil {
			return err
		}
	}
	r.untyped, r.untypedSize = nil, 0
	return nil
}

func (r *reader) add(t apiobject.Type, data []byte) error {
	r.weight.Pass()
	o, err := apiobject.Read(t, data)
	if err != nil {
		return fmt.Errorf("broken %s (%s); save the file again", t.Kind, recording.Plainly(err))
	}
	if o.Kind != "" {
		r.weight.KeepState(o.State)
		r.objects = append(r.objects, &object{o, apiobject.NewestStamp(data), r.File})
	}
	return nil
}
