package taskgraph

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pulsereport/pulsereport/runner/internal/logs"
)

// These do work that is no part of the profile.

// Fetch gives the content that a buffer has on the device, and leaves its copy on the host as it is.
func (e *Executor) Fetch(buffer *Buffer) ([]byte, error) {
	r := e.residents[buffer]
	if r == nil {
		return nil, fmt.Errorf("buffer %s is not on the device", buffer.name)
	}
	if err := e.queue.SetTimed(false); err != nil {
		return nil, err
	}
	content := make([]byte, buffer.bytes)
	_, err := e.queue.Read(r.memory, content)
	return content, errors.Join(err, e.queue.Finish())
}

// KernelTimes holds the length of each launch by its task's name.
type KernelTimes map[string][]time.Duration

// Write makes it a [Sink].
func (k KernelTimes) Write(batch []logs.Execution) error {
	for _, execution := range batch {
		for _, c := range execution.Commands {
			if c.Op == logs.Launch && !execution.Untimed {
				k[c.Task] = append(k[c.Task], c.Run.Duration())
			}
		}
	}
	return nil
}

// Median is that of a task which has run.
func (k KernelTimes) Median(task string) time.Duration {
	return slices.Sorted(slices.Values(k[task]))[(len(k[task])-1)/2]
}

// Aside gives work another executor on the same device, which shares no buffer with this one.
func (e *Executor) Aside(work func(*Executor) error) (KernelTimes, error) {
	times := KernelTimes{}
	other, err := Open(e.ctx, Options{Device: &e.device, Sink: times})
	if err != nil {
		return nil, err
	}
	return times, errors.Join(work(other), other.Close())
}

// CompileTime is what the driver has taken to build kernels, including the wait at their first launch, where
// some drivers finish. Without a profiler it is not measured.
func (e *Executor) CompileTime() (_ time.Duration, measured bool) {
	if e.recorder == nil {
		return 0, false
	}
	e.recorder.write()
	e.recorder.writing.Lock()
	defer e.recorder.writing.Unlock()
	return e.recorder.compiling, true
}
