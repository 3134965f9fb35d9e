package gpu

import (
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/pulsereport/pulsereport/model"
)

// From Ampere on, power.draw is the average over a second, and only the instant field follows the load.
const powerField, instantPowerField = "power.draw", "power.draw.instant"

// A PowerMeter keeps a device's latest power at hand, so that a launch never waits for the driver.
// A nil meter measures nothing.
type PowerMeter struct {
	latest        atomic.Uint64
	stop, stopped chan struct{}
}

// WatchPower starts a meter. It gives nil for a nil device, or one that reports no power.
func (d *Device) WatchPower() *PowerMeter {
	if d == nil {
		return nil
	}
	at := slices.IndexFunc(d.Probes, func(p Probe) bool { return p.Fields[0].Name == instantPowerField })
	if at < 0 {
		at = slices.IndexFunc(d.Probes, func(p Probe) bool { return p.Fields[0].Name == powerField })
	}
	if at < 0 {
		return nil
	}
	meter := &PowerMeter{stop: make(chan struct{}), stopped: make(chan struct{})}
	meter.read(d.Probes[at])
	go meter.follow(d.Probes[at])
	return meter
}

func (m *PowerMeter) follow(probe Probe) {
	defer close(m.stopped)
	ticker := time.NewTicker(probe.Period)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			m.read(probe)
		case <-m.stop:
			return
		}
	}
}

func (m *PowerMeter) read(probe Probe) {
	var power [1]float64
	if !probe.Read(power[:]) {
		power[0] = model.Missing()
	}
	m.latest.Store(math.Float64bits(power[0]))
}

// Latest gives the last reading in milliwatts, or a missing value. It costs one atomic load.
func (m *PowerMeter) Latest() float64 {
	if m == nil {
		return model.Missing()
	}
	return math.Float64frombits(m.latest.Load())
}

// Stop ends the readings. Call it once, before the library is closed.
func (m *PowerMeter) Stop() {
	if m != nil {
		close(m.stop)
		<-m.stopped
	}
}
