package diagnosis

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/model/timeline"
)

// A tracer holds what the analysis of one trace looks up again and again.
type tracer struct {
	*model.Trace
	timeline *timeline.Timeline
	run      *profile.Run
	namer
	root *scope
	// sites has an entry for each of the timeline's frames.
	sites []site
	// ofEvent caches [tracer.scopeOf], and shortNames [model.ShortName].
	ofEvent    []*scope
	shortNames map[string]string
	// ownFunctions and replays have an entry for each of the trace's names.
	ownFunctions, replays []bool
	calls                 map[int32]callKind
	// stepNames caches which names of ranges are those of steps.
	stepNames map[int32]bool
	// pinnedRates caches [tracer.pinnedRate].
	pinnedRates map[[2]int32]float64
}

// A site is where work is launched.
type site struct {
	scope    *scope
	operator string
}

// A work is a kernel, copy, fill or replay.
type work struct {
	*model.TraceEvent
	site
	// call is nil where the trace does not tell it.
	call *model.TraceEvent
	// place is where a copy is reported: its scope, or else its operator or the kernel beside it.
	place *scope
}

func (w *work) isCopy() bool { return w.Kind == model.CopyInEvent || w.Kind == model.CopyOutEvent }

func newTracer(run *profile.Run, root *scope) *tracer {
	line := run.Timeline
	t := &tracer{
		Trace: line.Trace, timeline: line, run: run, root: root, namer: namer{functions: map[string][2]string{}, inLibrary: map[string]bool{}},
		replays: graphLaunches(line.Trace),
		ofEvent: make([]*scope, len(line.Trace.Events)), shortNames: map[string]string{}, calls: map[int32]callKind{}, pinnedRates: map[[2]int32]float64{},
		stepNames: map[int32]bool{},
	}
	t.ownFunctions = make([]bool, len(t.Names))
	for i, written := range t.Names {
		if strings.Contains(written, ".py") {
			name, _ := t.function(written)
			t.ownFunctions[i] = name != ""
		}
	}
	t.wholeStep = t.functionsAroundAll()
	t.sites = make([]site, len(line.Frames))
	for i, frame := range line.Frames {
		at := site{scope: root}
		if frame.Parent != model.None {
			at = t.sites[frame.Parent]
		}
		if at.scope = t.enter(at.scope, frame.Kind, frame.Name); frame.Kind == model.OperatorEvent {
			at.operator = frame.Name
		}
		t.sites[i], at.scope.encloses = at, true
	}
	return t
}

// functionsAroundAll finds the user's functions that are running whenever a step launches anything.
func (t *tracer) functionsAroundAll() map[string]bool {
	issued := make([][]int64, len(t.Processes))
	all := 0
	for _, launch := range t.timeline.Launches {
		if e := &t.Events[launch.Event]; e.Link != model.None && e.Step != model.None {
			process := t.Lanes[e.Lane].Process
			issued[process], all = append(issued[process], t.Events[e.Link].Start), all+1
		}
	}
	for _, times := range issued {
		slices.Sort(times)
	}
	enclosed, countedTo := make([]int, len(t.Names)), map[[2]int32]int{}
	for i := range t.Events {
		e := &t.Events[i]
		if e.Kind != model.FunctionEvent || !t.ownFunctions[e.Name] {
			continue
		}
		process := t.Lanes[e.Lane].Process
		from, _ := slices.BinarySearch(issued[process], e.Start)
		if to, _ := slices.BinarySearch(issued[process], e.End()); to > from {
			key := [2]int32{process, e.Name}
			enclosed[e.Name] += max(0, to-max(from, countedTo[key]))
			countedTo[key] = max(to, countedTo[key])
		}
	}
	found := map[string]bool{}
	for name, count := range enclosed {
		if count > 0 && count == all {
			found[t.Names[name]] = true
		}
	}
	return found
}

// worksByProcess lists each process's work in the order in which it starts.
func (t *tracer) worksByProcess() [][]work {
	works := make([][]work, len(t.Processes))
	for _, launch := range t.timeline.Launches {
		w := work{TraceEvent: &t.Events[launch.Event], site: site{scope: t.root}}
		if launch.Frame != model.None {
			w.site = t.sites[launch.Frame]
		}
		if w.Link != model.None {
			w.call = &t.Events[w.Link]
		}
		for s := w.scope; s != nil; s = s.parent {
			s.launches++
		}
		process := t.Lanes[w.Lane].Process
		works[process] = append(works[process], w)
	}
	for _, list := range works {
		slices.SortStableFunc(list, func(a, b work) int { return cmp.Compare(a.Start, b.Start) })
		for i := range list {
			if list[i].isCopy() {
				list[i].place = t.placeOfCopy(list, i)
			}
		}
	}
	return works
}

