package findings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/memory"
)

// smallestBytes a step is what a finding must cost where no profile times it.
const smallestBytes = 1 << 20

// OfMemory words the wasted transfers and allocations of a revision's bytecode log, at most one finding of each kind.
func OfMemory(revision string, run *memory.Run) []Finding {
	var found []Finding
	add := func(kind string, w memory.Waste, evidence, advice string) {
		if model.Measured(w.NS) {
			evidence += fmt.Sprintf(" The copies take about %s a step, estimated from their share of the bytes.", model.Nanoseconds.Format(w.NS))
		}
		found = append(found, Finding{
			Kind: kind, Revision: revision, NS: w.NS, Bytes: w.Bytes, Evidence: evidence + " " + listBuffers(w.Buffers),
			Advice: advice,
		})
	}
	size := model.Bytes.Format
	if w := run.RepeatedUploads(); copiesMatter(w, run.StepTime) {
		add("repeated-upload", w,
			fmt.Sprintf("%s a step is uploaded on every execution and never downloaded.", size(w.Bytes)),
			"If the host does not change this data, transfer it with FIRST_EXECUTION to save that much.")
	}
	if w, routes := run.RoundTrips(); copiesMatter(w, run.StepTime) {
		add("round-trip", w,
			fmt.Sprintf("%s a step is copied to the host and back between graphs, most from %s to %s.", size(w.Bytes), routes[0].From.Name, routes[0].To.Name),
			"If the host does not need this data, keep it on the device: persistOnDevice in the first graph, consumeFromDevice in the next.")
	}
	// No log times an allocation, so bytes decide even where there is a profile.
	if w := run.Reallocations(); w.Bytes >= smallestBytes || w.Bytes > 0 && matters(w.NS, run.StepTime) {
		add("reallocation", w,
			fmt.Sprintf("%s of device memory is freed and allocated again in every step.", size(w.Bytes)),
			"Keep one execution plan for all steps, name these buffers in transferToDevice or transferToHost, and leave tornado.reuse.device.buffers on.")
	}
	if w := run.Growth(); w.Bytes >= smallestBytes {
		add("memory-growth", w,
			fmt.Sprintf("Device memory grows by %s with every step, to an estimated %s.", size(w.Bytes), size(run.Peak)),
			"Reuse the same arrays, or close each plan when it is done. The log never shows a plan being closed, so check that first.")
	}
	return withFirstViews(found)
}

func copiesMatter(w memory.Waste, step float64) bool {
	if model.Measured(w.NS) && model.Measured(step) {
		return w.Bytes > 0 && matters(w.NS, step)
	}
	return w.Bytes >= smallestBytes
}

// listBuffers names buffers, largest first, with those of one type and size together.
func listBuffers(buffers []*memory.Buffer) string {
	const mostGroups = 4
	var groups []string
	rest := slices.Clone(buffers)
	for len(rest) > 0 && len(groups) < mostGroups {
		first := rest[0]
		var graphs []string
		count := len(rest)
		rest = slices.DeleteFunc(rest, func(b *memory.Buffer) bool {
			alike := b == first || b.Type == first.Type && b.Size == first.Size
			if alike {
				graphs = append(graphs, b.Graph.Name)
			}
			return alike
		})
		name := first.Name()
		if count -= len(rest); count > 1 {
			name = fmt.Sprintf("%d × %s", count, first.Type)
		}
		groups = append(groups, fmt.Sprintf("%s of %s (%s)", name, model.Bytes.Format(first.Size), someGraphs(graphs)))
	}
	if len(rest) > 0 {
		groups = append(groups, fmt.Sprintf("and %d smaller", len(rest)))
	}
	return "Buffers: " + strings.Join(groups, ", ") + "."
}

func someGraphs(graphs []string) string {
	slices.SortFunc(graphs, model.CompareNames)
	if graphs = slices.Compact(graphs); len(graphs) > 2 {
		return fmt.Sprintf("%s and %d more graphs", graphs[0], len(graphs)-1)
	}
	return strings.Join(graphs, ", ")
}
