package trend

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"github.com/upgrade-conformance/upgrade-monitor/internal/judge"
	"github.com/upgrade-conformance/upgrade-monitor/internal/recording"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/files"
	"github.com/upgrade-conformance/upgrade-monitor/internal/source/remote"
	"github.com/upgrade-conformance/upgrade-monitor/internal/text"
	"github.com/upgrade-conformance/upgrade-monitor/pkg/result"
)

// maxWorkers bounds how many runs are in memory at once.
const maxWorkers = 4

// Bounds on outside text, in bytes.
const (
	maxName     = 253
	maxSentence = 1000
)

// Reader says how runs are read.
type Reader struct {
	// Judge judges raw inputs, for every operator. A result.json is taken as it stands.
	Judge *judge.Judge
	// Load reads an input: its recording, or else its saved result.
	Load func(paths []string) (*recording.Recording, *result.Result, error)
	// Progress, if set, is told how many inputs are done. Its calls never overlap.
	Progress func(done, all int)
}

// Info says which run it is and how it ended. Its text is printable.
type Info struct {
	Input string `json:"input"`
	result.Run
	// Page is the path of the run's own page, if it has one.
	Page         string         `json:"page,omitempty"`
	Baseline     bool           `json:"baseline"`
	Verdict      result.Outcome `json:"verdict"`
	From         time.Time      `json:"from"`
	To           time.Time      `json:"to"`
	Platform     string         `json:"platform,omitempty"`
	Topology     string         `json:"topology,omitempty"`
	Architecture string         `json:"architecture,omitempty"`
	Release      string         `json:"release,omitempty"`
}

// Judged is a run, with as much of its result as the caller keeps.
type Judged[T any] struct {
	Info
	Kept T
	// noUpgrade is set for the log of a job that had no upgrade to judge.
	noUpgrade bool
}

// Skipped is an input that is in no rate.
type Skipped struct {
	Input    string   `json:"input"`
	Kind     SkipKind `json:"kind"`
	Why      string   `json:"why"`
	Baseline bool     `json:"baseline"`
	// Unjudged is how many runs that should have been judged it stands for.
	Unjudged int `json:"unjudged"`
	// Runs are the URLs of those behind an aggregated job.
	Runs []string `json:"runs,omitempty"`
}

// SkipKind sorts the reasons for skipping.
type SkipKind string

// The kinds of skipped input.
const (
	NothingToJudge SkipKind = "nothing to judge"
	Aggregated     SkipKind = "aggregated"
	Broken         SkipKind = "broken"
	Duplicate      SkipKind = "duplicate"
	RulePanicked   SkipKind = "rule panicked"
)

// reading is what became of one input.
type reading[T any] struct {
	Judged[T]
	skipped *Skipped
	// dropped is set if other readings stand for it, and it needs no word.
	dropped bool
	// saved is set for a result.json, and anonymous if it gave no id.
	saved, anonymous bool
	// narrowed is set if it has the cases of only some operators.
	narrowed bool
	// blank is set if it saw no operator. All such runs may have one id.
	blank bool
	// stretch is what an anonymous result shares with its own recording.
	stretch [sha256.Size]byte
	// fromLog is set for a log, and marks are what that shares with a recording of its run.
	fromLog bool
	marks   []mark
}

// Read judges each input and keeps only what keep returns of its result. keep is
// called from several goroutines. The runs are returned in time order, each once.
//
// An aggregated job's URL gives way to the runs behind it. Its files on this machine never cause a fetch.
func Read[T any](r Reader, inputs []Input, keep func(*result.Result) T) ([]Judged[T], []Skipped) {
	readings := readAll(r, inputs, keep)
	var behind []Input
	for i, in := range inputs {
		if s := readings[i].skipped; s != nil && remote.IsURL(in.Paths[0]) {
			for _, url := range remote.RunsBehind(in.Paths[0], s.Runs) {
				behind, readings[i].dropped = append(behind, Input{[]string{url}, in.Baseline}), true
			}
		}
	}
	readings = append(readings, readAll(r, oneSided(behind), keep)...)
	skipDuplicates(readings)

	var runs []Judged[T]
	var skipped []Skipped
	judged := map[string]bool{}
	for _, one := range readings {
		switch {
		case one.dropped:
		case one.skipped != nil:
			skipped = append(skipped, *one.skipped)
		default:
			runs, judged[files.JobRun(one.URL)] = append(runs, one.Judged), true
		}
	}
	for i := range skipped {
		if s := &skipped[i]; s.Kind == Aggregated {
			isJudged := func(url string) bool { return judged[files.JobRun(url)] }
			s.Unjudged = len(slices.DeleteFunc(slices.Clone(s.Runs), isJudged))
		}
	}
	slices.SortStableFunc(runs, func(a, b Judged[T]) int { return a.From.Compare(b.From) })
	return runs, skipped
}

