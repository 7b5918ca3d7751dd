package simulator

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// dice makes a run's choices.
type dice struct{ *rand.Rand }

// newDice gives each stream of a seed its own sequence.
func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

func (d dice) percent(chance int) bool { return d.IntN(100) < chance }

// between returns a whole number of milliseconds, which every format with fractions keeps.
func (d dice) between(least, most time.Duration) time.Duration {
	return (least + time.Duration(d.Int64N(int64(most-least)+1))).Truncate(time.Millisecond)
}

func (d dice) within(s span) moment { return d.between(s.from, s.to) }

func (d dice) uid() string {
	return fmt.Sprintf("%08x-0000-4000-8000-%012x", d.Uint32(), d.Uint64()>>16)
}

func (d dice) digest() string {
	return fmt.Sprintf("%016x%016x%016x%016x", d.Uint64(), d.Uint64(), d.Uint64(), d.Uint64())
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }
