package timeline

import (
	"fmt"
	"slices"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/internal/steps"
)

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
		return slices.Contains([]string{steps.NoSteps, steps.GuessedSteps, steps.PartialStep, unrecordedGraphs}, w.Kind)
	})
	if run.StepMarker = ""; division.Followed {
		run.StepMarker = marker
	}
	for _, w := range division.Warnings {
		run.Warn(w.Kind, w.Line, "%s", w.Text)
	}
	if len(run.Trace.Steps) > 0 {
		newRecorder(run).record(division.Lines)
	}
	return nil
}
