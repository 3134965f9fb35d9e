package view

import "github.com/pulsereport/pulsereport/model"

// ShortName shortens a long name for display. Tables, workbook and JSON keep the whole name.
func ShortName(name string) string { return model.ShortName(name) }

// TaskLabel is how charts and short tables name a task. The graph that every trace has says nothing.
func TaskLabel(graph, task string) string {
	if graph == model.StepGraph {
		return ShortName(task)
	}
	return graph + "." + ShortName(task)
}
