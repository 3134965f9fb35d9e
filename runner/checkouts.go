package runner

import (
	"context"
	"fmt"

	"github.com/pulsereport/pulsereport/runner/internal/rundir"
)

func (j Job) key() string { return fmt.Sprintf("%q %q", j.WorkDir, j.Command) }

// noteCheckouts finds the commit of each side, before any of them can change a file.
func (s *session) noteCheckouts(ctx context.Context) {
	var sides [][]string
	for _, job := range s.Jobs {
		sides = append(sides, job.Command)
	}
	for _, job := range s.Jobs {
		s.checkouts[job.key()] = rundir.CheckoutOf(ctx, job.WorkDir, job.Command, sides)
	}
}
