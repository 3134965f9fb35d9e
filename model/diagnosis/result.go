// Package diagnosis says what bounds a step, what makes it longer than it need be, where in the program that is,
// and about what removing it would gain.
package diagnosis

import (
	"github.com/pulsereport/pulsereport/model"
	"github.com/pulsereport/pulsereport/model/profile"
)

// The kinds of cause.
const (
	HostWork        = "host-work"
	Synchronisation = "synchronisation"
	LaunchOverhead  = "launch-overhead"
	Allocation      = "allocation"
	// StreamWait is idle time in which the next work is already queued.
	StreamWait   = "stream-wait"
	PageableCopy = "pageable-copy"
	// SerialCopy could run beside kernels.
	SerialCopy           = "serial-copy"
	RepeatedUpload       = "repeated-upload"
	ExposedCommunication = "exposed-communication"
	Straggler            = "straggler"
	// Compilation is a cause only where the figures come from cold steps.
	Compilation = "compilation"
)

// Title names a kind of cause for a reader. A kind from a later release stays as it is.
func Title(kind string) string {
	if title, known := titles[kind]; known {
		return title
	}
	return kind
}

var titles = map[string]string{
	HostWork: "Host work", Synchronisation: "Synchronisation", LaunchOverhead: "Launch overhead", Allocation: "Allocation",
	StreamWait: "Queued work waits", PageableCopy: "Pageable copy", SerialCopy: "Serial copy",
	RepeatedUpload: "Repeated upload", ExposedCommunication: "Exposed communication", Straggler: "Straggler",
	Compilation: "Compilation",
}

// An Analysis holds the diagnoses of those revisions whose inputs allow one.
type Analysis struct{ Revisions []*Diagnosis }

// Of gives a revision's diagnosis, or nil. The analysis may be nil too.
func (a *Analysis) Of(revision *profile.Revision) *Diagnosis {
	if a == nil {
		return nil
	}
	for _, d := range a.Revisions {
		if d.Revision.SameRuns(revision) {
			return d
		}
	}
	return nil
}

// A Diagnosis is that of one revision.
type Diagnosis struct {
	Revision *profile.Revision
	model.Diagnosis

	stretches map[*profile.Run][]Stretch
}

// A Stretch is a piece of a trace's time that has one cause. Those of a device never overlap.
type Stretch struct {
	model.Interval
	// Device indexes the trace's devices.
	Device int32
	// Cause indexes [model.Diagnosis.Causes]. It is [model.None] if the cause is too small to be listed, or the
	// stretch is not of the rank that was diagnosed.
	Cause int32
	Kind  string
	// Idle is set for a gap, or a part of one. Any other stretch is a copy or communication that kernels wait for.
	Idle bool
}

// Stretches lists those of all steps of a run, by device and then in time. It is empty without a trace, and the
// diagnosis may be nil.
func (d *Diagnosis) Stretches(run *profile.Run) []Stretch {
	if d == nil {
		return nil
	}
	return d.stretches[run]
}
