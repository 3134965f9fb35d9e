package view

import (
	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
)

// ShortName shortens a long name for display. Tables, workbook and JSON keep the whole name.
func ShortName(name string) string { return model.ShortName(name) }

// TaskLabel is how charts and short tables name a task.
func TaskLabel(task *profile.Task) string {
	return model.TaskLabel(task.Graph, task.Name, task.Operator)
}
