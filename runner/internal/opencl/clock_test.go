package opencl

import (
	"math"
	"testing"
	"time"
	"unsafe"

	"github.com/ebitengine/purego"
)

// fakeDevice finishes each command at once, and gives it a length of a millisecond on a clock with the given tick.
func fakeDevice(tick float64) Device {
	booted, functions := time.Now().Add(-time.Hour), new(api)
	succeed := purego.NewCallback(func() uintptr { return 0 })
	create := purego.NewCallback(func() uintptr { return 1 })
	for f := range functions {
		functions[f] = succeed
	}
	functions[createContext], functions[createCommandQueue], functions[createBuffer] = create, create, create
	var end time.Duration
	functions[finish] = purego.NewCallback(func() uintptr { end = time.Since(booted); return 0 })
	functions[getEventProfilingInfo] = purego.NewCallback(func(_, key, _ uintptr, value unsafe.Pointer) uintptr {
		const endKey = 0x1283
		at := end
		if key != endKey {
			at -= time.Millisecond
		}
		*(*int64)(value) = int64(float64(at) / tick)
		return 0
	})
	return Device{api: functions}
}

func TestEventTimesAreNanosecondsWhateverTheDriverCounts(t *testing.T) {
	for _, tick := range []float64{1, appleTick} {
		q := must(Open(fakeDevice(tick), true))(t)
		event := must(q.Write(1, make([]byte, 4)))(t)
		must(0, q.Finish())(t)
		timing := must(q.Collect(nil, []Event{event}))(t)[0]
		if length := float64(timing.End - timing.Start); q.Tick() != tick || math.Abs(length-1e6) > 2*tick {
			t.Errorf("with ticks of %v ns: the tick is taken for %v, and a millisecond for %v ns", tick, q.Tick(), length)
		}
	}
}

func TestAnUnknownTickIsMeasuredAndABrokenClockLeftAlone(t *testing.T) {
	for want, events := range map[float64]func(ns int64) int64{
		1000: func(ns int64) int64 { return ns / 1000 },
		1:    func(ns int64) int64 { return int64(math.Sqrt(float64(ns))) },
	} {
		start, elapsed := time.Now(), time.Duration(0)
		read := func() (moment, error) {
			m := moment{events(int64(elapsed)), start.Add(elapsed - 20*time.Microsecond),
				start.Add(elapsed + 20*time.Microsecond)}
			elapsed += elapsed + time.Millisecond
			return m, nil
		}
		if got := must(measureTick(must(read())(t), read))(t); math.Abs(got/want-1) > 0.01 {
			t.Errorf("the tick is %v, want %v", got, want)
		}
	}
}
