// Package timeline reads a trace in time: it derives a run's steps, records and spans from its events,
// and says when each device was busy and under which scopes each launch was made.
package timeline

import (
	"fmt"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/internal/steps"
)

// A Timeline is what a trace shows beyond its records.
type Timeline struct {
	Trace *model.Trace
	// Devices has an entry for each of the trace's.
	Devices []Device
	// Frames form a tree of the scopes that launched work. A frame comes after its parent.
	Frames []Frame
	// Launches has an entry for each piece of device work, in the order of the events.
	Launches []Launch
	// ClosureEnds has the events of an optimizer's steps that first run the forward and the backward pass, each with
	// the time at which those end. What is launched before then does not count under the optimizer.
	ClosureEnds map[int32]int64
}

// A Launch is a piece of device work with the scopes that it counts under.
type Launch struct {
	// Event indexes the trace's events. Frame is the innermost of its scopes, or [model.None].
	Event, Frame int32
}

// Analyse takes a trace that [Derive] has completed.
func Analyse(trace *model.Trace) *Timeline {
	t := &Timeline{Trace: trace, Devices: devicesOf(trace)}
	t.Frames, t.Launches, t.ClosureEnds = stacksOf(trace)
	return t
}

// IsStepName reports whether an annotation of this name marks steps, by convention or as the user's marker.
// Readers need it where nothing else tells an annotation from a kernel.
func IsStepName(name, marker string) bool { return steps.IsStepName(name) || steps.Marks(name, marker) }

// unrecordedGraphs is the kind of the warning about graph launches without kernels.
const unrecordedGraphs = "graph-kernels-unrecorded"

// Derive completes a run whose trace has just been read, or joined with its fellow ranks: it divides the trace
// into steps, and replaces the run's graphs, tasks, records and spans. Marker is the user's choice, if any.
func Derive(run *model.Run, marker string) error {
	division, err := steps.OfTrace(run.Trace, marker)
	if err != nil {
		return fmt.Errorf("%s: %w", run.Name, err)
	}
	run.Graphs, run.Tasks, run.Extra, run.Measures, run.Records, run.Spans = nil, nil, nil, nil, nil, nil
	run.Warnings = slices.DeleteFunc(run.Warnings, func(w model.Warning) bool {
		return slices.Contains([]string{
			steps.NoSteps, steps.GuessedSteps, steps.PartialStep, model.LostRecords, model.NoWholeStep,
			model.UnlikeLost, unrecordedGraphs, missingRanks,
		}, w.Kind)
	})
	if run.StepMarker = ""; division.Followed {
		run.StepMarker = marker
	}
	for _, w := range division.Warnings {
		run.Warn(w.Kind, w.Line, "%s", w.Text)
	}
	if run.Jobs = []model.Job{jobOf(run.Trace)}; len(run.Trace.Steps) > 0 {
		newRecorder(run).record(division.Lines)
	}
	if job := run.Job(); len(job.Ranks) > 0 && len(job.Ranks) < job.Size {
		run.Warn(missingRanks, 0, "the run has %d of the job's %d ranks, so the slowest may be missing", len(job.Ranks), job.Size)
	}
	return nil
}

// jobOf counts as workers the processes that run kernels in the steps. A helper with a few kernels, such as one
// that prepares the input, is none: it would halve the mean.
func jobOf(t *model.Trace) (job model.Job) {
	const helperShare = 10
	kernels := make([]int64, len(t.Processes))
	for i := range t.Events {
		if e := &t.Events[i]; e.Step != model.None && (e.Kind == model.KernelEvent || e.Kind == model.ReplayEvent) {
			kernels[t.Lanes[e.Lane].Process] += e.Length
		}
	}
	for i, p := range t.Processes {
		if p.Rank != model.None {
			job.Ranks, job.Size = append(job.Ranks, p.Rank), max(job.Size, p.WorldSize)
		}
		if kernels[i] > 0 && (p.Rank != model.None || kernels[i] >= slices.Max(kernels)/helperShare) {
			job.Workers++
		}
	}
	for _, rank := range t.Brief {
		job.Ranks, job.Workers = append(job.Ranks, rank.Rank), job.Workers+1
	}
	slices.Sort(job.Ranks)
	job.Ranks = slices.Compact(job.Ranks)
	return job
}

// A Scope is an operator, range, module or function, wherever it occurs.
type Scope struct {
	Kind model.EventKind
	Name string
}

// Scopes lists the scopes that launched work, and for each frame those that its launches count under: the
// innermost operator, and each other name once.
func (t *Timeline) Scopes() (scopes []Scope, ofFrame [][]int32) {
	index := map[Scope]int32{}
	ofFrame = make([][]int32, len(t.Frames))
	for _, launch := range t.Launches {
		if launch.Frame == model.None || ofFrame[launch.Frame] != nil {
			continue
		}
		var under []int32
		hasOperator := false
		for at := launch.Frame; at != model.None; at = t.Frames[at].Parent {
			scope := Scope{t.Frames[at].Kind, t.Frames[at].Name}
			if scope.Kind == model.OperatorEvent && hasOperator {
				continue
			}
			hasOperator = hasOperator || scope.Kind == model.OperatorEvent
			if _, known := index[scope]; !known {
				index[scope], scopes = int32(len(scopes)), append(scopes, scope)
			}
			under = append(under, index[scope])
		}
		slices.Sort(under)
		ofFrame[launch.Frame] = slices.Compact(under)
	}
	return scopes, ofFrame
}

// missingRanks is the kind of the warning that the files of some ranks were not given.
const missingRanks = "missing-ranks"
