package simulator

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Format is a way to save a run.
type Format string

// The formats that check reads.
const (
	// Stream is timed watch events in one file, and Streams the same in a file for each kind.
	Stream  Format = "stream"
	Streams Format = "streams"
	// Untimed is what oc get --watch --output-watch-events prints, in a file for each kind.
	Untimed   Format = "untimed"
	Recording Format = "recording"
	BuildLog  Format = "build-log"
	Intervals Format = "e2e-events"
	Snapshot  Format = "snapshot"
)

// Formats lists them all.
var Formats = []Format{Stream, Streams, Untimed, Recording, BuildLog, Intervals, Snapshot}

// ShowsAll reports whether an undamaged save in the format holds all that happened, with its times.
func (f Format) ShowsAll() bool { return f == Stream || f == Streams || f == Recording }

func (f Format) isLog() bool { return f == BuildLog || f == Intervals }

// Save is a run's files.
type Save struct {
	Run    *Run
	Format Format
	Damage []Damage
	// Details say how the files were written, and where they were damaged.
	Details []string
	Files   map[string][]byte

	// dice places the damage, and style makes the choices that a format's damaged and undamaged saves share.
	dice, style dice
	// blind has the stretches that the saver missed, and absent the kinds that it never watched.
	blind  []blindness
	absent []kind
	// only names the one operator that was watched, if not all were.
	only string
	// start is when the last watch began.
	start moment
	// listingEnds is Cut or Torn for a build log that ends while it lists its events.
	listingEnds Damage
	// skew is how far the saver's clock is ahead, for each kind.
	skew map[kind]time.Duration
	// repeats are the kinds of which an old event is written again.
	repeats                  []kind
	bookmarks, managedFields bool
	yaml                     yamlWriter
	// logsNodes is for an origin log, and taken for a snapshot.
	logsNodes bool
	taken     moment
}

// Save writes the run in a format, with the given damage. It gives the same files each time.
func (r *Run) Save(format Format, damage ...Damage) *Save {
	s := &Save{Run: r, Format: format, Damage: damage}
	s.style = newDice(r.Seed, uint64(1+slices.Index(Formats, format)))
	s.dice = newDice(r.Seed, uint64(crc32.ChecksumIEEE([]byte(string(format)+s.Harm()))))
	s.missReboots()
	s.Files, s.skew = map[string][]byte{}, map[kind]time.Duration{}
	// What strikes a watch does so after it has started.
	for _, late := range []bool{true, false} {
		for _, harm := range damage {
			if harm.isLate() == late {
				s.suffer(harm)
			}
		}
	}
	switch format {
	case Stream, Streams, Untimed:
		s.writeStreams()
	case Recording:
		s.writeRecording()
	case BuildLog, Intervals:
		s.writeLog()
	case Snapshot:
		s.writeSnapshot()
	}
	return s
}

// Saves returns the seed's own two saves, one undamaged and one damaged.
func (r *Run) Saves() []*Save {
	d := newDice(r.Seed, 1000)
	whole := pick(d, Stream, Stream, Streams, Streams, Recording, Recording, Untimed, BuildLog, Intervals, Snapshot)
	format := pick(d, Stream, Stream, Stream, Streams, Streams, Streams, Streams, Streams,
		Recording, Recording, Recording, Untimed, Untimed, BuildLog, Intervals)
	damage := []Damage{pick(d, damages[format]...)}
	second := pick(d, damages[format]...)
	if second != damage[0] && d.percent(25) {
		damage = append(damage, second)
	}
	return []*Save{r.Save(whole), r.Save(format, damage...)}
}

// WriteTo puts the files in a folder, which it makes.
func (s *Save) WriteTo(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for name, content := range s.Files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// Harm names the damage, or says that there is none.
func (s *Save) Harm() string {
	if len(s.Damage) == 0 {
		return "undamaged"
	}
	var names []string
	for _, d := range s.Damage {
		names = append(names, string(d))
	}
	return strings.Join(names, "+")
}

func (s *Save) detail(format string, args ...any) {
	s.Details = append(s.Details, fmt.Sprintf(format, args...))
}

// kinds lists those that were watched.
func (s *Save) kinds() []kind {
	return slices.DeleteFunc(s.Run.kinds(), func(k kind) bool { return slices.Contains(s.absent, k) })
}

// must is for encoding this package's own types, which cannot fail.
func must[T any](encoded T, err error) T {
	if err != nil {
		panic(err)
	}
	return encoded
}
