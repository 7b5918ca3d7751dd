package recording

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
)

// Fields names fields of objects by their JSON paths, such as "node.ready.status".
// A field that a recording lacks was either empty or not kept by its writer, and
// a recorder that resumes it must know which.
type Fields []string

// KeptFields returns the fields that this build keeps, pods' aside.
func KeptFields() Fields {
	var fields Fields
	for name, object := range objects(&Event{}) {
		fields = append(fields, paths(name, object.Type())...)
	}
	slices.Sort(fields)
	return fields
}

// FirstKeptFields returns the fields that a writer kept if it does not say. The
// list is frozen.
func FirstKeptFields() Fields {
	var fields Fields
	keep := func(object, plain, conditions string) {
		for name := range strings.FieldsSeq("name namespace uid created " + plain) {
			fields = append(fields, object+"."+name)
		}
		for condition := range strings.FieldsSeq(conditions) {
			for name := range strings.FieldsSeq("status reason message since") {
				fields = append(fields, object+"."+condition+"."+name)
			}
		}
	}
	keep("operator", "payload versions.name versions.version namespaces", "available progressing degraded")
	keep("clusterVersion", "history.version history.image history.completed history.started history.ended",
		"progressing failing releaseAccepted")
	keep("infrastructure", "controlPlaneTopology infrastructureTopology platform", "")
	keep("node", "controlPlane architecture cordoned bootID configState currentConfig desiredConfig draining", "ready")
	keep("pool", "paused machines updatedMachines", "updated updating degraded nodeDegraded")
	return fields
}

// FilledFields returns the fields of the event's object that are not empty.
func (e *Event) FilledFields() Fields {
	var fields Fields
	for place := range e.values() {
		fields = append(fields, place.path)
	}
	return fields
}

// SameIn is SameState for the given fields alone.
func (e *Event) SameIn(fields Fields, o *Event) bool {
	a, b := e.values(), o.values()
	ignored := func(p place, _ reflect.Value) bool { return !slices.Contains(fields, p.path) }
	maps.DeleteFunc(a, ignored)
	maps.DeleteFunc(b, ignored)
	return maps.EqualFunc(a, b, func(a, b reflect.Value) bool { return reflect.DeepEqual(a.Interface(), b.Interface()) })
}

func objects(e *Event) map[string]reflect.Value {
	return map[string]reflect.Value{
		"operator": reflect.ValueOf(e.Operator), "clusterVersion": reflect.ValueOf(e.ClusterVersion),
		"infrastructure": reflect.ValueOf(e.Infrastructure), "node": reflect.ValueOf(e.Node),
		"pool": reflect.ValueOf(e.Pool),
	}
}

// members returns the struct that t is, points to or lists, or nil for a plain value.
func members(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || t == reflect.TypeFor[time.Time]() {
		return nil
	}
	return t
}

func memberPath(path string, member reflect.StructField) string {
	name, _, _ := strings.Cut(member.Tag.Get("json"), ",")
	if name == "" {
		return path // It is embedded.
	}
	return path + "." + name
}

func paths(path string, t reflect.Type) Fields {
	t = members(t)
	if t == nil {
		return Fields{path}
	}
	var fields Fields
	for member := range t.Fields() {
		fields = append(fields, paths(memberPath(path, member), member.Type)...)
	}
	return fields
}

// place is where a value is in an object: its field, and its indexes in the lists on the way.
type place struct{ path, indexes string }

// values returns the plain values of the event's object that are not empty.
func (e *Event) values() map[place]reflect.Value {
	values := map[place]reflect.Value{}
	var visit func(place, reflect.Value)
	visit = func(p place, v reflect.Value) {
		if v.IsZero() {
			return
		}
		switch {
		case members(v.Type()) == nil:
			values[p] = v
		case v.Kind() == reflect.Pointer:
			visit(p, v.Elem())
		case v.Kind() == reflect.Slice:
			for i := range v.Len() {
				visit(place{p.path, fmt.Sprint(p.indexes, "/", i)}, v.Index(i))
			}
		default:
			for i := range v.NumField() {
				visit(place{memberPath(p.path, v.Type().Field(i)), p.indexes}, v.Field(i))
			}
		}
	}
	for name, object := range objects(e) {
		visit(place{path: name}, object)
	}
	return values
}
