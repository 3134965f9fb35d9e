//go:build !linux

package sample

import "time"

// A Program would sample a process and its children, which needs Linux.
type Program struct{}

// NewProgram says that nothing is measured.
func NewProgram(*Writer) (*Program, []string) {
	return &Program{}, []string{"Threads, memory, I/O and hardware counters are not measured: that needs Linux."}
}

// Follow does nothing.
func (*Program) Follow(int, time.Time) {}

// Sample does nothing.
func (*Program) Sample() {}

// Finish does nothing.
func (*Program) Finish() {}

// IDs knows of no process.
func (*Program) IDs() []int { return nil }

// PeakResident has no sample.
func (*Program) PeakResident() int64 { return 0 }

// Close does nothing.
func (*Program) Close() {}
