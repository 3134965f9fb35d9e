package timeline

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
)

// A SiteFinder tells where the program was at the moments of an allocator's events.
type SiteFinder struct {
	*stacker
	// Sites has those that were found.
	Sites []model.AllocationSite
	// next is the first event that has not started yet.
	next  int
	sites map[[2]int32]int32
	// enclosing is set for the names of functions that run whole steps, and so tell no two places apart.
	enclosing map[string]bool
	// isNode and onlyAllocates go by name, and ofAutograd by lane.
	isNode, onlyAllocates, ofAutograd []bool
	steps                             []model.Interval
}

var allocatingOperator = regexp.MustCompile(`^aten::(?:(?:new_)?empty\w*|resize(?:_as)?_)$`)

// NewSiteFinder takes the trace of one process, once it is divided into steps.
func NewSiteFinder(t *model.Trace) *SiteFinder {
	f := &SiteFinder{
		stacker: newStacker(t),
		sites:   map[[2]int32]int32{}, enclosing: map[string]bool{}, steps: stepsOnHost(t),
		isNode: make([]bool, len(t.Names)), onlyAllocates: make([]bool, len(t.Names)),
		ofAutograd: make([]bool, len(t.Lanes)),
	}
	for i, name := range t.Names {
		f.isNode[i] = strings.HasPrefix(name, "autograd::engine::evaluate_function")
		f.onlyAllocates[i] = allocatingOperator.MatchString(name)
	}
	hasOperators := make([]bool, len(t.Lanes))
	for i := range t.Events {
		switch e := &t.Events[i]; e.Kind {
		case model.OperatorEvent:
			if e.Link != model.None {
				f.modules[e.Link] = nil
			}
			if !hasOperators[e.Lane] {
				hasOperators[e.Lane] = true
				f.ofAutograd[e.Lane] = f.isNode[e.Name] && !slices.Contains(f.markingLane, e.Lane)
			}
		case model.FunctionEvent:
			if len(f.steps) > 0 && e.Start < f.steps[0].Start && e.End() >= f.steps[0].End {
				f.enclosing[t.NameOf(e)] = true
			}
		}
	}
	return f
}

// Steps gives the steps as the host ran them, and the number in the first one's marker, or [model.None].
func (f *SiteFinder) Steps() (steps []model.Interval, first int) {
	for i := range f.Events {
		if e := &f.Events[i]; e.Step == 0 && !e.Kind.IsWork() {
			return f.steps, int(e.Number)
		}
	}
	return f.steps, model.None
}

// stepsOnHost goes by a step's marker, or else by its launches. The device may run far behind both.
func stepsOnHost(t *model.Trace) []model.Interval {
	marked, launched := make([]model.Interval, len(t.Steps)), make([]model.Interval, len(t.Steps))
	widen := func(step *model.Interval, e *model.TraceEvent) {
		if *step == (model.Interval{}) {
			*step = e.Extent()
		}
		step.Start, step.End = min(step.Start, e.Start), max(step.End, e.End())
	}
	for i := range t.Events {
		switch e := &t.Events[i]; {
		case e.Step == model.None || int(e.Step) >= len(t.Steps):
		case t.Lanes[e.Lane].Device == model.None:
			widen(&marked[e.Step], e)
		case e.Kind.IsWork() && e.Link != model.None:
			widen(&launched[e.Step], &t.Events[e.Link])
		}
	}
	for i := range marked {
		marked[i] = cmp.Or(marked[i], launched[i], t.Steps[i])
	}
	slices.SortFunc(marked, func(a, b model.Interval) int { return cmp.Compare(a.Start, b.Start) })
	return marked
}

// Place sets the site and the node of an event on a lane, which may be [model.None]. Events must come in the order
// of their times.
func (f *SiteFinder) Place(event *model.AllocatorEvent, lane int32) {
	f.moveTo(event.Time)
	event.Site, event.Node = model.None, model.None
	frame, operator := int32(model.None), int32(model.None)
	if lane != model.None {
		if f.ofAutograd[lane] {
			event.Node = math.MaxInt32
		}
		f.open[lane] = stillOpen(f.Trace, f.open[lane], event.Time)
		for _, i := range f.open[lane] {
			switch e := &f.Events[i]; {
			case e.Kind != model.OperatorEvent:
				event.InModule = event.InModule || e.Kind == model.ModuleEvent
			case f.isNode[e.Name]:
				event.Node, operator = i, i
			case operator == model.None || !f.onlyAllocates[e.Name]:
				operator = i
			}
		}
		if event.Bytes > 0 {
			frame = f.frameOf(&model.TraceEvent{Start: event.Time, Lane: lane})
		}
	}
	if event.Bytes > 0 {
		event.Site = f.siteOf(frame, operator)
	}
}

func (f *SiteFinder) moveTo(time int64) {
	for ; f.next < len(f.Events) && f.Events[f.next].Start <= time; f.next++ {
		e, index := &f.Events[f.next], int32(f.next)
		if !e.Kind.IsScope() || f.Lanes[e.Lane].Device != model.None {
			continue
		}
		f.open[e.Lane] = stillOpen(f.Trace, f.open[e.Lane], e.Start)
		if _, forward := f.modules[index]; forward {
			f.modules[index] = f.ofKind(f.open[e.Lane], model.ModuleEvent)
		}
		f.open[e.Lane] = enter(f.open[e.Lane], index)
	}
}

func (f *SiteFinder) siteOf(frame, operator int32) int32 {
	key := [2]int32{frame, model.None}
	if operator != model.None {
		key[1] = f.Events[operator].Detail
	}
	index, known := f.sites[key]
	if known {
		return index
	}
	site := f.describe(frame)
	if operator != model.None {
		site.Operator = strings.TrimPrefix(f.NameOf(&f.Events[operator]), "autograd::engine::evaluate_function: ")
	}
	if key[1] != model.None {
		site.Detail = f.Names[key[1]]
	}
	f.sites[key], f.Sites = int32(len(f.Sites)), append(f.Sites, site)
	return f.sites[key]
}

// describe keeps the scopes that are the user's own. The backward pass knows only the modules, so nothing else may
// stand before or between them.
func (f *SiteFinder) describe(frame int32) (site model.AllocationSite) {
	var modules, others, enclosing []string
	for ; frame != model.None; frame = f.frames[frame].Parent {
		switch at := &f.frames[frame]; at.Kind {
		case model.ModuleEvent:
			if !model.IsContainerModule(at.Name) {
				modules = append(modules, at.Name)
			}
		case model.RangeEvent:
			site.InOptimizer = site.InOptimizer || strings.HasPrefix(at.Name, OptimizerStep)
			if len(modules) == 0 && !model.IsLibraryRange(at.Name) {
				others = append(others, at.Name)
			}
		case model.FunctionEvent:
			name, source := model.OwnFunction(at.Name)
			switch site.Source = cmp.Or(site.Source, source); {
			case name == "" || len(modules) > 0 || name == "__call__":
			case f.enclosing[at.Name]:
				enclosing = append(enclosing, name)
			default:
				others = append(others, name)
			}
		}
	}
	if site.InModule = len(modules) > 0; site.InModule {
		// Of the scopes inside the innermost module, the innermost says enough.
		others = slices.DeleteFunc(others[:min(len(others), 1)], func(name string) bool { return name == "forward" })
	}
	if site.Path = slices.Compact(slices.Concat(others, modules)); len(site.Path) == 0 && len(enclosing) > 0 {
		site.Path = enclosing[:1]
	}
	slices.Reverse(site.Path)
	return site
}
