package taskgraph

import (
	"cmp"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pulsereport/pulsereport/runner/internal/logs"
	"github.com/pulsereport/pulsereport/runner/internal/opencl"
)

// A recorder reads events in batches, and hands records to the sink from a goroutine
// that wakes by the clock: waking it for each execution would slow the launches.
type recorder struct {
	queue   *opencl.Queue
	device  logs.Device
	sink    Sink
	quit    chan struct{}
	stopped sync.WaitGroup
	// writing keeps batches in order.
	writing sync.Mutex
	// compiling sums the builds and first dispatches of what was written. It belongs to writing.
	compiling time.Duration
	// executing is set while the executor runs a graph, which reading events from another thread would slow.
	executing atomic.Bool

	mutex sync.Mutex
	// Of the waiting executions, those before collected have their timings.
	waiting   []finished
	collected int
	// err is the first fault, after which nothing is written. Once add has returned it, it is reported.
	err      error
	reported bool
	// overtime is how long the recorder has worked since lastEnd, the end of the last execution.
	lastEnd  time.Time
	overtime time.Duration
}

const (
	// writeInterval bounds what a kill can lose.
	writeInterval = 10 * time.Millisecond
	// backlog is how many executions may wait for a slow sink before the executor waits in turn.
	backlog = 4096
)

func startRecorder(queue *opencl.Queue, device opencl.Device, sink Sink) *recorder {
	r := &recorder{
		queue: queue, sink: sink, quit: make(chan struct{}),
		device: logs.Device{Backend: "OPENCL", ID: device.ID, Platform: device.Platform, Name: device.Name},
	}
	if queue != nil {
		r.device.Tick = queue.Tick()
	}
	r.stopped.Go(func() {
		ticker := time.NewTicker(writeInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				r.write()
			case <-r.quit:
				return
			}
		}
	})
	return r
}

// add returns the fault of an earlier batch, so that a run does not go on unrecorded.
func (r *recorder) add(done finished) error {
	// Only the newest execution's events may wait for the device to be busy again.
	r.collect()
	r.mutex.Lock()
	r.waiting, r.lastEnd, r.overtime = append(r.waiting, done), done.total.End, 0
	full, err := len(r.waiting) >= backlog, r.err
	r.reported = err != nil
	r.mutex.Unlock()
	if full {
		r.write()
	}
	return err
}

func (r *recorder) stop() error {
	close(r.quit)
	r.stopped.Wait()
	r.write()
	if r.reported {
		return nil
	}
	return r.err
}

// collect reads the events of the waiting executions.
func (r *recorder) collect() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for r.collectSome(math.MaxInt) {
	}
}

// collectUntil reads what it can by the deadline.
func (r *recorder) collectUntil(deadline time.Time) {
	if !r.mutex.TryLock() {
		return
	}
	defer r.mutex.Unlock()
	const betweenLooksAtTheClock = 2
	for time.Now().Before(deadline) && r.collectSome(betweenLooksAtTheClock) {
	}
}

// collectSome reads events of the oldest execution that lacks timings, and reports whether there was one.
func (r *recorder) collectSome(most int) bool {
	if r.collected == len(r.waiting) {
		return false
	}
	done := &r.waiting[r.collected]
	unread := done.events[len(done.timings):]
	var err error
	done.timings, err = r.queue.Collect(done.timings, unread[:min(most, len(unread))])
	r.err = cmp.Or(r.err, err)
	if len(done.timings) == len(done.events) {
		r.collected++
	}
	return true
}

func (r *recorder) write() {
	r.writing.Lock()
	defer r.writing.Unlock()
	start := time.Now()
	if !r.executing.Load() {
		r.collect()
	}
	r.mutex.Lock()
	ready, err := r.waiting[:r.collected], r.err
	r.waiting, r.collected = r.waiting[r.collected:], 0
	r.mutex.Unlock()
	if len(ready) == 0 || err != nil {
		return
	}
	batch := make([]logs.Execution, len(ready))
	for i := range ready {
		batch[i] = ready[i].describe(r.device)
		for _, c := range batch[i].Commands {
			if built := c.Compile.Duration(); built > 0 {
				r.compiling += built + c.Dispatch.Duration()
			}
		}
	}
	err = r.sink.Write(batch)

	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.err = cmp.Or(r.err, err)
	r.overtime += min(time.Since(start), time.Since(r.lastEnd))
}
