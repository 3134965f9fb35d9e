package model

import "time"

// WallClock is the source of a run whose one step is its whole command. That step is not cold, as none can follow it.
const WallClock = "wall clock"

// A Recording is what run.json says about how a run was made. What is unknown is empty.
type Recording struct {
	// Command is empty for records that came over a socket.
	Command []string
	// Fingerprint is the same for the runs of a kernel file's variant until that is edited.
	Fingerprint string
	// Listened is the address on which such records were received.
	Listened string
	Start    time.Time
	// Duration is in nanoseconds, and missing if the recorder did not see the end.
	Duration float64
	// ExitStatus is nil if no program ended with one.
	ExitStatus *int
	// Incomplete says why the run did not reach its end.
	Incomplete             string
	Device, Driver, Commit string
	// Modified is set if tracked files differed from the commit.
	Modified bool
	// CommitDate is when the commit was made, and CommitDepth counts it and its ancestors.
	CommitDate  time.Time
	CommitDepth int
	// Alpha is the chance of a false alarm that the look after this run was allowed, or 0 for a fixed number of runs.
	Alpha float64
	// Notes say what was not measured, and why.
	Notes []string
}