// scopeOf gives the user's scope around an event of a thread, or the event's own.
func (t *tracer) scopeOf(event int32) *scope {
	if event == model.None {
		return t.root
	}
	if e := &t.Events[event]; t.ofEvent[event] == nil {
		_, runsClosure := t.timeline.ClosureEnds[event]
		if t.ofEvent[event] = t.afterClosure(t.scopeOf(e.Parent), e); t.isOwn(e) && !runsClosure {
			t.ofEvent[event] = t.enter(t.ofEvent[event], e.Kind, t.NameOf(e))
		}
	}
	return t.ofEvent[event]
}

// afterClosure enters an optimizer's range late, at the outermost events that follow its closure.
func (t *tracer) afterClosure(outer *scope, e *model.TraceEvent) *scope {
	for i := e.Parent; i != model.None && len(t.timeline.ClosureEnds) > 0; i = t.Events[i].Parent {
		if end, has := t.timeline.ClosureEnds[i]; has && t.Events[e.Parent].Start < end && end <= e.Start {
			return t.enter(outer, model.RangeEvent, t.NameOf(&t.Events[i]))
		}
	}
	return outer
}

// isOwn reports whether an event of a thread may be one of the user's scopes. The steps themselves are none.
func (t *tracer) isOwn(e *model.TraceEvent) bool {
	switch e.Kind {
	case model.FunctionEvent:
		return t.ownFunctions[e.Name]
	case model.RangeEvent:
		numbered := e.Step != model.None && e.Number != model.None
		isStep, known := t.stepNames[e.Name]
		if !known {
			isStep = timeline.IsStepName(t.Names[e.Name], "ProfilerStep")
			t.stepNames[e.Name] = isStep
		}
		return !e.MarksStep && !numbered && !isStep
	}
	return e.Kind == model.ModuleEvent
}

// action names what the user asked for when an event ran: the outermost operator around it, or else the event.
func (t *tracer) action(e *model.TraceEvent) string {
	name := t.Names[e.Name]
	for e.Parent != model.None && t.Events[e.Parent].Kind >= model.OperatorEvent {
		e = &t.Events[e.Parent]
		name = t.Names[e.Name]
	}
	if builtIn, is := strings.CutPrefix(name, "<built-in "); is {
		if words := strings.Fields(strings.TrimSuffix(builtIn, ">")); len(words) > 1 {
			return words[1]
		}
	}
	name, _, _ = strings.Cut(name, "_v3020")
	return name
}

// between is the place of something that only the work on each side tells: by its scopes where they differ, or
// else by its names. Either side may be nil.
func (t *tracer) between(before, after *work) *scope {
	name := func(w *work) string {
		if before != nil && after != nil && !w.scope.isRoot() && before.scope.branch() != after.scope.branch() {
			return t.shortName(w.scope.branch().name)
		}
		return t.shortName(t.Names[w.Name])
	}
	var sides []string
	if before != nil {
		sides = append(sides, "after "+name(before))
	}
	if after != nil {
		sides = append(sides, "before "+name(after))
	}
	if sides == nil {
		return t.root
	}
	return t.root.child(betweenKind, strings.Join(sides, ", "))
}

// byAction is the place of something under an operator but in none of the user's scopes, or nil outside operators.
func (t *tracer) byAction(e *model.TraceEvent) *scope {
	if e == nil || e.Parent == model.None || t.Events[e.Parent].Kind != model.OperatorEvent {
		return nil
	}
	return t.root.child(model.OperatorEvent, t.action(e))
}

// inputType gives the type of the first input of the operator that launched some work, if that was recorded.
func (t *tracer) inputType(w *work) string {
	for e := w.call; e != nil && e.Parent != model.None; {
		if e = &t.Events[e.Parent]; e.Kind != model.OperatorEvent {
			continue
		}
		if e.Detail == model.None {
			return ""
		}
		_, types := model.ShapesAndTypes(t.Names[e.Detail])
		first, _, _ := strings.Cut(strings.Trim(types, "[]"), ",")
		return strings.TrimPrefix(first, "c10::")
	}
	return ""
}

// stepAt gives the first step that has not ended by a time, or the number of steps.
func stepAt(steps []model.Interval, time int64) int {
	return sort.Search(len(steps), func(i int) bool { return steps[i].End > time })
}

// migrates reports whether the driver moved unified memory by itself, when the other side touched it.
func (t *tracer) migrates(w *work) bool {
	return w != nil && w.call == nil && w.isCopy() && strings.Contains(t.Names[w.Name], "Unified")
}

func (t *tracer) shortName(name string) string {
	if t.shortNames[name] == "" {
		t.shortNames[name] = model.ShortName(name)
	}
	return t.shortNames[name]
}
