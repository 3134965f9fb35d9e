package profile

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/internal/stats"
	"github.com/pulsereport/pulsereport/model/measures"
)

// takeUnprofiled replaces the step time by that of the steps which ran without the profiler, and the idle time by
// what those leave. Single steps keep their recorded times, which the timeline shows.
func (r *Run) takeUnprofiled() {
	plain := r.Data.Unprofiled
	times := stats.Measured(plain.StepNS)
	if len(times) == 0 || r.used == 0 {
		return
	}
	named := map[string][]float64{}
	for i := 0; len(plain.Kinds) == len(plain.StepNS) && i < len(plain.Kinds); i++ {
		named[plain.Kinds[i]] = append(named[plain.Kinds[i]], plain.StepNS[i])
	}
	step := 0.0
	for k, own := range r.timesByKind(times, named) {
		r.unprofiled = append(r.unprofiled, stats.Median(own))
		setStepTime(&r.kinds[k].Summary, r.unprofiled[k], own)
		step += r.kinds[k].share * model.Add(r.unprofiled[k], 0)
	}
	// The few steps of a trace tell less of how often each kind occurs.
	if len(named) > 1 {
		step = 0
		for _, name := range slices.Sorted(maps.Keys(named)) {
			step += stats.Median(named[name]) * float64(len(named[name])) / float64(len(plain.StepNS))
		}
	}
	setStepTime(&r.Summary, step, times)
	if at := slices.Index(r.Data.Graphs, model.StepGraph); at >= 0 {
		setStepTime(&r.Graphs[at].Summary, step, times)
	}
	r.Set(model.RunSeries(measures.MeanStep, model.Reading{}, model.Reading{Value: stats.MeanOf(times), Readings: 1}))
}

// timesByKind goes by the names of the kinds. Without them, the shorter kinds get the shorter times, each its share.
func (r *Run) timesByKind(times []float64, named map[string][]float64) [][]float64 {
	order := make([]int, len(r.kinds))
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(r.kinds[a].Steady(measures.Total), r.kinds[b].Steady(measures.Total))
	})
	sorted, byKind, reached := slices.Sorted(slices.Values(times)), make([][]float64, len(r.kinds)), 0.0
	position := func() int { return min(int(math.Round(reached*float64(len(sorted)))), len(sorted)) }
	for _, k := range order {
		from := min(position(), len(sorted)-1)
		reached += r.kinds[k].share
		if byKind[k] = named[r.kinds[k].Name]; byKind[k] == nil && r.kinds[k].used > 0 {
			byKind[k] = sorted[from:max(position(), from+1)]
		}
	}
	return byKind
}

func setStepTime(summary *model.Summary, step float64, times []float64) {
	all := stats.Describe(times)
	set := func(m *model.Measure, steady, mean float64) model.Series {
		series := summary.Series(m)
		series.Steady, series.RunValues, series.All = steady, []float64{steady}, mean
		summary.Set(series)
		return series
	}
	total := set(measures.Total, step, all.Mean)
	total.Low, total.High = all.Q1, all.Q3
	summary.Set(total)
	// Kernels too can take a little longer under a profiler.
	busy, meanBusy := min(summary.Steady(measures.Busy), step), min(summary.All(measures.Busy), all.Mean)
	if model.Measured(busy) {
		set(measures.Busy, busy, meanBusy)
		set(measures.Idle, step-busy, all.Mean-meanBusy)
	}
	set(measures.Host, step-model.Add(busy, 0), all.Mean-model.Add(meanBusy, 0))
}

// ProfilerCost is how much longer some steady steps typically took than those of their kinds without the profiler.
// It is missing unless the run timed such steps.
func (r *Run) ProfilerCost(steps []int) float64 {
	if r.unprofiled == nil {
		return model.Missing()
	}
	return max(0, r.TypicalOf(steps, func(step int) float64 {
		return r.Steps[step].Figure(measures.Total) - r.unprofiled[r.Steps[step].Kind]
	}))
}

// profilingOf names the options of PyTorch's profiler that cost the host time. Other tools' are not told.
func profilingOf(data *model.Run) string {
	if len(data.Unprofiled.StepNS) > 0 {
		return "step times taken without the profiler"
	} else if !data.Source.TorchProfiler {
		return ""
	}
	var operators, shapes, stacks bool
	for i := range data.Trace.Events {
		e := &data.Trace.Events[i]
		operators, stacks = operators || e.Kind == model.OperatorEvent, stacks || e.Kind == model.FunctionEvent
		shapes = shapes || e.Kind == model.OperatorEvent && e.Detail != model.None
	}
	// A program that only replays graphs has no operators, whatever the options.
	if !operators {
		return ""
	}
	options := "operators"
	for i, has := range []bool{shapes, stacks, data.Trace.Processes[0].RecordsMemory} {
		if has {
			options += [...]string{", shapes", ", stacks", ", memory events"}[i]
		}
	}
	return options
}
