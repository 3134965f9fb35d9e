package taskgraph

import (
	"slices"
	"testing"
	"time"
)

func TestSparseStepsStayWithinTheirCost(t *testing.T) {
	for step, want := range map[time.Duration][]int{
		// 300 events cost more than two such steps, so only the first and the last can have them.
		2 * time.Millisecond: {0, 49},
		time.Second:          {0, 8, 16, 24, 32, 42, 49},
	} {
		s, g, now := newSchedule(50), &Graph{Tasks: make([]Task, 150)}, time.Now()
		var timed []int
		for i := range 50 {
			first, second := s.times(g, true, now), s.times(g, false, now.Add(step/2))
			if now = now.Add(step); first != second {
				t.Errorf("step %d is timed in part", i)
			} else if first {
				timed = append(timed, i)
			}
		}
		if !slices.Equal(timed, want) {
			t.Errorf("steps of %v: %v are timed, want %v", step, timed, want)
		}
	}
}
