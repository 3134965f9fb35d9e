package opencl

import (
	"errors"
	"math"
	"time"
)

// appleTick is the nanoseconds in a tick of Apple silicon's 24 MHz clock, in which its OpenCL gives event times.
const appleTick = 125.0 / 3

// A moment is one reading of the events' clock, and the host's times between which it was taken.
type moment struct {
	events        int64
	before, after time.Time
}

// Tick is the nanoseconds in one unit of the driver's event times. [Queue.Collect] has already applied it.
func (q *Queue) Tick() float64 { return q.tick }

// calibrate sets the events' clock against the host's, by the ends of tiny uploads.
func (q *Queue) calibrate() error {
	q.tick = 1
	memory, err := q.Allocate(4)
	if err != nil {
		return err
	}
	data := make([]byte, 4)
	read := func() (m moment, err error) {
		m.before = time.Now()
		event, err := q.Write(memory, data)
		if err = errors.Join(err, q.Finish()); err != nil {
			return m, err
		}
		m.after = time.Now()
		timings, err := q.Collect(nil, []Event{event})
		m.events = timings[0].End
		return m, err
	}
	// The first command starts the device, which takes long.
	if _, err := read(); err != nil {
		return err
	}
	first, err := read()
	if err != nil {
		return err
	}
	q.tick, err = measureTick(first, read)
	q.origin = first.events
	return err
}

// measureTick waits ever longer, until the bounds on a tick settle it. A clock that contradicts itself is left as it is.
func measureTick(first moment, read func() (moment, error)) (float64, error) {
	// Crystals differ by far less than slack, and no driver's unit is as close to a nanosecond as nearlyOne.
	const slack, nearlyOne, precise, longestWait = 1.01, 1.5, 1.02, 300 * time.Millisecond
	low, high := 0.0, math.Inf(1)
	for wait := 500 * time.Microsecond; wait < longestWait && high > precise*low; wait *= 2 {
		time.Sleep(wait)
		next, err := read()
		if err != nil || next.events <= first.events {
			return 1, err
		}
		ticks := float64(next.events - first.events)
		low = max(low, float64(next.before.Sub(first.after))/ticks)
		high = min(high, float64(next.after.Sub(first.before))/ticks)
		if low > slack*high || low > 1/nearlyOne && high < nearlyOne {
			return 1, nil
		}
	}
	for _, known := range []float64{1, appleTick} {
		if low <= slack*known && known <= slack*high {
			return known, nil
		}
	}
	return (low + high) / 2, nil
}

// nanoseconds converts an event's time.
func (q *Queue) nanoseconds(ticks int64) int64 {
	if q.tick == 1 {
		return ticks
	}
	return int64(math.Round(float64(ticks-q.origin) * q.tick))
}
