package timeline

import (
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/internal/steps"
)

// A Frame is a scope at one place in the tree of scopes.
type Frame struct {
	// Parent is [model.None] for an outermost frame.
	Parent int32
	Kind   model.EventKind
	Name   string
}

// deepest bounds the events that are open at once on a thread. Python's own limit on recursion is 1,000.
const deepest = 1024

// Nest sets the parent of each event of a thread. Readers call it once the events are in order.
func Nest(t *model.Trace) {
	open := make([][]int32, len(t.Lanes))
	for i := range t.Events {
		e := &t.Events[i]
		e.Parent = model.None
		if t.Lanes[e.Lane].Device != model.None {
			continue
		}
		around := stillOpen(t, open[e.Lane], e.Start)
		for _, outer := range slices.Backward(around) {
			if t.Events[outer].End() >= e.End() {
				e.Parent = outer
				break
			}
		}
		open[e.Lane] = enter(around, int32(i))
	}
}

// stillOpen drops the events that have ended. They need not be the innermost: a range opens inside one
// Python function and closes inside another.
func stillOpen(t *model.Trace, open []int32, time int64) []int32 {
	return slices.DeleteFunc(open, func(i int32) bool { return t.Events[i].End() <= time })
}

func enter(open []int32, event int32) []int32 {
	if len(open) == deepest {
		return open
	}
	return append(open, event)
}

// A stacker walks the host's events in order, and notes what is open around each call.
type stacker struct {
	*model.Trace
	frames []Frame
	index  map[frameKey]int32
	open   [][]int32
	// markingLane has, for each process, the thread that marks its steps, or [model.None].
	markingLane []int32
	// hidden is set for the names of ranges that are the steps themselves, and folded for those with too many numbers.
	hidden, folded []bool
	// modules holds the modules around each forward operator.
	modules map[int32][]int32
	// closures is the result of [closuresOf].
	closures map[int32]int64
}

// A frameKey has a name's index and number, or else its text.
type frameKey struct {
	parent, name, number int32
	kind                 model.EventKind
	text                 string
}

func newStacker(t *model.Trace) *stacker {
	s := &stacker{Trace: t, index: map[frameKey]int32{}, open: make([][]int32, len(t.Lanes)), modules: map[int32][]int32{}}
	s.closures = closuresOf(t)
	s.surveyRanges()
	return s
}

func stacksOf(t *model.Trace) ([]Frame, []Launch, map[int32]int64) {
	s, frameOfCall := newStacker(t), map[int32]int32{}
	for i := range t.Events {
		if e := &t.Events[i]; e.Link != model.None && e.Kind.IsWork() {
			frameOfCall[e.Link] = model.None
		} else if e.Link != model.None {
			s.modules[e.Link] = nil
		}
	}
	for i := range t.Events {
		e, index := &t.Events[i], int32(i)
		if t.Lanes[e.Lane].Device != model.None {
			continue
		}
		s.open[e.Lane] = stillOpen(t, s.open[e.Lane], e.Start)
		if _, launches := frameOfCall[index]; e.Kind == model.CallEvent && launches {
			frameOfCall[index] = s.frameOf(e)
		} else if _, forward := s.modules[index]; e.Kind == model.OperatorEvent && forward {
			s.modules[index] = s.ofKind(s.open[e.Lane], model.ModuleEvent)
		}
		if e.Kind.IsScope() {
			s.open[e.Lane] = enter(s.open[e.Lane], index)
		}
	}
	var launches []Launch
	for i := range t.Events {
		if e := &t.Events[i]; e.Kind.IsWork() {
			frame, called := frameOfCall[e.Link]
			if !called {
				frame = model.None
			}
			launches = append(launches, Launch{int32(i), s.withOwnPath(frame, e)})
		}
	}
	return s.frames, launches, s.closures
}

// mostNumbers is as many numbered ranges of one name as are kept apart. Layers have fewer, and requests or tokens more.
const mostNumbers = 256

