// Package timeline reads a trace in time: it derives a run's steps, records and spans from its events,
// and says when each device was busy and under which scopes each launch was made.
package timeline

import (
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
}

// A Launch is a piece of device work with the scopes that it counts under.
type Launch struct {
	// Event indexes the trace's events. Frame is the innermost of its scopes, or [model.None].
	Event, Frame int32
}

// Analyse takes a trace that [Derive] has completed.
func Analyse(trace *model.Trace) *Timeline {
	t := &Timeline{Trace: trace, Devices: devicesOf(trace)}
	t.Frames, t.Launches = stacksOf(trace)
	return t
}

// IsStepName reports whether an annotation of this name marks steps, by convention or as the user's marker.
// Readers need it where nothing else tells an annotation from a kernel.
func IsStepName(name, marker string) bool { return steps.IsStepName(name) || steps.Marks(name, marker) }
