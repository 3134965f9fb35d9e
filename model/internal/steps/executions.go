// Package steps is the one place that divides a run into steps: by the order of its executions, by their
// counts alone, or by the annotations and repetitions of a trace.
package steps

import (
	"maps"
	"slices"
)

// Where an execution falls if not in a step.
const (
	// SetUp is for what runs once or apart from the repeated steps.
	SetUp = -1
	// Partial is for an unfinished last step.
	Partial = -2
)

// OfExecutions divides executions into steps. Sequence holds the graph of each
// execution in order, and marker is the graph that runs once a step, or -1 to go
// by the most common execution count. The result holds each execution's step,
// [SetUp] or [Partial].
func OfExecutions(sequence []int32, marker int32) (stepOf []int32, steps int) {
	if len(sequence) == 0 {
		return nil, 0
	}
	positions := make([][]int, slices.Max(sequence)+1)
	for at, graph := range sequence {
		positions[graph] = append(positions[graph], at)
	}
	chosen := marker >= 0 && int(marker) < len(positions) && len(positions[marker]) > 0
	if !chosen {
		counts := make([]int, len(positions))
		for graph := range positions {
			counts[graph] = len(positions[graph])
		}
		count := commonCount(counts, func(fewer, more int) bool {
			outer, inner := positions[slices.Index(counts, fewer)], positions[slices.Index(counts, more)]
			return outer[0] < inner[len(inner)-1] && inner[0] < outer[len(outer)-1]
		})
		marker = sequence[slices.IndexFunc(sequence, func(graph int32) bool { return len(positions[graph]) == count })]
	}
	anchors := positions[marker]
	steps = len(anchors)
	stepOf = make([]int32, len(sequence))
	lastIsPartial := false
	for _, graph := range positions {
		if len(graph) > 0 {
			lastIsPartial = placeGraph(graph, anchors, stepOf) || lastIsPartial
		}
	}
	if lastIsPartial {
		steps--
		for at, step := range stepOf {
			if int(step) == steps {
				stepOf[at] = Partial
			}
		}
	}
	return stepOf, steps
}

// OfCounts gives the number of steps of a source that kept only each graph's number of executions.
// Marker is as for [OfExecutions]. With no counts, the whole run is one step.
func OfCounts(counts []int, marker int) int {
	if marker >= 0 && counts[marker] > 0 {
		return counts[marker]
	}
	return max(1, commonCount(counts, func(fewer, more int) bool { return more%fewer == 0 || more == fewer+1 }))
}

// commonCount is the most common number of executions among the graphs. Graphs
// that run once are set-up and have no vote once any graph plainly repeats.
func commonCount(counts []int, interleaved func(fewer, more int) bool) int {
	votes := map[int]int{}
	most := 0
	for _, count := range counts {
		if count > 0 {
			votes[count]++
			most = max(most, count)
		}
	}
	if most > 2 || most == 2 && votes[2] >= votes[1] {
		delete(votes, 1)
	}
	best := most
	for _, count := range slices.Backward(slices.Sorted(maps.Keys(votes))) {
		// On a tie the smaller count is a pass of the whole plan, unless its graph is a phase apart, such as a warm-up.
		if votes[count] > votes[best] || count < best && votes[count] == votes[best] && interleaved(count, best) {
			best = count
		}
	}
	return best
}

// placeGraph sets the step of each of a graph's executions, given by position.
// It reports whether the last step lacks executions that every other step has.
func placeGraph(graph, anchors []int, stepOf []int32) (missesLast bool) {
	steps := len(anchors)
	// Gap 0 lies before the first anchor, and the last gap after the last.
	gapOf := func(at int) int {
		gap, _ := slices.BinarySearch(anchors, at)
		return gap
	}
	first, last := gapOf(graph[0]), gapOf(graph[len(graph)-1])
	apart := steps > 1 && (last == 0 || first == steps)
	each := len(graph) / steps
	switch {
	case len(graph) == steps || steps > 1 && each > 1 && len(graph)%steps == 0 && (apart || evenlySpread(graph, each, gapOf)):
		for i, at := range graph {
			stepOf[at] = int32(i / each)
		}
		return false
	case apart || steps > 1 && len(graph) == 1:
		for _, at := range graph {
			stepOf[at] = SetUp
		}
		return false
	}
	// A graph that first runs before the marker opens its step; any other follows the marker.
	counts := make([]int, steps)
	for _, at := range graph {
		step := gapOf(at)
		if first > 0 {
			step--
		}
		if step == steps {
			stepOf[at] = Partial
			continue
		}
		stepOf[at] = int32(step)
		counts[step]++
	}
	if first == 0 || steps < 2 {
		return false
	}
	usual := slices.Min(counts[:steps-1])
	return usual == slices.Max(counts[:steps-1]) && counts[steps-1] < usual
}

// evenlySpread reports whether every group of executions lies one anchor after the group before.
func evenlySpread(graph []int, each int, gapOf func(int) int) bool {
	for i := each; i < len(graph); i++ {
		if gapOf(graph[i]) != gapOf(graph[i-each])+1 {
			return false
		}
	}
	return true
}
