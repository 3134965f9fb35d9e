package memory

import (
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
)

// runFigures is what is kept of every run. Only one run of a revision is kept whole.
type runFigures struct {
	totals, steady    Traffic
	steps, executions int
	devices           []string
	graphs            map[string]*Graph
	tasks             map[loggedTask]launchCount
}

func (r *Run) figures() *runFigures {
	f := &runFigures{totals: r.Totals, steady: r.Steady, steps: r.Steps, devices: r.Log.Devices, graphs: map[string]*Graph{}, tasks: r.countLaunches()}
	for _, graph := range r.Graphs {
		f.graphs[graph.Name] = graph
		f.executions += graph.Executions
	}
	return f
}

// Joined gives a copy of a revision in which it and its graphs have their bytes a step, so that comparisons
// and budgets see them. A revision with no profile also gets its launches, steps and devices from the log.
func (a *Analysis) Joined(revision *profile.Revision) *profile.Revision {
	if r := a.Of(revision); r != nil {
		revision = revision.Clone()
		r.supplyRevision(revision)
	}
	return revision
}

// Supply is like [Analysis.Joined], but changes the revision itself.
//
// Deprecated: Use [Analysis.Joined], which leaves the result of the profile's analysis as it was.
func (a *Analysis) Supply(revision *profile.Revision) {
	if r := a.Of(revision); r != nil {
		r.supplyRevision(revision)
	}
}

func (r *Revision) supplyRevision(revision *profile.Revision) {
	alone := len(revision.Graphs) == 0
	r.supply(&revision.Summary, alone, func(f *runFigures) (Traffic, Traffic) { return f.totals, f.steady })
	for _, graph := range slices.Concat(revision.Graphs, revision.Families) {
		r.supplyGraph(graph, false)
	}
	for _, f := range r.runs {
		if alone && f != nil {
			revision.Steps += f.steps
			revision.Executions += f.executions
			revision.Devices = slices.Concat(revision.Devices, f.devices)
			slices.SortFunc(revision.Devices, model.CompareNames)
			revision.Devices = slices.Compact(revision.Devices)
		}
	}
}

func (r *Revision) supplyGraph(graph *profile.Graph, withLaunches bool) {
	r.supply(&graph.Summary, withLaunches, func(f *runFigures) (totals, steady Traffic) {
		for _, member := range graph.Members {
			logged := f.graphs[member]
			if logged == nil {
				return unlogged(), unlogged()
			}
			totals.add(logged.Totals)
			steady.add(logged.Step)
		}
		return totals, steady
	})
}

func unlogged() Traffic { return Traffic{model.Missing(), model.Missing(), model.Missing()} }

func (r *Revision) supply(summary *profile.Summary, withLaunches bool, pick func(*runFigures) (totals, steady Traffic)) {
	quantities := []profile.Quantity{profile.Uploaded, profile.Downloaded, profile.Launches}
	var totals, steady [3][]float64
	for _, f := range r.runs {
		total, step := unlogged(), unlogged()
		if f != nil {
			total, step = pick(f)
		}
		for q, pair := range [3][2]float64{{total.Uploaded, step.Uploaded}, {total.Downloaded, step.Downloaded}, {total.Launches, step.Launches}} {
			totals[q], steady[q] = append(totals[q], pair[0]), append(steady[q], pair[1])
		}
	}
	for q, quantity := range quantities {
		if quantity != profile.Launches || withLaunches {
			summary.Supply(quantity, totals[q], steady[q])
		}
	}
}
