// Package process starts a program so that none of its children outlives it, or us.
package process

import (
	"context"
	"os/exec"
	"time"
)

// A Tree is a program and everything that it starts.
type Tree struct {
	family
	command *exec.Cmd
}

// New prepares a tree. Close it in the end.
func New() (*Tree, error) {
	t := &Tree{}
	return t, t.open()
}

// Start starts the program. On Linux, the calling thread must live until Wait has returned.
func (t *Tree) Start(command *exec.Cmd) error {
	t.command = command
	return t.start(command)
}

// An Exit is how a program ended.
type Exit struct {
	At time.Time
	// WatcherTime is the processor time that this process used while the program ran, or 0 if that is unknown.
	WatcherTime time.Duration
	// CPUTime is that of the program and the children that it waited for.
	CPUTime time.Duration
	// PeakResident is the most memory that one of them held, in bytes, or 0 if that is unknown.
	PeakResident int64
	// Status follows the shells: 128 plus its number for a signal.
	Status int
	// Signal describes the signal that ended the program, if one did.
	Signal string
	// Strays is set if children were still running, and had to be ended.
	Strays bool
}

// Wait waits for the program, or ends it once the context is done. Then it ends its remaining children.
func (t *Tree) Wait(ctx context.Context) Exit {
	before := ownTime()
	ended := make(chan struct{})
	var at time.Time
	go func() {
		_ = t.command.Wait() // the state says how it ended
		at = time.Now()
		close(ended)
	}()
	select {
	case <-ended:
	case <-ctx.Done():
		t.end()
		<-ended
	}
	state := t.command.ProcessState
	exit := exitOf(state)
	exit.At, exit.WatcherTime = at, ownTime()-before
	exit.CPUTime, exit.PeakResident = state.UserTime()+state.SystemTime(), peakResident(state)
	exit.Strays = t.end()
	return exit
}
