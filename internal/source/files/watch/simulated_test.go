package watch_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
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
					found = append(found,
						fmt.Sprintf("seed %d, %s, %v: %d, as %s", seed, save.Format, save.Details, len(wrong), wrong[0]))
				}
			}
		}
		Expect(found).To(BeEmpty())
		Expect(streams).To(BeNumerically(">", 50))
	})
})

var _ = Describe("Random lines in random files", func() {
	It("give events whose bounds are in order, and that never take an object back in time", func() {
		for seed := range uint64(3000) {
			random := rand.New(rand.NewPCG(seed, 0))
			files := make([]string, 1+random.IntN(3))
			for i := range files {
				files[i] = randomStream(random)
			}
			last := map[string]time.Time{}
			for _, e := range events(files...) {
				_, meta := e.Object()
				if e.NotBefore.After(e.Time) || e.Gap != nil && e.Gap.From.After(e.Time) || e.Time.Before(last[meta.UID]) {
					Fail(fmt.Sprintf("seed %d: %+v", seed, e))
				}
				if meta.UID != "" {
					last[meta.UID] = e.Time
				}
			}
		}
	})
})

func randomStream(random *rand.Rand) string {
	var lines strings.Builder
	untimed := random.IntN(3) == 0
	var now time.Duration
	for i := range 1 + random.IntN(12) {
		now += []time.Duration{0, 0, time.Second, time.Minute}[random.IntN(4)]
		o := []object{etcd, dns, operator("aro"), worker}[random.IntN(4)]
		o = o.turned([]string{"True", "False"}[random.IntN(2)], now.String()).revised(random.IntN(9))
		verbs := []string{"ADDED", "ADDED", "ADDED", "MODIFIED", "DELETED", "BOOKMARK", "ERROR"}
		verb := verbs[random.IntN(min(len(verbs), 3+4*i))]
		if untimed {
			lines.WriteString(bare(verb, o))
		} else {
			lines.WriteString(event(now.String(), verb, o.String()))
		}
	}
	return lines.String() + []string{"", "", tornLine}[random.IntN(3)]
}
