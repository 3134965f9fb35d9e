package summaryjson

import (
	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/store"
)

// countersOf gives the counters that a revision's tasks kept, under the names that find those tasks again.
func countersOf(file string, stored *store.Revision) []*model.Counters {
	counters := &model.Counters{File: file, Measures: model.KeyCounters()}
	keys := len(counters.Measures)
	for _, m := range stored.CounterMeasures {
		counters.Measures = append(counters.Measures, measureOf(m))
	}
	columns, seen := map[string]int{}, map[string]bool{}
	for i, m := range counters.Measures {
		columns[m.Name] = i
	}
	for _, graph := range stored.Graphs {
		for _, task := range graph.Tasks {
			kernel := model.CountedKernel{Name: model.KernelName(task.Name, orEmpty(task.Method)), Launches: task.Launches}
			if task.Counters == nil || seen[kernel.Name] {
				continue
			}
			seen[kernel.Name] = true
			width := keys
			for name := range task.Counters {
				width = max(width, columns[name]+1)
			}
			for _, m := range counters.Measures[:width] {
				value, has := task.Counters[m.Name]
				if !has {
					value = store.Number(model.Missing())
				}
				kernel.Values = append(kernel.Values, float64(value))
			}
			for _, advice := range orEmpty(task.Headroom).Advice {
				kernel.Advice = append(kernel.Advice, model.Advice{
					Rule: orEmpty(advice.Rule), Text: advice.Text, Speedup: float64(advice.Speedup),
				})
			}
			counters.Kernels = append(counters.Kernels, kernel)
		}
	}
	if len(counters.Kernels) == 0 {
		return nil
	}
	return []*model.Counters{counters}
}
