package xlsx

import "github.com/pulsereport/pulsereport/render/internal/view"

// traceSheets are those of busy time and scopes, where there is a trace.
func traceSheets(r *view.Report) []*sheet {
	if !r.HasTimelines() {
		return nil
	}
	return []*sheet{
		{name: "Busy and idle", table: view.Activity(r.Revisions, view.Steady), notes: []string{
			"In " + r.OneStep() + ". A device is busy while any of its streams works; " +
				"with several devices, these are means over them.",
		}},
		{name: "Scopes", table: view.Scopes(r.Shown, view.Steady), time: microseconds, shaded: []string{"Share"},
			notes: []string{
				"In " + r.OneStep() + ". " + view.ScopesNote,
			}},
		{name: "Devices", table: view.Timelines(r.Revisions), notes: []string{"Over the whole trace, with its set-up."}},
	}
}
