package watch_test

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/testing/simulator"
)

// untruths compares imported events with the whole recording of their run.
func untruths(imported, whole []recording.Event) (found []string) {
	const slack = 3 * time.Second
	written := map[uint64]recording.Event{}
	for _, e := range whole {
		if e.Type == recording.Changed && e.Revision != 0 {
			written[e.Revision] = e
		}
	}
	for _, e := range imported {
		_, meta := e.Object()
		truth, known := written[e.Revision]
		earliest := e.Time
		if !e.NotBefore.IsZero() {
			earliest = e.NotBefore
		}
		// Nothing bounds a change after the last timestamp of a stream without times.
		early := truth.Time.Sub(e.Time) > slack && e.Time.Before(imported[len(imported)-1].Time)
		if e.Type == recording.Changed && known && (early || earliest.Sub(truth.Time) > slack) {
			found = append(found, fmt.Sprintf("%s changed at %s, not from %s to %s", meta.Name,
				truth.Time.Format(time.TimeOnly), earliest.Format(time.TimeOnly), e.Time.Format(time.TimeOnly)))
		}
		if e.Incomplete || e.Gap != nil && e.Gap.Closure == recording.Lost {
			found = append(found, fmt.Sprintf("nothing was lost at %s: %s%+v", e.Time, e.Note, e.Gap))
		}
	}
	return found
}

var _ = Describe("A simulated stream, whole or damaged", func() {
	It("has every change within its bounds, and no loss that is made up", func() {
		var found []string
		streams := 0
		for seed := range uint64(100) {
			run := simulator.New(seed)
			for _, save := range run.Saves() {
				if !slices.Contains([]simulator.Format{simulator.Stream, simulator.Streams, simulator.Untimed}, save.Format) {
					continue
				}
				whole, err := recording.Read(bytes.NewReader(run.Save(simulator.Recording).Files[recording.FileName]), "whole")
				Expect(err).NotTo(HaveOccurred())
				var files []string
				for _, name := range slices.Sorted(maps.Keys(save.Files)) {
					files = append(files, string(save.Files[name]))
				}
				streams++
				if wrong := untruths(events(files...), whole.Events); len(wrong) > 0 {
					found = append(found, fmt.Sprintf("seed %d, %s, %v: %d, as %s", seed, save.Format, save.Details, len(wrong), wrong[0]))
				}
			}
		}
		Expect(found).To(BeEmpty())
		Expect(streams).To(BeNumerically(">", 50))
	})
})
