// Package apiobject tells which API objects in a file count, for watch streams
// and snapshots alike.
package apiobject

import (
	"bytes"
	"errors"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source"
)

// counted has the API group of each kind that counts, and the only name that
// counts where the kind is a singleton.
var counted = map[recording.Kind]struct{ group, name string }{
	recording.KindOperator:       {group: "config.openshift.io"},
	recording.KindClusterVersion: {group: "config.openshift.io", name: "version"},
	recording.KindInfrastructure: {group: "config.openshift.io", name: "cluster"},
	recording.KindNode:           {},
	recording.KindPool:           {group: "machineconfiguration.openshift.io"},
}

var errNoName = errors.New(`it has no "metadata.name"`)

// Type is an object's kind and API version, either of which may be missing.
type Type struct {
	Kind       recording.Kind
	APIVersion string
}

// Counts reports whether Reduce takes objects of the type.
func (t Type) Counts() bool {
	want, ok := counted[t.Kind]
	return ok && t.inGroup(want.group)
}

func (t Type) inGroup(want string) bool {
	group, _, grouped := strings.Cut(t.APIVersion, "/")
	return t.APIVersion == "" || grouped && group == want || !grouped && want == ""
}

// Reduce reduces an object that counts. It returns false for a singleton under another name.
func Reduce(kind recording.Kind, object []byte) (source.Object, bool, error) {
	reduced, err := source.JSON(kind, object)
	if err != nil {
		return reduced, false, err
	}
	_, meta := reduced.State.Object()
	if meta.Name == "" {
		return reduced, false, errNoName
	}
	only := counted[kind].name
	return reduced, only == "" || meta.Name == only, nil
}

// Typer reuses one decoder for all objects. The zero value is ready for use.
type Typer struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
}

// TypeOf reads no further than it must: servers put both members first.
func (r *Typer) TypeOf(object []byte) (Type, error) {
	var t Type
	if err := recording.CheckMembers(object); err != nil {
		return t, err
	}
	r.input = *bytes.NewBuffer(object)
	r.decoder.Reset(&r.input, source.Lenient)
	token, err := r.decoder.ReadToken()
	if err == nil && token.Kind() != '{' {
		return t, errors.New(`it does not start with "{"`)
	}
	for err == nil && (t.Kind == "" || t.APIVersion == "") && r.decoder.PeekKind() != '}' {
		token, err = r.decoder.ReadToken()
		if err != nil {
			break
		}
		switch token.String() {
		case "kind":
			t.Kind, err = readString[recording.Kind](&r.decoder)
		case "apiVersion":
			t.APIVersion, err = readString[string](&r.decoder)
		default:
			err = r.decoder.SkipValue()
		}
	}
	return t, err
}

// readString reads any other value as "".
func readString[S ~string](d *jsontext.Decoder) (S, error) {
	if d.PeekKind() != '"' {
		return "", d.SkipValue()
	}
	token, err := d.ReadToken()
	if err != nil {
		return "", err
	}
	return S(token.String()), nil
}

var kindKey = regexp.MustCompile(`\bkind"?\s*:\s*["']?([A-Z]\w*)`)

// Leads reports whether the first object in the start of a file, JSON or YAML,
// is of a kind that counts. It holds even where the file does not parse.
func Leads(head []byte) bool {
	for _, match := range kindKey.FindAllSubmatch(head, 2) {
		if kind := strings.TrimSuffix(string(match[1]), "List"); kind != "" {
			return Type{Kind: recording.Kind(kind)}.Counts()
		}
	}
	return false
}
