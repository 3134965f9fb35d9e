package view

import (
	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
)

// TaskLabel is how charts and short tables name a task.
func TaskLabel(task *profile.Task) string {
	return model.TaskLabel(task.Graph, task.Name, task.Operator)
}
