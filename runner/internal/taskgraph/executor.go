package taskgraph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/pulsereport/pulsereport/runner/internal/logs"
	"github.com/pulsereport/pulsereport/runner/internal/opencl"
)

// A Sink takes executions in their order. It is called from a goroutine of its own.
type Sink interface {
	Write(batch []logs.Execution) error
}

// Options set up an executor.
type Options struct {
	// Device may be nil if only [Executor.ExecuteOnHost] is used.
	Device *opencl.Device
	// Sink is nil to turn profiling off.
	Sink Sink
	// SparseSteps, if not 0, is how many steps will run, of which only a few are to have their commands timed.
	SparseSteps int
	// Power, if not nil, gives the latest reading of a sampler, or NaN. It must not wait for the driver.
	Power func() (milliwatts float64)
}

// An Executor runs graphs on one device, one at a time.
type Executor struct {
	ctx       context.Context
	device    opencl.Device
	queue     *opencl.Queue
	recorder  *recorder
	power     func() float64
	residents map[*Buffer]*resident
	programs  map[Source]opencl.Program
	plans     map[*Graph][]command
	// waits holds how long the device worked on after each graph was last queued.
	waits map[*Graph]time.Duration
	warm  Warm
	// leader is the graph that ran first. A step starts whenever it runs.
	leader *Graph
	// sparse is nil if every step is timed.
	sparse *schedule
	peak   logs.Work
}

// Warm describes the executions since the last that was a graph's first.
type Warm struct {
	// The interval includes the time it took to record the last executions.
	logs.Interval
	Launches int
	// steps holds the time that the graphs of each step took.
	steps []time.Duration
}

// MedianStep is 0 if there was no warm step.
func (w Warm) MedianStep() time.Duration {
	if len(w.steps) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(w.steps))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// RestartWarm leaves out of [Executor.Warm] whatever has happened so far.
func (e *Executor) RestartWarm() {
	now := time.Now()
	e.warm = Warm{Interval: logs.Interval{Start: now, End: now}}
}

// Open starts an executor, which refuses further executions once ctx is done.
func Open(ctx context.Context, options Options) (e *Executor, err error) {
	e = &Executor{
		ctx: ctx, power: options.Power,
		residents: map[*Buffer]*resident{}, programs: map[Source]opencl.Program{},
		plans: map[*Graph][]command{}, waits: map[*Graph]time.Duration{},
	}
	if options.Device != nil {
		e.device = *options.Device
		if e.queue, err = opencl.Open(e.device, options.Sink != nil); err != nil {
			return nil, fmt.Errorf("%s: %w", e.device.Name, err)
		}
	}
	if options.Sink != nil {
		e.recorder = startRecorder(e.queue, e.device, options.Sink)
	}
	if options.Sink != nil && options.SparseSteps > 0 {
		e.sparse = newSchedule(options.SparseSteps)
	}
	return e, nil
}

// SetPeak puts what the device can do in a second into the records from now on.
func (e *Executor) SetPeak(peak logs.Work) { e.peak = peak }

// Profiled reports whether executions are recorded.
func (e *Executor) Profiled() bool { return e.recorder != nil }

// Device is the executor's device, or the zero value if it has none.
func (e *Executor) Device() opencl.Device { return e.device }

// Warm is complete after [Executor.Close].
func (e *Executor) Warm() Warm { return e.warm }

// Close records what is outstanding and releases the device.
func (e *Executor) Close() (err error) {
	if e.recorder != nil {
		err = e.recorder.stop()
		e.warm.End = e.warm.End.Add(e.recorder.overtime)
		e.recorder = nil
	}
	if e.queue != nil {
		err = errors.Join(err, e.queue.Close())
	}
	return err
}

// Execute runs a graph and waits for it, once, so that its downloads can be read.
func (e *Executor) Execute(g *Graph) error {
	if err := e.ctx.Err(); err != nil {
		return err
	}
	if e.recorder != nil {
		e.recorder.executing.Store(true)
		defer e.recorder.executing.Store(false)
	}
	done, err := e.execute(g)
	if err != nil {
		return fmt.Errorf("graph %s: %w", g.Name, err)
	}
	if e.power != nil {
		done.milliwatts = e.power()
	}
	return e.record(done)
}