func (s *stacker) surveyRanges() {
	s.markingLane = slices.Repeat([]int32{model.None}, len(s.Processes))
	s.hidden, s.folded = make([]bool, len(s.Names)), make([]bool, len(s.Names))
	numbers, inRanges := map[int32]map[int32]bool{}, make([]int64, len(s.Lanes))
	for i := range s.Events {
		e := &s.Events[i]
		lane := &s.Lanes[e.Lane]
		if lane.Device != model.None || e.Kind != model.RangeEvent && e.Step == model.None {
			continue
		}
		if numbers[e.Name] == nil {
			numbers[e.Name], s.hidden[e.Name] = map[int32]bool{}, steps.Marks(s.Names[e.Name], "ProfilerStep")
		}
		if inRanges[e.Lane] += e.Length; !s.folded[e.Name] {
			numbers[e.Name][e.Number] = true
			s.folded[e.Name] = len(numbers[e.Name]) > mostNumbers
		}
		if e.Step != model.None {
			s.markingLane[lane.Process] = e.Lane
			s.hidden[e.Name] = s.hidden[e.Name] || e.Number != model.None || steps.IsStepName(s.Names[e.Name])
		}
	}
	// Where no range marks the steps, the thread that is longest in ranges is taken to run the program.
	marked := slices.Clone(s.markingLane)
	for lane, ns := range inRanges {
		process := s.Lanes[lane].Process
		if best := s.markingLane[process]; marked[process] == model.None && ns > 0 &&
			(best == model.None || ns > inRanges[best]) {
			s.markingLane[process] = int32(lane)
		}
	}
}

func (s *stacker) ofKind(events []int32, kind model.EventKind) []int32 {
	return slices.DeleteFunc(slices.Clone(events), func(i int32) bool { return s.Events[i].Kind != kind })
}

// frameOf gives the scopes of a call: the ranges that it inherits, and those of its own thread, with the
// modules of the forward operator before each backward one.
func (s *stacker) frameOf(call *model.TraceEvent) int32 {
	frame, own := int32(model.None), s.open[call.Lane]
	inRange := slices.ContainsFunc(own, func(i int32) bool { return s.Events[i].Kind == model.RangeEvent })
	if lane := s.markingLane[s.Lanes[call.Lane].Process]; !inRange && lane != model.None && lane != call.Lane {
		s.open[lane] = stillOpen(s.Trace, s.open[lane], call.Start)
		for _, i := range s.open[lane] {
			if s.Events[i].Kind == model.RangeEvent && !s.inClosure(i, call) {
				frame = s.push(frame, i)
			}
		}
	}
	for _, i := range own {
		for _, module := range s.modules[s.Events[i].Link] {
			frame = s.push(frame, module)
		}
		if !s.inClosure(i, call) {
			frame = s.push(frame, i)
		}
	}
	return frame
}

func (s *stacker) inClosure(scope int32, call *model.TraceEvent) bool {
	if s.Events[scope].Kind != model.RangeEvent {
		return false
	}
	end, has := s.closures[scope]
	return has && call.Start < end
}

func (s *stacker) push(parent, event int32) int32 {
	e := &s.Events[event]
	if s.hidden[e.Name] {
		return parent
	}
	key := frameKey{parent: parent, name: e.Name, number: e.Number, kind: e.Kind}
	if s.folded[e.Name] && e.Number != model.None {
		key.number = model.None - 1
	}
	frame, known := s.index[key]
	if known {
		return frame
	}
	if key.number < model.None {
		return s.add(key, s.Names[e.Name]+"*")
	}
	return s.add(key, s.NameOf(e))
}

func (s *stacker) add(key frameKey, name string) int32 {
	s.index[key] = int32(len(s.frames))
	s.frames = append(s.frames, Frame{Parent: key.parent, Kind: key.kind, Name: name})
	return s.index[key]
}

// withOwnPath adds the modules and the operator that TensorFlow and JAX write on the work itself.
func (s *stacker) withOwnPath(frame int32, work *model.TraceEvent) int32 {
	if work.Detail == model.None {
		return frame
	}
	parts := strings.SplitN(s.Names[work.Detail], "/", deepest)
	for i, part := range parts {
		key := frameKey{parent: frame, name: model.None, kind: model.ModuleEvent, text: part}
		if i == len(parts)-1 {
			key.kind = model.OperatorEvent
		}
		if known, found := s.index[key]; found {
			frame = known
		} else if part != "" {
			frame = s.add(key, part)
		}
	}
	return frame
}
