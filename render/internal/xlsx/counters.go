package xlsx

import "github.com/pulsereport/pulsereport/render/internal/view"

// counterSheets are those of hardware counters, where there are any.
func counterSheets(r *view.Report) []*sheet {
	if !r.HasCounters() {
		return nil
	}
	sheets := []*sheet{{
		name: "Kernel limits", table: view.Limits(r.Shown), time: microseconds, shaded: []string{"Gain at the peak"},
		notes: []string{view.LimitsNote},
	}}
	if c := r.Latest(); c != nil {
		changes, others := view.CounterChanges(c)
		sheets = append(sheets, &sheet{
			name: "Counter changes", table: changes, time: microseconds, notes: []string{"Of one launch. " + others},
		})
	}
	if advice := view.KernelAdvice(r.Shown, r.SheetRows); len(advice.Rows) > 0 {
		sheets = append(sheets, &sheet{name: "Kernel advice", table: advice})
	}
	all := view.AllCounters(r.Shown, r.SheetRows)
	return append(sheets, &sheet{name: "Counters", table: all, notes: []string{view.TakeOmitted(all, "last")}})
}
