package diagnosis

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/causes"
	"github.com/pulsereport/pulsereport/model/timeline"
)

// A worker is what is diagnosed as one: a rank, with all its devices. One of them may idle while another works
// without that costing anything. Devices of one process that exchange data as ranks do are workers of their own.
type worker struct {
	*host
	name    string
	ranked  bool
	devices []int32
	works   []work
	// busy is the union of all work. Running leaves out the copies to and from the host, and computing is the
	// kernels that do not communicate.
	busy, running, computing timeline.Intervals
	// exchanging is the time in which communication runs.
	exchanging timeline.Intervals
	// charges never overlap.
	charges []charge
	exposed []exposure
	gaps    []gap
	// profilerNS is what the profiler adds to each step, if an event costs costFactor times its estimate.
	profilerNS []float64
	costFactor float64
}

// An exposure is the time in which a copy or communication is not hidden behind kernels.
type exposure struct {
	*work
	ns int64
}

func (w *worker) add(c charge) {
	if c.Length() > 0 {
		w.charges = append(w.charges, c)
	}
}

func (t *tracer) workers() (workers []*worker) {
	for process, works := range t.worksByProcess() {
		if len(works) == 0 || len(t.Processes[process].Steps) == 0 {
			continue
		}
		h, rank := t.newHost(process, works), t.Processes[process].Rank
		name := "process " + strconv.Itoa(process+1)
		if rank != model.None {
			name = "rank " + strconv.Itoa(rank)
		}
		communicating := t.devicesOf(works, (*model.TraceEvent).IsCommunication)
		if len(communicating) < 2 {
			workers = append(workers, newWorker(h, name, rank != model.None || len(communicating) > 0, works))
			continue
		}
		for _, device := range communicating {
			own := slices.DeleteFunc(slices.Clone(works), func(w work) bool { return t.Lanes[w.Lane].Device != device })
			workers = append(workers, newWorker(h, "device "+t.Devices[device].ID, true, own))
		}
	}
	return workers
}

func (t *tracer) devicesOf(works []work, counts func(*model.TraceEvent) bool) (devices []int32) {
	for i := range works {
		if device := t.Lanes[works[i].Lane].Device; !slices.Contains(devices, device) && counts(works[i].TraceEvent) {
			devices = append(devices, device)
		}
	}
	slices.Sort(devices)
	return devices
}

func newWorker(h *host, name string, ranked bool, works []work) *worker {
	w := &worker{host: h, name: name, ranked: ranked, works: works,
		devices: h.devicesOf(works, func(*model.TraceEvent) bool { return true })}
	var busy, running, computing, communicating []model.Interval
	for _, device := range w.devices {
		busy = append(busy, h.timeline.Devices[device].Working...)
	}
	for i := range works {
		e := &works[i]
		if !e.isCopy() {
			running = append(running, e.Extent())
		}
		if e.IsCommunication() {
			communicating = append(communicating, e.Extent())
		} else if e.Kind == model.KernelEvent || e.Kind == model.ReplayEvent {
			computing = append(computing, e.Extent())
		}
	}
	w.busy, w.running, w.computing = timeline.Union(busy), timeline.Union(running), timeline.Union(computing)
	w.exchanging = timeline.Union(communicating)
	w.chargeGaps()
	w.chargeCopies()
	w.chargeCommunication()
	w.charges = withinSteps(w.charges, w.steps)
	return w
}

func (w *worker) chargeCommunication() {
	reached := int64(-1 << 63)
	for i := range w.works {
		e := &w.works[i]
		if e.End() <= reached || !e.IsCommunication() {
			continue
		}
		alone := timeline.Intervals{{Start: max(e.Start, reached), End: e.End()}}.Less(w.computing)
		reached = e.End()
		w.exposed = append(w.exposed, exposure{e, alone.Within(e.Extent())})
		action := e.operator
		if collective := timeline.MessageOf(w.Trace, e.TraceEvent).Collective; collective != model.OtherCollective {
			action = collective.String()
		}
		for n, piece := range alone {
			w.add(charge{
				Interval: piece, kind: causes.ExposedCommunication, scope: e.scope, opens: n == 0,
				action: action,
			})
		}
	}
}

// withinSteps orders charges, cuts them at the ends of steps, and drops what lies in none.
func withinSteps(charges []charge, steps []model.Interval) []charge {
	slices.SortStableFunc(charges, func(a, b charge) int { return cmp.Compare(a.Start, b.Start) })
	kept := make([]charge, 0, len(charges))
	for _, c := range charges {
		whole := c.Interval
		for step := stepAt(steps, whole.Start); step < len(steps) && steps[step].Start < whole.End; step++ {
			if c.Start, c.End = max(whole.Start, steps[step].Start), min(whole.End, steps[step].End); c.Length() > 0 {
				kept = append(kept, c)
				c.opens, c.bytes = false, 0
			}
		}
	}
	return kept
}

func (w *worker) appendStretches(all []Stretch, causeOf func(*charge) int32) []Stretch {
	all = slices.Grow(all, len(w.charges))
	for _, device := range w.devices {
		for i := range w.charges {
			c := &w.charges[i]
			pieces := timeline.Intervals{c.Interval}
			if !c.idle && len(w.devices) > 1 {
				pieces = pieces.Less(pieces.Less(w.timeline.Devices[device].Working))
			}
			for _, piece := range pieces {
				s := Stretch{Interval: piece, Device: device, Cause: causeOf(c), Kind: c.kind, Idle: c.idle}
				if last := len(all) - 1; last >= 0 && all[last].End == s.Start && all[last].Device == device &&
					all[last].Cause == s.Cause && all[last].Kind == s.Kind && all[last].Idle == s.Idle {
					all[last].End = s.End
				} else {
					all = append(all, s)
				}
			}
		}
	}
	return all
}
