package summaryjson

import (
	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/compare"
	"github.com/pulsereport/pulsereport/model/counters"
	"github.com/pulsereport/pulsereport/model/profile"
	"github.com/pulsereport/pulsereport/model/store"
	"github.com/pulsereport/pulsereport/render/internal/view"
)

// countedOf has only nulls for a task without counters.
func countedOf(task *profile.Task) store.Counted {
	k := counters.Of(task)
	if k == nil {
		return store.Counted{}
	}
	counted := store.Counted{Limit: orNull(string(k.Limit)), Counters: map[string]store.Number{}, Headroom: &store.Headroom{
		PeakShare: number(k.PeakShare), GainNS: number(k.GainNS),
		Advice: each(k.Advice, func(a model.Advice) store.Advice {
			return store.Advice{Rule: orNull(a.Rule), Speedup: number(a.Speedup), Text: a.Text}
		}),
	}}
	for i, value := range k.Values {
		if model.Measured(value) || i <= int(model.ComputePercent) {
			counted.Counters[k.Measures[i].Name] = number(value)
		}
	}
	return counted
}

// counterMeasuresOf declares the counters that are no key ones.
func counterMeasuresOf(r *profile.Revision) (measures []store.Measure) {
	seen := map[string]bool{}
	for _, task := range profile.Tasks(r.Graphs) {
		for _, counted := range task.Counted {
			for i := len(model.KeyCounters()); i < len(counted.Values); i++ {
				if m := counted.Measures[i]; !seen[m.Name] {
					seen[m.Name], measures = true, append(measures, measureOf(m))
				}
			}
		}
	}
	return measures
}

func counterChangesOf(c *compare.Comparison) []store.CounterChange {
	changes, _ := counters.Changes(c)
	return each(changes, func(change counters.Change) store.CounterChange {
		return store.CounterChange{
			Graph: change.Task.Graph, Name: change.Task.Name, Ratio: number(change.Ratio), Text: view.ChangeReasons(change),
			Counters: each(change.Reasons, func(r counters.Reason) store.CounterReason {
				return store.CounterReason{
					Name: r.Measure.Name, Base: number(r.Base), New: number(r.New), Ratio: number(r.New / r.Base),
				}
			}),
		}
	})
}
