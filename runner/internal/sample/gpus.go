package sample

import (
	"slices"
	"strconv"
	"time"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/runner/internal/gpu"
)

const (
	// probeParts gives each kind of probe at most this part of a core. Only energy comes near it.
	probeParts = 200
	// mostHeld bounds the readings kept of a probe whose device is not known to work for the program.
	mostHeld = 10_000
)

// GPUs samples devices. Which one works for the program shows only once it
// runs, so readings are held back until their device is chosen.
type GPUs struct {
	writer  *Writer
	probes  []*probe
	devices int
}

type probe struct {
	gpu.Probe
	device *gpu.Device
	pacer
	held []reading
	// offered counts the readings that could have been held, and thinned how often those held were halved.
	offered, thinned int
	// record is nil until the device is chosen.
	record []func(time.Time, float64)
}

type reading struct {
	at     time.Time
	values []float64
}

// NewGPUs prepares to sample the devices.
func NewGPUs(w *Writer, devices []*gpu.Device) *GPUs {
	g := &GPUs{writer: w, devices: len(devices)}
	for _, device := range devices {
		for _, p := range device.Probes {
			g.probes = append(g.probes, &probe{Probe: p, device: device})
		}
	}
	return g
}

// Choose writes what was read of these devices, and stops reading the others.
func (g *GPUs) Choose(devices []*gpu.Device) {
	g.probes = slices.DeleteFunc(g.probes, func(p *probe) bool { return !slices.Contains(devices, p.device) })
	g.devices = len(devices)
	g.Keep(devices)
}

// Keep writes what was read of these devices, and goes on holding back the readings of the others.
func (g *GPUs) Keep(devices []*gpu.Device) {
	for _, p := range g.probes {
		if p.record != nil || !slices.Contains(devices, p.device) {
			continue
		}
		for _, field := range p.Fields {
			signal := model.Signal{Name: field.Name, Layer: model.GPU, Device: strconv.Itoa(p.device.Index), Unit: field.Unit, Kind: field.Kind}
			if field.Kind == model.Delta {
				p.record = append(p.record, g.writer.counter(signal).reach)
			} else {
				p.record = append(p.record, g.writer.series(signal).add)
			}
		}
		for _, r := range p.held {
			p.keep(r)
		}
		p.held = nil
	}
}

// Sample reads the probes that are due, or all of them for the last time.
func (g *GPUs) Sample(last bool) {
	for _, p := range g.probes {
		now := time.Now()
		if !last && !p.due(now) {
			continue
		}
		values := make([]float64, len(p.Fields))
		if p.Read(values) {
			p.keep(reading{now, values})
		}
		// A little early, or a tick that is just short of the period would put the reading off by a whole one.
		p.spent(now, time.Since(now), p.Period*9/10, probeParts*g.devices)
	}
}

func (p *probe) keep(r reading) {
	if p.record == nil {
		p.hold(r)
	}
	for i, record := range p.record {
		record(r.at, r.values[i])
	}
}

// hold keeps ever fewer readings of a long run, so that they still cover all of it.
func (p *probe) hold(r reading) {
	if p.offered%(1<<p.thinned) == 0 {
		if len(p.held) == mostHeld {
			for i := range mostHeld / 2 {
				p.held[i] = p.held[2*i]
			}
			p.held, p.thinned = p.held[:mostHeld/2], p.thinned+1
		}
		p.held = append(p.held, r)
	} else if p.Fields[0].Kind == model.Delta {
		// The latest total loses nothing of those before it.
		p.held[len(p.held)-1] = r
	}
	p.offered++
}