func readAll[T any](r Reader, inputs []Input, keep func(*result.Result) T) []reading[T] {
	readings := make([]reading[T], len(inputs))
	var workers errgroup.Group
	workers.SetLimit(min(runtime.GOMAXPROCS(0), maxWorkers))
	var progress sync.Mutex
	done := 0
	for i, in := range inputs {
		workers.Go(func() error {
			readings[i] = readOne(r, in, keep)
			progress.Lock()
			defer progress.Unlock()
			done++
			if r.Progress != nil {
				r.Progress(done, len(inputs))
			}
			return nil
		})
	}
	_ = workers.Wait() // No worker fails.
	return readings
}

func readOne[T any](r Reader, in Input, keep func(*result.Result) T) reading[T] {
	rec, res, err := r.Load(in.Paths)
	if err != nil {
		return reading[T]{skipped: skip(in, err)}
	}
	one := reading[T]{saved: rec == nil}
	if rec != nil {
		judgement := r.Judge.Evaluate(rec)
		if judgement.Err != nil {
			skipped := skip(in, judgement.Err)
			skipped.Kind = RulePanicked
			return reading[T]{skipped: skipped}
		}
		res = judgement.Result
	}
	one.narrowed = len(res.Operators) > 0
	if res.Run.ID == "" {
		one.anonymous, res.Run.ID = true, contentID(res)
	}
	one.Info, one.stretch = infoOf(in, res), stretchOf(res)
	one.blank = !slices.ContainsFunc(res.Cases, func(c result.Case) bool { return c.Operator != "" })
	one.fromLog, one.marks = res.FromLog, marksOf(res)
	one.Kept, one.noUpgrade = keep(res), isLogWithNoUpgrade(res)
	return one
}

func isLogWithNoUpgrade(r *result.Result) bool {
	noUpgrade := func(c result.Case) bool {
		return c.Operator != "" && len(c.Causes) > 0 && c.Causes[0].Code == result.CauseNoUpgrade
	}
	return r.FromLog && slices.ContainsFunc(r.Cases, noUpgrade)
}

func skip(in Input, err error) *Skipped {
	s := &Skipped{Input: shown(in.name()), Kind: Broken, Why: err.Error(), Baseline: in.Baseline, Unjudged: 1}
	if unusable, ok := errors.AsType[*files.UnusableError](err); ok {
		s.Kind, s.Why = NothingToJudge, unusable.Why
		if unusable.NoUpgrade {
			s.Unjudged = 0
		}
	}
	if aggregated, ok := errors.AsType[*files.AggregatedError](err); ok {
		s.Kind, s.Runs = Aggregated, aggregated.Runs
		s.Why = "it is an aggregated job, and a local file never causes its runs to be fetched"
	}
	s.Why = strings.TrimPrefix(s.Why, in.name()+": ")
	s.Why = text.Line(text.Redact(strings.ReplaceAll(s.Why, in.name(), s.Input)), maxSentence)
	return s
}

// shown is an input's name as reports may have it.
func shown(input string) string {
	return text.Line(input, maxSentence)
}

func infoOf(in Input, r *result.Result) Info {
	job := recording.Job{Name: r.Run.Name, URL: r.Run.URL}.Clean()
	return Info{
		Input: shown(in.name()),
		Run: result.Run{
			ID: name(r.Run.ID), Name: job.Name, URL: job.URL,
			ClusterID: name(r.Run.ClusterID), Tool: name(r.Run.Tool), Policy: name(r.Run.Policy),
		},
		Page:         shown(in.page()),
		Baseline:     in.Baseline,
		Verdict:      r.Verdict,
		From:         r.From.UTC(),
		To:           r.To.UTC(),
		Platform:     name(r.Cluster.Platform),
		Topology:     name(r.Cluster.Topology),
		Architecture: name(strings.Join(r.Cluster.Architectures, "+")),
		Release:      name(strings.Join(r.Cluster.Releases, "+")),
	}
}

func name(s string) string { return text.Line(s, maxName) }

// contentID stands in for the id of a result that has none.
func contentID(r *result.Result) string {
	hash := sha256.New()
	// It was read from JSON, and a hash takes any write.
	_ = json.MarshalWrite(hash, r, jsontext.AllowInvalidUTF8(true))
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}
