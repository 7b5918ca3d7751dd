package watch

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// batchBytes is how much of a stream is parsed at a time.
const batchBytes = 512 << 10

// batch is a run of lines that are parsed on every core, while the next is read.
// Parsing is most of the work, and no line's depends on another's.
type batch struct {
	text    []byte
	lines   []batchLine
	next    atomic.Int64
	parsing sync.WaitGroup
}

type batchLine struct {
	number, from, to int
	// parsed is false if the line is left to the reader: it is broken, or about a workload.
	parsed bool
	entry  entry
}

func (b *batch) add(number int, line []byte) {
	b.lines = append(b.lines, batchLine{number: number, from: len(b.text), to: len(b.text) + len(line)})
	b.text = append(b.text, line...)
}

// parse begins to parse the lines of a file whose events are known to have times, or none.
func (b *batch) parse(untimed bool) {
	for range min(runtime.GOMAXPROCS(0)-1, len(b.lines)) {
		b.parsing.Go(func() { b.work(untimed) })
	}
}

// finish helps with the lines that are left, and returns once all are parsed.
func (b *batch) finish(untimed bool) {
	b.work(untimed)
	b.parsing.Wait()
}

func (b *batch) work(untimed bool) {
	p := parser{timed: !untimed, untimed: untimed}
	for {
		i := int(b.next.Add(1)) - 1
		if i >= len(b.lines) {
			return
		}
		line := &b.lines[i]
		e, err := p.parse(b.text[line.from:line.to])
		line.entry, line.parsed = e, err == nil
	}
}

func (b *batch) reset() {
	b.text, b.lines = b.text[:0], b.lines[:0]
	b.next.Store(0)
}