// Repeat executes a graph several times.
func (e *Executor) Repeat(g *Graph, times int) error {
	for range times {
		if err := e.Execute(g); err != nil {
			return err
		}
	}
	return nil
}

func (e *Executor) execute(g *Graph) (done finished, err error) {
	if e.queue == nil {
		return done, errors.New("the executor has no device")
	}
	e.leader = cmp.Or(e.leader, g)
	timed := e.recorder != nil && (e.sparse == nil || e.sparse.times(g, g == e.leader, time.Now()))
	if err := e.queue.SetTimed(timed); err != nil {
		return done, err
	}
	done = finished{graph: g.Name, plan: e.plans[g], sparse: e.sparse != nil, untimed: !timed, work: g.Work, peak: e.peak}
	done.total.Start = time.Now()
	first := done.plan == nil
	if first {
		if done.plan, err = e.prepare(g); err != nil {
			return done, err
		}
	}
	done.submitted = time.Now()
	done.events, err = e.submit(done.plan, timed)
	queued := time.Now()
	if err == nil && timed {
		// Earlier executions' events are read while the device works on this one. To keep that
		// out of this one's time, it stops well before the device is likely to have finished.
		err = e.queue.Flush()
		e.recorder.collectUntil(queued.Add(e.waits[g] / 2))
	}
	// Even after a fault the driver must be done with the host's buffers.
	// A kernel that crashed makes later launches fail as well, so its fault comes first.
	if err := cmp.Or(e.queue.Finish(), err); err != nil {
		_, _ = e.queue.Collect(nil, done.events)
		return done, err
	}
	done.total.End = time.Now()
	e.waits[g] = done.total.End.Sub(queued)
	e.warm.End, e.warm.Launches = done.total.End, e.warm.Launches+len(g.Tasks)
	if g == e.leader {
		e.warm.steps = append(e.warm.steps, 0)
	}
	if last := len(e.warm.steps) - 1; last >= 0 {
		e.warm.steps[last] += done.total.Duration()
	}
	if first {
		e.plans[g] = again(done.plan)
		e.RestartWarm()
	}
	return done, nil
}

func (e *Executor) submit(plan []command, timed bool) (events []opencl.Event, err error) {
	if timed {
		events = make([]opencl.Event, 0, len(plan))
	}
	for i := range plan {
		var event opencl.Event
		switch c := &plan[i]; c.op {
		case logs.UploadOnce, logs.UploadAlways:
			if event, err = e.queue.Write(c.buffer.memory, c.buffer.host); err != nil {
				return events, fmt.Errorf("uploading %s: %w", c.buffer.name, err)
			}
		case logs.Download:
			if event, err = e.queue.Read(c.buffer.memory, c.buffer.destination()); err != nil {
				return events, fmt.Errorf("downloading %s: %w", c.buffer.name, err)
			}
		case logs.Launch:
			if event, err = e.queue.Launch(c.kernel, c.task.Global, c.task.Local); err != nil {
				return events, fmt.Errorf("task %s: %w", c.task.Name, err)
			}
		}
		if event != 0 {
			events = append(events, event)
		}
	}
	return events, nil
}

// HostDevice stands for the device in the records of [Executor.ExecuteOnHost].
const HostDevice = "Go on " + runtime.GOARCH

// ExecuteOnHost records a call as a graph of one task, of which only the names are used. It needs no device.
func (e *Executor) ExecuteOnHost(graph string, task Task, work func() error) error {
	if err := e.ctx.Err(); err != nil {
		return err
	}
	start := time.Now()
	if err := work(); err != nil {
		return err
	}
	e.warm.End, e.warm.Launches = time.Now(), e.warm.Launches+1
	if e.warm.Start.IsZero() {
		e.warm.Start, e.warm.Launches = e.warm.End, 0
	}
	return e.record(finished{graph: graph, onHost: true, total: logs.Interval{Start: start, End: e.warm.End},
		plan: []command{{op: logs.Launch, task: &task}}})
}

func (e *Executor) record(done finished) error {
	if e.recorder == nil {
		return nil
	}
	return e.recorder.add(done)
}
