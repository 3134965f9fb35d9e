package jfr

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/parse/internal/series"
)

// partialSignal is the kind of warning for a signal that holds only the events above a threshold.
const partialSignal = "partial-signal"

// warnOfThresholds says which totals lack the short events. A recording names its settings only by type
// numbers that change with the JDK, so the events themselves have to tell.
func (r *reader) warnOfThresholds() {
	if leavesSomeOut(r.safepoints) || len(r.safepoints) > 0 && 2*len(r.safepoints) < len(r.pauses) {
		r.builder.Run.Warn(partialSignal, 0, "the count and total of %s are partial: the recording holds only the "+
			"safepoints above a threshold, which is 10 ms by default. settings=profile records them all", series.Safepoint)
	}
	if leavesSomeOut(r.compilations) {
		r.builder.Run.Warn(partialSignal, 0, "the count and total of %s are partial: the recording holds only the "+
			"compilations above a threshold, which is 1 s by default and 100 ms with settings=profile. "+
			"jit.time covers them all", compilation)
	}
}

// leavesSomeOut reports whether events that the JVM numbers one after another were filtered by their length.
func leavesSomeOut(events []interval) bool {
	// No JVM goes without shorter safepoints and compilations than this, the lowest threshold that the JDK ships.
	const lowestThreshold = 10e6
	if len(events) == 0 {
		return false
	}
	if !slices.ContainsFunc(events, func(e interval) bool { return e.Value < lowestThreshold }) {
		return true
	}
	var numbers []int
	for _, e := range events {
		if number, err := strconv.Atoi(e.id); err == nil {
			numbers = append(numbers, number)
		}
	}
	// Older JVMs count safepoints in twos, and a few numbers are never used.
	return len(numbers) > 0 && slices.Max(numbers)-slices.Min(numbers) > 3*len(numbers)
}

// possiblePauses leaves out, with a warning, the pauses that the rest of the recording contradicts.
func (r *reader) possiblePauses(pauses []interval) (possible []interval) {
	const second, hour = 1e9, 3600e9
	slices.SortStableFunc(pauses, func(a, b interval) int { return cmp.Compare(a.Time, b.Time) })
	for i, pause := range pauses {
		var fault string
		switch {
		case pause.Time+pause.Value > r.latest+hour:
			fault = "it would end hours after the recording's last event"
		case pause.Value > second && !r.several && i+2 < len(pauses) && pauses[i+2].Time < pause.Time+pause.Value/2:
			fault = "later pauses start inside it"
		default:
			possible = append(possible, pause)
			continue
		}
		r.builder.Run.Warn(model.BadValue, pause.Line, "%s is %s, which is impossible: %s; it is left out",
			series.GCPause, model.Nanoseconds.Format(pause.Value), fault)
	}
	return possible
}
