package taskgraph

import "time"

// A schedule chooses the steps in which sparse profiling times every command. The others run as they
// do without a profiler.
type schedule struct {
	// steps is how many there will be, and step the current one, from 0.
	steps, step int
	timed       bool
	// commands counts those of the current step.
	commands  int
	lastTimed int
	timedEnd  time.Time
}

const (
	// eventCost is about what an event adds to a command where launching is the bottleneck.
	eventCost = 15 * time.Microsecond
	// runPerCost keeps the events' cost to a fiftieth of the run.
	runPerCost = 50
	// The gap between timed steps is at least shortestGap steps, and grows with the run.
	shortestGap, stepsPerGap = 8, 4
)

func newSchedule(steps int) *schedule { return &schedule{steps: steps, step: -1} }

// times reports whether an execution that starts now is to be timed.
func (s *schedule) times(g *Graph, startsStep bool, now time.Time) bool {
	if startsStep {
		if s.timed {
			s.lastTimed, s.timedEnd = s.step, now
		}
		s.step++
		due := s.step-s.lastTimed >= max(shortestGap, s.step/stepsPerGap) &&
			now.Sub(s.timedEnd) >= runPerCost*eventCost*time.Duration(s.commands)
		// The last step is always timed, so that neither a short run nor -warmup leaves a task without a time.
		s.timed, s.commands = due || s.step == 0 || s.step == s.steps-1, 0
	}
	s.commands += len(g.Always) + len(g.Tasks) + len(g.Download)
	return s.timed
}
