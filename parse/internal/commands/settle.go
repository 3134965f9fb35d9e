package commands

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/timeline"
	"github.com/pulsereport/pulsereport/parse/internal/series"
)

// Finish completes the trace and returns its run. Step is the user's choice of marker, if any.
func (t *Trace) Finish(format string, lines int, step string) (*model.Run, error) {
	t.Settle()
	return t.Derive(format, lines, step)
}

// Settle gives the run its trace, in an order that does not depend on the file's, with events linked and nested.
// A reader that knows more links adds them to the trace, and then calls Derive.
func (t *Trace) Settle() *model.Trace {
	trace := &model.Trace{Events: slices.Concat(t.blocks...), Names: t.Names.All, Copies: t.Copies}
	t.blocks, t.Run.Trace = nil, trace
	t.dropStrays(trace)
	t.joinSuccessive(trace)
	t.layOut(trace)
	// This sort, unlike that of package slices, does not copy two events for each comparison.
	sort.Slice(trace.Events, func(i, j int) bool { return inOrder(trace, &trace.Events[i], &trace.Events[j]) < 0 })
	t.linkCalls(trace)
	timeline.Nest(trace)
	t.cutOverruns(trace)
	markCommunication(trace)
	return trace
}

// Derive gives the run the steps, records and spans of its settled trace.
func (t *Trace) Derive(format string, lines int, step string) (*model.Run, error) {
	t.setClock(t.Run.Trace)
	source, names := &t.Run.Source, t.Run.Trace.Names
	source.Traced, source.Framework = true, frameworkOf(names)
	source.HIP = source.HIP || slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "hip") })
	if err := timeline.Derive(t.Run, step); err != nil {
		return nil, err
	}
	return t.Builder.Finish(format, lines), nil
}

// frameworkOf goes by names that only one framework gives its operators, steps or kernels.
func frameworkOf(names []string) model.Framework {
	has := func(prefixes ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
		})
	}
	switch {
	case has("aten::", "ProfilerStep", "void at::native::"):
		return model.PyTorch
	case has("PjitFunction(", "jit_", "jit("):
		return model.JAX
	}
	return ""
}

func inOrder(t *model.Trace, a, b *Event) int {
	if order := t.Lanes[a.Lane].Process - t.Lanes[b.Lane].Process; order != 0 {
		return int(order)
	} else if a.Start != b.Start {
		return cmp.Compare(a.Start, b.Start)
	}
	return cmp.Or(cmp.Compare(b.Length, a.Length), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Lane, b.Lane),
		writtenFirst(a, b),
		cmp.Compare(t.Names[a.Name], t.Names[b.Name]), cmp.Compare(a.Number, b.Number))
}

// writtenFirst tells which of two operators of the same extent encloses the other, as whole microseconds often
// cannot: profilers write the outer one first.
func writtenFirst(a, b *Event) int {
	if a.Kind != model.OperatorEvent {
		return 0
	}
	return cmp.Compare(a.Step, b.Step)
}

// dropStrays leaves out events that lie over a week from the work, such as those that
// the driver gave no timestamp and that therefore start at zero.
func (t *Trace) dropStrays(trace *model.Trace) {
	var starts []int64
	for i := range trace.Events {
		if e := &trace.Events[i]; e.Kind.IsWork() || t.Work == 0 {
			starts = append(starts, e.Start)
		}
	}
	if len(starts) == 0 {
		return
	}
	slices.Sort(starts)
	middle := float64(starts[len(starts)/2])
	trace.Events = slices.DeleteFunc(trace.Events, func(e Event) bool {
		stray := math.Abs(float64(e.Start)-middle) > longest
		if stray && e.Kind.IsWork() {
			t.Run.Warn(model.BadValue, int(e.Line),
				"%.60q starts over a week away from the rest of the trace; it is left out", trace.Names[e.Name])
		}
		return stray
	})
}

// joinSuccessive lets a process that starts after another has ended go on as that one. Only processes that ran at
// the same time are ranks.
func (t *Trace) joinSuccessive(trace *model.Trace) {
	if !slices.ContainsFunc(t.Lanes.All, func(lane Lane) bool { return lane.Process != t.Lanes.All[0].Process }) {
		return
	}
	lives := map[int64]model.Interval{}
	for i := range trace.Events {
		e := &trace.Events[i]
		process := t.Lanes.All[e.Lane].Process
		life, known := lives[process]
		if !known {
			life = model.Interval{Start: e.Start, End: e.End()}
		}
		lives[process] = model.Interval{Start: min(life.Start, e.Start), End: max(life.End, e.End())}
	}
	var firsts []int64
	goesOnAs := map[int64]int64{}
	for _, process := range slices.SortedFunc(maps.Keys(lives), func(a, b int64) int {
		return cmp.Or(cmp.Compare(lives[a].Start, lives[b].Start), cmp.Compare(a, b))
	}) {
		at := slices.IndexFunc(firsts, func(first int64) bool {
			return lives[first].End <= lives[process].Start && t.Ranks[first] == t.Ranks[process]
		})
		if at < 0 {
			at, firsts = len(firsts), append(firsts, process)
		}
		goesOnAs[process] = firsts[at]
		lives[firsts[at]] = model.Interval{Start: lives[firsts[at]].Start, End: lives[process].End}
	}
	for i := range t.Lanes.All {
		if first, hasEvents := goesOnAs[t.Lanes.All[i].Process]; hasEvents {
			t.Lanes.All[i].Process = first
		}
	}
}

