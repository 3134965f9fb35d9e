// Package logs writes the files of a run directory that describe executions:
// TornadoVM's profiler records and bytecodes, a trace for Perfetto, and the
// time at which each record ended.
package logs

import "time"

// A Device is where an execution ran.
type Device struct {
	// Backend is one of TornadoVM's names, such as OPENCL.
	Backend            string
	ID, Platform, Name string
	// Tick is the nanoseconds in a unit of the driver's event times, by which they were converted. 0 stands for 1.
	Tick float64
}

// An Op is what a command does. Each is one of TornadoVM's bytecodes.
type Op int

// The ops up to Download are work for the device; the rest is bookkeeping.
const (
	UploadOnce Op = iota
	UploadAlways
	Launch
	Download
	// Present is an upload that was not needed, because it was done once before.
	Present
	Allocate
	// OnDevice uses a buffer that another graph persisted.
	OnDevice
	Persist
	// Retain ends the use of a buffer, which stays allocated for the next execution.
	Retain
)

// IsWork reports whether the op takes time on the device.
func (o Op) IsWork() bool { return o <= Download }

// A Buffer identifies data in the bytecodes.
type Buffer struct {
	Name  string
	ID    uint32
	Bytes int64
}

// An Interval is a stretch of time. The zero value was not measured.
type Interval struct{ Start, End time.Time }

// Duration is the interval's length.
func (i Interval) Duration() time.Duration { return i.End.Sub(i.Start) }

func (i Interval) measured() bool { return !i.Start.IsZero() }

// Work is bytes of global memory and arithmetic operations. Either is 0 if unknown.
type Work struct{ Bytes, Operations float64 }

// A Command is one bytecode of an execution.
type Command struct {
	Op     Op
	Buffer Buffer
	// Task, Class and Method name a launch.
	Task, Class, Method    string
	Compile, Dispatch, Run Interval
	Work                   Work
}

// An Execution is one pass of one graph.
type Execution struct {
	Graph    string
	Device   Device
	Total    Interval
	Commands []Command
	// Milliwatts is the device's power when the execution ended. Unless above 0 it was not measured.
	Milliwatts float64
	// Sparse is set for every execution of sparse profiling. Most are Untimed: they have a total, and no commands.
	Sparse, Untimed bool
	// Work stands in for the sum of the commands'. Peak is the most that the device was seen to do in a second.
	Work, Peak Work
}
