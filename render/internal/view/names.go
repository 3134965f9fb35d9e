package view

import (
	"regexp"

	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
)

// TaskLabel is how charts and short tables name a task.
func TaskLabel(task *profile.Task) string {
	return model.TaskLabel(task.Graph, task.Name, task.Operator)
}

var commitHash = regexp.MustCompile(`[0-9a-f]{32,64}`)

// ShortHashes abbreviates the commit hashes in a revision's label, as git does.
func ShortHashes(label string) string {
	const digits = 8
	return commitHash.ReplaceAllStringFunc(label, func(hash string) string { return hash[:digits] })
}
