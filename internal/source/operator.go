package source

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	configv1 "github.com/openshift/api/config/v1"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
)

// clusterOperator is the part of openshift/api's type that is used. Most events
// of a stream are operators', so their decoding sets the pace: reducing them from
// the whole type takes about a fifth more CPU time, on traces and real snapshots alike.
type clusterOperator struct {
	Metadata struct {
		Name            string      `json:"name"`
		UID             string      `json:"uid"`
		ResourceVersion string      `json:"resourceVersion"`
		Created         time.Time   `json:"creationTimestamp"`
		Annotations     releaseMark `json:"annotations"`
		Owners          []struct {
			Kind recording.Kind `json:"kind"`
		} `json:"ownerReferences"`
		ManagedFields []struct {
			Time time.Time `json:"time"`
		} `json:"managedFields"`
	} `json:"metadata"`
	Status struct {
		Conditions []struct {
			Type    configv1.ClusterStatusConditionType `json:"type"`
			Status  string                              `json:"status"`
			Reason  string                              `json:"reason"`
			Message string                              `json:"message"`
			Since   time.Time                           `json:"lastTransitionTime"`
		} `json:"conditions"`
		Versions       []recording.Version `json:"versions"`
		RelatedObjects []struct {
			Resource string `json:"resource"`
			Name     string `json:"name"`
		} `json:"relatedObjects"`
	} `json:"status"`
}

// releaseMark is set if the annotations have a key that only a release's manifests do.
type releaseMark bool

func (m *releaseMark) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if d.PeekKind() != '{' {
		return json.UnmarshalDecode(d, new(map[string]string)) // It is null, or this words the error.
	}
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	for d.PeekKind() != '}' {
		token, err := d.ReadToken()
		if err != nil {
			return err
		}
		key := token.String()
		if strings.HasPrefix(key, "include.release.openshift.io/") ||
			strings.HasPrefix(key, "exclude.release.openshift.io/") {
			*m = true
		}
		if err := d.SkipValue(); err != nil {
			return err
		}
	}
	_, err := d.ReadToken()
	return err
}

// spareOperators are decoded into again, so that an event allocates little besides what is kept.
var spareOperators = sync.Pool{New: func() any { return new(clusterOperator) }}

func operator(data []byte) (Object, error) {
	co := spareOperators.Get().(*clusterOperator)
	defer spareOperators.Put(co)
	conditions := co.Status.Conditions[:0]
	*co = clusterOperator{}
	co.Status.Conditions = conditions
	if err := json.Unmarshal(data, co, Lenient); err != nil {
		return Object{}, err
	}
	m := &co.Metadata
	o := &recording.Operator{
		Meta:    recording.Meta{Name: m.Name, UID: m.UID, Created: m.Created.UTC()},
		Payload: co.inPayload(),
	}
	co.keepConditions(o)
	for _, v := range co.Status.Versions {
		v.Name, v.Version = text.Clean(v.Name, maxReason), text.Clean(v.Version, maxReason)
		o.Versions = append(o.Versions, v)
	}
	slices.SortStableFunc(o.Versions, func(a, b recording.Version) int { return cmp.Compare(a.Name, b.Name) })
	for _, related := range co.Status.RelatedObjects {
		if related.Resource == "namespaces" && related.Name != "" {
			o.Namespaces = append(o.Namespaces, related.Name)
		}
	}
	slices.Sort(o.Namespaces)
	o.Namespaces = slices.Compact(o.Namespaces)

	object := Object{State: recording.Event{Operator: o}}
	object.Revision, _ = strconv.ParseUint(m.ResourceVersion, 10, 64)
	for _, entry := range m.ManagedFields {
		if entry.Time.After(object.Written) {
			object.Written = entry.Time.UTC()
		}
	}
	return object, nil
}

// maxConditions bounds the conditions that are kept besides Available, Progressing,
// Degraded and Upgradeable. Real operators have a handful.
const maxConditions = 64

// keepConditions keeps the first condition of each type.
func (co *clusterOperator) keepConditions(o *recording.Operator) {
	o.AllConditions = true
	for _, c := range co.Status.Conditions {
		name := text.Clean(string(c.Type), maxType)
		if name == "" || o.Condition(name).Status != "" {
			continue
		}
		condition := Condition(c.Status, c.Reason, c.Message, c.Since)
		switch {
		case c.Type == configv1.OperatorAvailable:
			o.Available = condition
		case c.Type == configv1.OperatorProgressing:
			o.Progressing = condition
		case c.Type == configv1.OperatorDegraded:
			o.Degraded = condition
		case c.Type == configv1.OperatorUpgradeable || len(o.Conditions) < maxConditions:
			o.Conditions = append(o.Conditions, recording.TypedCondition{Type: name, Condition: condition})
		default:
			o.AllConditions = false
		}
	}
	slices.SortFunc(o.Conditions, func(a, b recording.TypedCondition) int { return cmp.Compare(a.Type, b.Type) })
}

func (co *clusterOperator) inPayload() bool {
	if co.Metadata.Annotations {
		return true
	}
	for _, owner := range co.Metadata.Owners {
		if owner.Kind == recording.KindClusterVersion {
			return true
		}
	}
	return false
}
