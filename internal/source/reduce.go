// Package source reduces API objects to the fields that rules use, and keeps the
// ledger that turns lists and watch events into a recording's. The recorder and
// the importers share it, so a file and a cluster give the same events.
package source

import (
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// Bounds on what is kept of a condition, in bytes.
const (
	maxMessage = 16 << 10
	maxType    = 316 // The API's own limit.
	maxReason  = 4 << 10
)

// Object is a reduced API object.
type Object struct {
	// State has the object's field set and nothing else.
	State recording.Event
	// Revision is the resourceVersion, or 0 if that is no number.
	Revision uint64
	// Written is the newest managedFields time, if there is one.
	Written time.Time
}

// Meta identifies the object.
func (o *Object) Meta() recording.Meta {
	_, meta := o.State.Object()
	return meta
}

// JSON reduces the JSON form of an object of the given kind, which is not Pod.
func JSON(kind recording.Kind, data []byte) (Object, error) {
	switch kind {
	case recording.KindOperator:
		return operator(data)
	case recording.KindClusterVersion:
		return decode(data, clusterVersion)
	case recording.KindInfrastructure:
		return decode(data, infrastructure)
	case recording.KindNode:
		return decode(data, Node)
	case recording.KindPool:
		return decode(data, pool)
	default:
		return Object{}, fmt.Errorf("kind %s cannot be reduced on its own", kind)
	}
}

// Lenient makes decoding accept what the API machinery does.
var Lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// apiOptions bypass the API types' own unmarshalers, which parse their input a
// second time and took most of the time.
var apiOptions = json.JoinOptions(Lenient, json.WithUnmarshalers(json.JoinUnmarshalers(
	json.UnmarshalFromFunc(func(d *jsontext.Decoder, _ *metav1.FieldsV1) error { return d.SkipValue() }),
	json.UnmarshalFromFunc(func(d *jsontext.Decoder, t *metav1.Time) error {
		token, err := d.ReadToken()
		if err != nil || token.Kind() == 'n' {
			return err
		}
		t.Time, err = time.Parse(time.RFC3339, token.String())
		return err
	}),
)))

func decode[T any](data []byte, reduce func(*T) Object) (Object, error) {
	var typed T
	if err := json.Unmarshal(data, &typed, apiOptions); err != nil {
		return Object{}, err
	}
	return reduce(&typed), nil
}

func object(m *metav1.ObjectMeta, state recording.Event) Object {
	o := Object{State: state}
	o.Revision, _ = strconv.ParseUint(m.ResourceVersion, 10, 64)
	for _, entry := range m.ManagedFields {
		if entry.Time != nil && entry.Time.After(o.Written) {
			o.Written = entry.Time.UTC()
		}
	}
	return o
}

func meta(m *metav1.ObjectMeta) recording.Meta {
	return recording.Meta{Name: m.Name, Namespace: m.Namespace, UID: string(m.UID), Created: m.CreationTimestamp.UTC()}
}

// Condition builds a condition whose text is bounded and free of credentials.
// A status that is neither True nor False is Unknown.
func Condition(status, reason, message string, since time.Time) recording.Condition {
	c := recording.Condition{
		Reason:  text.Clean(reason, maxReason),
		Message: text.Clean(message, maxMessage),
		Since:   since.UTC(),
	}
	switch recording.Status(status) {
	case recording.True:
		c.Status = recording.True
	case recording.False:
		c.Status = recording.False
	default:
		c.Status = recording.Unknown
	}
	return c
}
