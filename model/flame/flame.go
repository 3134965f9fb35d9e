// Package flame sums time, samples and memory by stack, for flame graphs.
//
// Times are means over the steady steps and then over the runs, since medians of parts do not add up to a whole.
package flame

import (
	"regexp"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
)

// A Graph is a tree of frames, in which a frame comes after its parent. It is empty if nothing was measured.
type Graph []Frame

// A Frame is a name at one place in a [Graph].
type Frame struct {
	Name string
	// Kind is the name of a [model.EventKind], or one of the constants of this package.
	Kind string
	// Parent is [model.None] for an outermost frame.
	Parent int32
	// Self leaves out the frames inside. Base is the same of the baseline, in a [Difference].
	Self, Base float64
}

// The kinds of frame that are no events.
const (
	Thread = "thread"
	Method = "method"
	// taskGraph holds the tasks of a source that has no scopes.
	taskGraph = "graph"
	// Remark says what the time is, where no code can be named.
	Remark = "remark"
)

// Total is the sum over all frames.
func (g Graph) Total() (sum float64) {
	for i := range g {
		sum += g[i].Self
	}
	return sum
}

// A builder merges stacks.
type builder struct {
	graph Graph
	index map[frameKey]int32
}

type frameKey struct {
	name, kind string
	parent     int32
}

// child finds or adds a frame.
func (b *builder) child(parent int32, kind, name string) int32 {
	at, known := b.index[frameKey{name, kind, parent}]
	if !known {
		if b.index == nil {
			b.index = map[frameKey]int32{}
		}
		at = int32(len(b.graph))
		b.index[frameKey{name, kind, parent}] = at
		b.graph = append(b.graph, Frame{Name: name, Kind: kind, Parent: parent})
	}
	return at
}

func (b *builder) add(frame int32, amount float64) { b.graph[frame].Self += amount }

// dividedBy completes the graph.
func (b *builder) dividedBy(count int) Graph {
	for i := range b.graph {
		b.graph[i].Self /= float64(count)
	}
	return b.graph
}

// placed gives what a table of places holds for a parent.
func placed(places []int32, parent int32) int32 {
	if parent == model.None {
		return model.None
	}
	return places[parent]
}

// lineNumber is the place of a Python function in its file, which any edit above it moves.
var lineNumber = regexp.MustCompile(`\(\d+\): |:\d+ `)

// Difference lays two graphs over each other. Functions and modules are left out if only one side recorded any.
func Difference(base, next Graph) Graph {
	oneSided := map[string]bool{}
	for _, kind := range []string{model.FunctionEvent.String(), model.ModuleEvent.String()} {
		isOfKind := func(f Frame) bool { return f.Kind == kind }
		oneSided[kind] = slices.ContainsFunc(base, isOfKind) != slices.ContainsFunc(next, isOfKind)
	}
	var b builder
	for side, graph := range []Graph{next, base} {
		places := make([]int32, len(graph))
		for i, frame := range graph {
			at, name := placed(places, frame.Parent), frame.Name
			if frame.Kind == model.FunctionEvent.String() {
				name = lineNumber.ReplaceAllLiteralString(name, ": ")
			}
			if !oneSided[frame.Kind] {
				known := len(b.graph)
				if at = b.child(at, frame.Kind, name); int(at) == known {
					b.graph[at].Name = frame.Name
				}
			}
			if places[i] = at; frame.Self == 0 {
				continue
			}
			if at == model.None {
				at = b.child(at, Remark, outsideScopes)
			}
			if side == 0 {
				b.graph[at].Self += frame.Self
			} else {
				b.graph[at].Base += frame.Self
			}
		}
	}
	return b.graph
}

// A Subject is what flame graphs can show of a revision.
type Subject struct {
	Key, Title string
	Unit       model.Unit
	// Of is also given the revision's footprint, or nil.
	Of func(*profile.Revision, *model.Footprint) Graph
}

func ofProfile(of func(*profile.Revision) Graph) func(*profile.Revision, *model.Footprint) Graph {
	return func(revision *profile.Revision, _ *model.Footprint) Graph { return of(revision) }
}

// Subjects lists them.
var Subjects = []Subject{
	{"device", "GPU time by scope", model.Nanoseconds, ofProfile(OfDevice)},
	{"idle", "GPU idle time by host stack", model.Nanoseconds, ofProfile(OfIdle)},
	{"samples", "Flight Recorder samples", model.Count, ofProfile(OfSamples)},
	{"memory", "Memory at the peak", model.Bytes, func(_ *profile.Revision, f *model.Footprint) Graph { return ofPeak(f) }},
}

// Difference is nil unless both graphs hold something. Samples go by their shares, since runs differ in length.
func (s Subject) Difference(base, next Graph) Graph {
	baseTotal, total := base.Total(), next.Total()
	if baseTotal <= 0 || total <= 0 {
		return nil
	}
	graph := Difference(base, next)
	for i := 0; s.Unit == model.Count && i < len(graph); i++ {
		graph[i].Self, graph[i].Base = graph[i].Self/total, graph[i].Base/baseTotal
	}
	return graph
}

// threadNumber tells the threads of a pool apart, and generatedClass the loads of one lambda.
var (
	threadNumber   = regexp.MustCompile(`([-#= ])\d+\b`)
	generatedClass = regexp.MustCompile(`(\$\$Lambda)(?:\$\d+)?[+/.]0x[0-9a-f]+(?:[./]\d+)?`)
)

// OfSamples counts a sampling profiler's stacks in all runs, by thread. Threads that differ only in a number are one.
func OfSamples(revision *profile.Revision) Graph {
	var b builder
	for _, run := range revision.Runs {
		for _, tree := range run.Data.CallTrees {
			places := make([]int32, len(tree))
			for i, call := range tree {
				kind, name := Method, generatedClass.ReplaceAllString(call.Name, "$1")
				if call.Parent == model.None {
					kind, name = Thread, threadNumber.ReplaceAllString(call.Name, "$1*")
				}
				places[i] = b.child(placed(places, call.Parent), kind, name)
				b.add(places[i], float64(call.Samples))
			}
		}
	}
	return b.graph
}
