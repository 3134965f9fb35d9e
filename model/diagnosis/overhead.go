package diagnosis

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/causes"
	"github.com/pulsereport/pulsereport/model/internal/stats"
	"github.com/pulsereport/pulsereport/model/measures"
	"github.com/pulsereport/pulsereport/model/profile"
)

// What recording one event costs the host, in nanoseconds. PyTorch's figures were fitted on an H100's host, against
// the steps of the same processes before their profiler started.
const (
	pytorchEvent, pytorchShapes = 3400, 1800
	// plainEvent is for a Python frame, and for any event of Nsight Systems, rocprof and JAX.
	plainEvent = 500
	// fittedAllocation is what a recorded aten::empty takes on that host, by which other hosts' speed is told.
	fittedAllocation = 4500
	// mostOverhead of the host's time is the profiler's. The largest share that was measured is two thirds.
	mostOverhead = 0.75
)

// An overhead is the estimated time that a host spent on recording events, from the start of its trace.
type overhead struct {
	times []int64
	spent []float64
}

func (o *overhead) until(time int64) float64 {
	at, _ := slices.BinarySearch(o.times, time+1)
	if at == 0 {
		return 0
	}
	return o.spent[at-1]
}

func (o *overhead) within(i model.Interval) float64 { return o.until(i.End) - o.until(i.Start) }

// overheadOf takes the events of the threads that run a program, in order.
func overheadOf(run *profile.Run, events []int32) (o overhead) {
	// An event's cost lies close to it, and finer times than these change no estimate.
	const longestDelay, resolution = 50_000, 4000
	t := run.Timeline.Trace
	event, shapes := float64(plainEvent), 0.0
	if run.Data.Source.TorchProfiler {
		slowness := slownessOfHost(t, events)
		event, shapes = slowness*pytorchEvent, slowness*pytorchShapes
	}
	replays := graphLaunches(t)
	owed, spent, last := 0.0, 0.0, int64(0)
	for _, i := range events {
		e := &t.Events[i]
		paid := min(owed, mostOverhead*float64(e.Start-last))
		owed, spent, last = min(owed-paid, longestDelay), spent+paid, e.Start
		if n := len(o.times); n == 0 || e.Start-o.times[n-1] >= resolution {
			o.times, o.spent = append(o.times, e.Start), append(o.spent, spent)
		}
		switch {
		case e.Kind == model.FunctionEvent || e.Kind == model.ModuleEvent:
			owed += plainEvent
		case e.Kind == model.OperatorEvent && e.Detail != model.None:
			owed += event + shapes
		case replays[e.Name]:
			// The driver prepares each of a graph's kernels for its record.
			owed += event + float64(e.Length)/2
		default:
			owed += event
		}
	}
	return o
}

func slownessOfHost(t *model.Trace, events []int32) float64 {
	const fewest, fastest, slowest = 5, 0.5, 1.5
	name := int32(slices.Index(t.Names, "aten::empty"))
	var lengths []float64
	for _, i := range events {
		if e := &t.Events[i]; e.Name == name {
			lengths = append(lengths, float64(e.Length))
		}
	}
	if len(lengths) < fewest {
		return 1
	}
	return min(max(stats.MedianInPlace(lengths)/fittedAllocation, fastest), slowest)
}

// graphLaunches marks the names of the calls that replay a graph.
func graphLaunches(t *model.Trace) []bool {
	marked := make([]bool, len(t.Names))
	for i, name := range t.Names {
		marked[i] = len(name) < 40 && strings.Contains(name, "GraphLaunch")
	}
	return marked
}

