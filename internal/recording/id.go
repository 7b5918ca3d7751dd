package recording

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// ID identifies the run by what its objects did. It leaves out whatever depends on
// how the run was saved: notes, which name files; the order of events; and what
// an importer took from a file's date or from the files beside a log.
//
// The fields are picked one by one, so that keeping a new one changes no ID.
func (r *Recording) ID() string {
	var sum uint64
	d := digest{fidelity: r.Header.Fidelity}
	for i := range r.Events {
		e := &r.Events[i]
		kind, meta := e.Object()
		if kind == "" || (d.fidelity == Changes && kind != KindOperator && kind != KindClusterVersion) {
			continue
		}
		d.content = d.content[:0]
		if d.fidelity != Snapshot {
			d.time(e.Time)
		}
		d.words(string(e.Type), string(kind), meta.Namespace, meta.Name, meta.UID)
		d.state(e)
		hash := sha256.Sum256(d.content)
		sum += binary.BigEndian.Uint64(hash[:])
	}
	return fmt.Sprintf("%016x", sum)
}

// ClusterID returns the cluster's own id, or "" if the recording lacks it.
func (r *Recording) ClusterID() string {
	i := slices.IndexFunc(r.Events, func(e Event) bool {
		return e.ClusterVersion != nil && e.ClusterVersion.ClusterID != ""
	})
	if i < 0 {
		return ""
	}
	return r.Events[i].ClusterVersion.ClusterID
}

// digest gathers what is hashed of one event.
type digest struct {
	fidelity Fidelity
	content  []byte
}

func (d *digest) state(e *Event) {
	switch {
	case e.Operator != nil:
		d.conditions(e.Operator.Available, e.Operator.Progressing, e.Operator.Degraded)
		for _, v := range e.Operator.Versions {
			d.words(v.Name, v.Version)
		}
	case e.ClusterVersion != nil:
		d.words(e.ClusterVersion.ClusterID)
		d.conditions(e.ClusterVersion.Progressing, e.ClusterVersion.Failing)
		for _, h := range e.ClusterVersion.History {
			d.words(h.Version, h.Image, strconv.FormatBool(h.Completed))
			d.time(h.Started)
		}
	case e.Infrastructure != nil:
		d.words(e.Infrastructure.ControlPlaneTopology, e.Infrastructure.Platform)
	case e.Node != nil:
		d.words(e.Node.Architecture, e.Node.BootID, e.Node.CurrentConfig, string(e.Node.Ready.Status))
	case e.Pool != nil:
		d.conditions(e.Pool.Updated, e.Pool.Degraded)
	}
}

func (d *digest) conditions(conditions ...Condition) {
	for _, c := range conditions {
		d.words(string(c.Status), c.Reason, c.Message)
		d.time(c.Since)
	}
}

func (d *digest) words(words ...string) {
	for _, word := range words {
		d.content = append(append(d.content, word...), 0)
	}
}

func (d *digest) time(t time.Time) {
	if d.fidelity == Changes {
		// A log's lines have no year, so it may have come from the file's date.
		d.content = t.UTC().AppendFormat(d.content, time.StampNano)
		return
	}
	d.content = binary.BigEndian.AppendUint64(d.content, uint64(t.UnixMicro()))
}