// layOut makes the tables of the lanes that have events, their devices and their processes, each in order.
func (t *Trace) layOut(trace *model.Trace) {
	used, work := make([]bool, len(t.Lanes.All)), make([]int, len(t.Lanes.All))
	for i := range trace.Events {
		e := &trace.Events[i]
		if used[e.Lane] = true; e.Kind.IsWork() {
			work[e.Lane]++
		}
		// Until steps are found, this holds the event's place in the file.
		e.Step = int32(i)
	}
	var order []int
	for lane := range used {
		if used[lane] {
			order = append(order, lane)
		}
	}
	slices.SortFunc(order, func(i, j int) int {
		a, b := &t.Lanes.All[i], &t.Lanes.All[j]
		return cmp.Or(cmp.Compare(a.Process, b.Process), model.CompareNames(a.DeviceID, b.DeviceID),
			model.CompareNames(a.Name, b.Name))
	})
	var processes Table[int64]
	var devices Table[model.Device]
	given := map[[2]int32]int{}
	for _, i := range order {
		if lane := &t.Lanes.All[i]; work[i] > 0 {
			given[[2]int32{devices.Index(deviceOf(lane)), processes.Index(lane.Process)}] += work[i]
		} else {
			processes.Index(lane.Process)
		}
	}
	trace.Devices = slices.Clone(devices.All)
	t.settled = slices.Repeat([]int32{model.None}, len(used))
	for _, i := range order {
		from := &t.Lanes.All[i]
		lane := model.Lane{Name: from.Name, Device: model.None, Process: processes.Index(from.Process)}
		// Annotations of a device that does no work are as good as the host's.
		if device, works := devices.index[deviceOf(from)]; works && !from.Host {
			lane.Device = device
			if owner := &trace.Devices[device].Process; given[[2]int32{device, lane.Process}] > given[[2]int32{device,
				*owner}] {
				*owner = lane.Process
			}
		}
		t.settled[i], trace.Lanes = int32(len(trace.Lanes)), append(trace.Lanes, lane)
	}
	for i := range trace.Events {
		trace.Events[i].Lane = t.settled[trace.Events[i].Lane]
	}
	for _, process := range processes.All {
		rank, known := t.Ranks[process]
		if !known {
			rank = model.None
		}
		trace.Processes = append(trace.Processes, model.Process{
			Rank: rank, WorldSize: t.WorldSize, ID: t.ProcessID, Calls: t.calls, RecordsMemory: t.RecordsMemory,
		})
	}
}

// SettledLane gives the index that a lane has in the settled trace, or [model.None] if it has no event.
func (t *Trace) SettledLane(lane int32) int32 { return t.settled[lane] }

func deviceOf(lane *Lane) model.Device {
	return model.Device{ID: lane.DeviceID, Name: lane.Device}
}

// linkCalls replaces the shared numbers by the index of the call. Where a number comes again, as in traces
// joined end to end, work takes the latest call before it; of a runtime's call and the driver's inside it, the first.
func (t *Trace) linkCalls(trace *model.Trace) {
	calls := slices.Repeat([]int32{model.None}, len(t.correlations))
	t.correlations = nil
	// The clocks of host and device differ a little, so work can seem to start before its call.
	for i := range slices.Backward(trace.Events) {
		if e := &trace.Events[i]; !e.Kind.IsWork() && e.Link != model.None {
			calls[e.Link] = int32(i)
		}
	}
	for i := range trace.Events {
		switch e := &trace.Events[i]; {
		case e.Link == model.None:
		case e.Kind.IsWork():
			e.Link = calls[e.Link]
		default:
			if trace.Events[calls[e.Link]].End() <= e.Start {
				calls[e.Link] = int32(i)
			}
			e.Link = model.None
		}
	}
}

// setClock chooses time zero. Times that count from boot or from the epoch are too large
// for a float64 to keep their nanoseconds, so they count from the first work or annotation instead.
func (t *Trace) setClock(trace *model.Trace) {
	const hour = 3600e9
	zero := int64(math.MaxInt64)
	for i := range trace.Events {
		if e := &trace.Events[i]; e.Kind <= model.RangeEvent || t.Work == 0 {
			zero = min(zero, e.Start)
		}
	}
	if 0 <= zero && zero <= hour || zero == math.MaxInt64 {
		zero = 0
	}
	for i := range trace.Events {
		trace.Events[i].Start -= zero
	}
	if trace.Zero = zero; series.SinceEpoch(zero) {
		t.Run.Clock.Origin = zero
	} else if series.SinceEpoch(t.Base + zero) {
		t.Run.Clock.Origin = t.Base + zero
	}
}