// shortenGaps plays the trace again with a host that records nothing, and gives the time that each gap would lose.
// The host then gets ever further ahead of its recorded times. The device follows wherever it had to wait for the
// host, and holds the host back wherever that waits for it.
func (w *worker) shortenGaps() []float64 {
	// Queued kernels start this long after each other, and a wait that finds its work done takes no longer.
	const shortestGap, instantWait = 1500, 10_000
	saved, delays := make([]float64, len(w.gaps)), w.delays
	hostAhead, deviceAhead, reached := 0.0, 0.0, w.steps[0].Start
	advance := func(to int64) {
		if to > reached {
			hostAhead, reached = hostAhead+w.costWithin(model.Interval{Start: reached, End: to}), to
		}
	}
	for i := range w.gaps {
		g := &w.gaps[i]
		if !g.starved() {
			continue
		}
		issued := g.End
		if g.after != nil && g.End-g.after.call.End() > latency {
			issued = g.after.call.End()
		}
		for ; len(delays) > 0 && delays[0].End <= issued; delays = delays[1:] {
			switch d := &delays[0]; {
			case d.kind == causes.Profiler:
				hostAhead += float64(d.Length())
			case d.waits() && (d.Length() > instantWait || w.busy.Within(model.Interval{Start: d.End, End: d.End + 1}) == 0):
				advance(d.End)
				hostAhead = min(hostAhead, deviceAhead+float64(max(0, d.Start-g.Start)))
			}
		}
		advance(issued)
		saved[i] = max(0, min(hostAhead-deviceAhead, float64(issued-g.Start-shortestGap)))
		deviceAhead += saved[i]
	}
	return saved
}

// costWithin is the profiler's part of some of the host's time.
func (w *worker) costWithin(i model.Interval) float64 { return w.costFactor * w.overhead.within(i) }

// chargeProfiler marks the profiler's part of each charge of a gap, and sums those parts by step.
func (w *worker) chargeProfiler() {
	w.profilerNS = make([]float64, len(w.steps))
	rest := w.charges
	var parts []*charge
	for i, saved := range w.shortenGaps() {
		for parts = parts[:0]; len(rest) > 0 && rest[0].Start < w.gaps[i].End; rest = rest[1:] {
			if rest[0].idle {
				parts = append(parts, &rest[0])
			}
		}
		w.shareOut(saved, parts)
		for _, c := range parts {
			w.profilerNS[stepAt(w.steps, c.Start)] += c.profiled
		}
	}
}

// shareOut takes the time that a gap loses first from where the events were recorded, then from the launches and
// waits, and only then from the host's other work.
func (w *worker) shareOut(saved float64, parts []*charge) {
	for _, c := range parts {
		if c.profiled = 0; c.kind == causes.Profiler {
			c.profiled = float64(c.Length())
			saved -= c.profiled
		}
	}
	for _, room := range []func(*charge) float64{
		func(c *charge) float64 { return w.costWithin(c.Interval) },
		func(c *charge) float64 {
			if c.kind == causes.LaunchOverhead || c.kind == causes.Synchronisation {
				return float64(c.Length())
			}
			return 0
		},
		func(c *charge) float64 { return float64(c.Length()) },
	} {
		for _, c := range parts {
			if saved > 0 && c.kind != causes.StreamWait {
				taken := min(saved, room(c), float64(c.Length())-c.profiled)
				c.profiled, saved = c.profiled+taken, saved-taken
			}
		}
	}
}

// profilerCost is that of a typical one of some steps: the measured one if there is one, or else the estimate.
func (r *tracedRun) profilerCost(steps []int) float64 {
	if measured := r.ProfilerCost(steps); model.Measured(measured) {
		return measured
	}
	return r.estimate(steps)
}

func (r *tracedRun) estimate(steps []int) float64 {
	return r.TypicalOf(steps, func(step int) float64 { return r.next.profilerNS[step] })
}

// fitProfiler scales the cost of an event until the estimate agrees with the measured cost, if there is one. Where
// kernels hide the profiler, the measurement says nothing of that cost, and it stays as it is.
func (r *tracedRun) fitProfiler() {
	const largestFactor, halvings = 4, 10
	estimateWith := func(factor float64) float64 {
		r.next.costFactor = factor
		r.next.chargeProfiler()
		return r.estimate(r.steps)
	}
	measured := r.ProfilerCost(r.steps)
	if !model.Measured(measured) {
		estimateWith(1)
		return
	}
	tolerance := smallestShare * r.Steady(measures.Total)
	target := min(measured, estimateWith(largestFactor))
	factor, low, high := 1.0, 0.0, float64(largestFactor)
	for range halvings {
		excess := estimateWith(factor) - target
		if math.Abs(excess) <= tolerance {
			break
		}
		if excess > 0 {
			high = factor
		} else {
			low = factor
		}
		factor = (low + high) / 2
	}
	r.fitIdleTime()
}

