// Package snapshot imports the state of a cluster at one moment: the output of
// "oc get" as YAML or JSON, and the files of a must-gather or an Insights archive.
package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"time"

	policyv1 "k8s.io/api/policy/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/apiobject"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files/document"
)

const (
	maxQuoted = 300
	// maxUntyped bounds the items that wait for their list to name their kind.
	maxUntyped = 256 << 20
)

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
	if document.IsJSON(head) {
		return jsonStart.Match(head) && jsonKey.Match(head) || kindless.Match(head)
	}
	return yamlStart.Match(head)
}

// File holds the objects that count in one file.
type File struct {
	Name      string
	objects   []object
	pods      []pod
	budgets   []*policyv1.PodDisruptionBudget
	workloads apiobject.Workloads
	// drainErrors are by node.
	drainErrors map[string]string
	// newest is the newest timestamp of anything that counts.
	newest time.Time
}

type object struct {
	source.Object
	// newest is its newest timestamp.
	newest time.Time
}

// Empty reports whether nothing in the file counts.
func (f *File) Empty() bool {
	return len(f.objects)+len(f.pods)+len(f.budgets)+len(f.workloads)+len(f.drainErrors) == 0
}

// reader keeps what Read needs between the parts of a file.
type reader struct {
	*File
	typer apiobject.Typer
	// untyped holds the items of a list straight from the API, which have no kind.
	untyped     [][]byte
	untypedSize int
	weight      *recording.Weight
}

// Read reads a file that starts with head. With an error, it returns what came
// before it.
func Read(name string, head []byte, content io.Reader, weight *recording.Weight) (*File, error) {
	f := &File{Name: name, workloads: apiobject.Workloads{}, drainErrors: map[string]string{}}
	r := reader{File: f, weight: weight}
	return r.File, document.Read(name, head, content, document.Visitor{Item: r.item, Document: r.document, Skips: skips})
}

func skips(kind string) bool {
	t := apiobject.Type{Kind: recording.Kind(strings.TrimSuffix(kind, "List"))}
	return t.Kind != "" && !t.Counts() && !t.IsPod() && !t.IsBudget() && !t.IsWorkload() && !t.IsMachineConfigNode()
}

func (r *reader) item(item []byte) error {
	t, err := r.typer.TypeOf(item)
	switch {
	case err != nil:
		return fmt.Errorf("an item is not an API object: %w", err)
	case t.Kind != "":
		return r.add(t, item)
	}
	r.untypedSize += len(item)
	if r.untypedSize > maxUntyped {
		return fmt.Errorf(`items with no "kind" are over the limit of %d MB; save the list with "oc get"`, maxUntyped>>20)
	}
	r.weight.Keep(len(item))
	r.untyped = append(r.untyped, bytes.Clone(item))
	return nil
}

func (r *reader) document(doc []byte, isList bool) error {
	untyped := r.untyped
	r.untyped, r.untypedSize = nil, 0
	t, err := r.typer.TypeOf(doc)
	switch {
	case err != nil:
		return err
	case !isList && t == apiobject.Type{}:
		return r.add(apiobject.Type{Kind: apiobject.KindByShape(doc)}, doc)
	case !isList:
		return r.add(t, doc)
	case t.Kind == "" && t.APIVersion != "":
		// YAML that stops at any line still parses, but oc ends a list with its kind.
		return fmt.Errorf(`the list has no "kind", so %w`, document.ErrCutOff)
	}
	t.Kind = recording.Kind(strings.TrimSuffix(string(t.Kind), "List"))
	if t.Kind == "" && len(untyped) > 0 {
		return errors.New(`an item of the list has no "kind"; save the file again`)
	}
	for _, item := range untyped {
		if err := r.add(t, item); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) add(t apiobject.Type, data []byte) (err error) {
	r.weight.Pass()
	newest := apiobject.NewestStamp(data)
	switch {
	case t.Counts():
		err = r.addObject(t.Kind, data, newest)
	case t.IsPod():
		err = r.addPod(data, newest)
	case t.IsBudget():
		err = r.addBudget(data)
	case t.IsWorkload():
		r.weight.Keep(0)
		err = r.workloads.Add(t.Kind, data)
	case t.IsMachineConfigNode():
		err = r.addDrainError(data)
	default:
		return nil
	}
	if newest.After(r.newest) {
		r.newest = newest
	}
	if err != nil {
		return fmt.Errorf("broken %s (%s); save the file again", t.Kind, recording.Plainly(err))
	}
	return nil
}

func (r *reader) addObject(kind recording.Kind, data []byte, newest time.Time) error {
	reduced, counts, err := apiobject.Reduce(kind, data)
	if counts {
		r.weight.KeepState(&reduced.State)
		r.objects = append(r.objects, object{reduced, newest})
	}
	return err
}

func (r *reader) addBudget(data []byte) error {
	budget, err := apiobject.ReadBudget(data)
	if err == nil {
		r.budgets = append(r.budgets, budget)
	}
	return err
}

func (r *reader) addDrainError(data []byte) error {
	node, message, err := source.DrainError(data)
	if message != "" {
		r.weight.Keep(len(message))
		r.drainErrors[node] = message
	}
	return err
}

func (r *reader) addPod(data []byte, newest time.Time) error {
	p, err := apiobject.ReadPod(data)
	if err == nil {
		r.weight.Keep(0)
		r.pods = append(r.pods, pod{p, newest})
	}
	return err
}
