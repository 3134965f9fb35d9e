package profile

import "github.com/pulsereport/pulsereport/model/internal/steps"

// Where an execution falls if not in a step.
const (
	// SetUp is for what runs once or apart from the repeated steps.
	SetUp = steps.SetUp
	// Partial is for an unfinished last step.
	Partial = steps.Partial
)

// AssignSteps divides executions into steps. Sequence holds the graph of each
// execution in order, and marker is the graph that runs once a step, or -1 to go
// by the most common execution count. The result holds each execution's step,
// [SetUp] or [Partial].
func AssignSteps(sequence []int32, marker int32) (stepOf []int32, count int) {
	return steps.OfExecutions(sequence, marker)
}