// fitIdleTime keeps the gains from adding up to more idle time than a step without the profiler has. The excess is
// a cost of the profiler that no event accounts for, and comes evenly off all gaps.
func (r *tracedRun) fitIdleTime() {
	w := r.next
	busy := func(step int) float64 { return float64(w.busy.Within(w.steps[step])) }
	left := func(step int) float64 { return float64(w.steps[step].Length()) - busy(step) - w.profilerNS[step] }
	idle, charged := max(0, r.Steady(measures.Total)-r.TypicalOf(r.steps, busy)), r.TypicalOf(r.steps, left)
	for i := range w.charges {
		if c := &w.charges[i]; c.idle && charged > idle {
			c.profiled += (float64(c.Length()) - c.profiled) * (1 - idle/charged)
		}
	}
}

// noteProfiler says what the profiler cost, and gives the step without it. How is a sentence on the estimate.
func (d *Diagnosis) noteProfiler(step, cost float64, measured bool, how string) (plain float64) {
	ns := model.Nanoseconds.Format
	if d.ProfilerNS, d.ProfilerCost = cost, model.EstimatedCost; measured {
		if d.ProfilerCost = model.MeasuredCost; matters(cost, step) {
			d.Caveat = fmt.Sprintf("The step time and the gains are for steps that ran without the profiler. "+
				"The steps in the trace take %s longer.", ns(cost))
		}
		return step
	}
	if d.ProfilerNS = min(cost, step); matters(cost, step) {
		d.Caveat = fmt.Sprintf("The profiler adds about %s to each step, and the gains already leave that out. %s",
			ns(d.ProfilerNS), how)
	}
	return step - d.ProfilerNS
}

// estimatedFromEvents says how far to trust such a cost of the profiler.
func estimatedFromEvents(step, cost float64) string {
	text := "This is a rough estimate from the number of recorded events."
	if cost >= MuchProfiler*step {
		text += fmt.Sprintf(" The %s of a step without the profiler can be off by more than half.",
			model.Nanoseconds.Format(step-min(cost, step)))
	}
	return text
}

// MuchProfiler is the share of a step from which the profiler's cost changes what its figures mean.
const MuchProfiler = 0.25

// EstimatedProfiler is the part of a step's time that is estimated to be the profiler's. It is 0 where that is too
// little to mention, and where the step time was measured without the profiler.
func (d *Diagnosis) EstimatedProfiler(step model.Figures) float64 {
	if d.ProfilerCost != model.EstimatedCost || !matters(d.ProfilerNS, step(measures.Total)) {
		return 0
	}
	return d.ProfilerNS
}

// ofHostAlone diagnoses traces without device work, and is nil for any other revision.
func ofHostAlone(revision *profile.Revision) *Diagnosis {
	var costs []float64
	measured := true
	for _, run := range revision.Runs {
		if !run.HasTracedSteps() || len(run.Timeline.Launches) > 0 {
			continue
		}
		steps := run.UsedSteps()
		cost := run.ProfilerCost(steps)
		if !model.Measured(cost) {
			cost, measured = estimateOnHost(run, steps), false
		}
		costs = append(costs, cost)
	}
	if !model.Measured(stats.Median(costs)) {
		return nil
	}
	d := &Diagnosis{Revision: revision}
	step, cost := revision.Steady(measures.Total), stats.Median(costs)
	d.noteProfiler(step, cost, measured, estimatedFromEvents(step, cost))
	d.Bound, d.Text = causes.ByHost, "The trace has no GPU work, so it shows only where the host's time goes."
	if at := slices.IndexFunc(revision.Scopes, func(s *model.Scope) bool {
		return s.Kind == model.OperatorEvent && !strings.HasPrefix(s.Name, "autograd::")
	}); at >= 0 {
		d.Text += fmt.Sprintf(" The largest operator is %s, with %s per step in the trace.",
			model.ShortName(revision.Scopes[at].Name), model.Nanoseconds.Format(revision.Scopes[at].Steady(measures.Host)))
	}
	return d
}

// estimateOnHost takes the first process for all.
func estimateOnHost(run *profile.Run, steps []int) float64 {
	t := run.Timeline.Trace
	var events []int32
	for i := range t.Events {
		if t.Lanes[t.Events[i].Lane].Process == 0 {
			events = append(events, int32(i))
		}
	}
	o := overheadOf(run, events)
	return run.TypicalOf(steps, func(step int) float64 { return o.within(t.Processes[0].Steps[step]) })
}
