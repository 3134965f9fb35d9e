package profile

import (
	"math"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/internal/steps"
)

// aggregated holds the readings of one graph or task, as sums and as a typical step.
type aggregated struct {
	totals, steady readings
	launches       int
}

func (a *aggregated) add(aggregate *model.Aggregate, steps int) {
	a.totals.add(aggregate.Metric, aggregate.Sum)
	a.steady.add(aggregate.Metric, typicalStep(&aggregate.Distribution, steps))
	if aggregate.Metric == model.KernelTime && aggregate.Task != model.WholeGraph {
		a.launches += aggregate.Count
	}
}

// typicalStep is the median reading times its usual number in a step. That is
// none for what occurs in a minority of steps, such as compilation.
func typicalStep(d *model.Distribution, steps int) float64 {
	if steps <= 1 {
		return d.Sum
	}
	typical := d.Median
	if !model.Measured(typical) {
		typical = d.Mean
	}
	return typical * usualCount(d.Count, steps)
}

func usualCount(count, steps int) float64 { return math.Ceil(float64(count)/float64(steps) - 0.5) }

func (a *aggregated) summary(steps int) runSummary {
	s := newRunSummary()
	s.totals, s.steady = a.totals.figures(), a.steady.figures()
	if a.launches > 0 {
		s.totals[Launches], s.steady[Launches] = float64(a.launches), usualCount(a.launches, steps)
	}
	for q := range quantityCount {
		s.all[q] = s.totals[q] / float64(steps)
	}
	return s
}

// summariseAggregates does for a source without single executions what summariseRecords does.
// With no execution counts either, the whole run is one step.
func (r *Run) summariseAggregates(slots []int, options Options) {
	if len(r.Data.Aggregates) == 0 {
		return
	}
	counts := make([]int, len(r.graphs))
	for _, a := range r.Data.Aggregates {
		if a.Task == model.WholeGraph && a.Metric == model.TotalTime && a.Count > 0 {
			r.graphs[a.Graph].executions, counts[a.Graph] = a.Count, a.Count
		}
	}
	r.stepCount = steps.OfCounts(counts, slices.Index(r.Data.Graphs, options.Step))

	type sums struct {
		own, ofTasks aggregated
		tasks        []aggregated
	}
	graphs := make([]sums, len(r.graphs))
	for i := range graphs {
		graphs[i].tasks = make([]aggregated, len(r.graphs[i].tasks))
	}
	for i := range r.Data.Aggregates {
		switch a := &r.Data.Aggregates[i]; {
		case a.Metric >= model.FirstExtraMetric:
		case a.Task == model.WholeGraph:
			graphs[a.Graph].own.add(a, r.stepCount)
		default:
			graphs[a.Graph].ofTasks.add(a, r.stepCount)
			graphs[a.Graph].tasks[slots[a.Task]].add(a, r.stepCount)
		}
	}
	for i := range graphs {
		sum, graph := &graphs[i], &r.graphs[i]
		sum.own.totals.fillFrom(&sum.ofTasks.totals)
		sum.own.steady.fillFrom(&sum.ofTasks.steady)
		sum.own.launches = sum.ofTasks.launches
		graph.runSummary = sum.own.summary(r.stepCount)
		for slot := range sum.tasks {
			graph.tasks[slot].runSummary = sum.tasks[slot].summary(r.stepCount)
		}
		r.summary.totals.add(&graph.totals)
		r.summary.steady.add(&graph.steady)
		r.summary.all.add(&graph.all)
	}
}
