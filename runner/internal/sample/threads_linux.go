package sample

import (
	"math"
	"slices"
	"time"

	"github.com/pulsereport/pulsereport/model"
)

const (
	cpuSignal = "cpu.time"
	// mostNamedThreads bounds the signals of single threads. The process's totals cover the rest.
	mostNamedThreads = 200
	// sweepParts gives the sweeps of a process at most this part of a core.
	sweepParts = 400
	// A thread that has not run for restingAfter samples is read only in sweeps of all threads.
	// One is made every sweepEvery samples, and when the process has used more than
	// unexplainedTime nanoseconds beyond what its other threads account for.
	restingAfter    = 3
	sweepEvery      = 25
	unexplainedTime = 500e3
)

type thread struct {
	id              int
	times, children file
	// running and waiting are in nanoseconds; slices counts the times that it was put on a processor.
	running, waiting, slices float64
	// lastRan is the number of the sample in which it last had run.
	lastRan int
	// readAt is when it was last read, and loggedAt when its signal got its last row.
	readAt, loggedAt time.Time
	signal           *threadSignal
}

func (t *thread) close() {
	t.times.close()
	t.children.close()
}

// A threadSet is the threads of one process.
type threadSet struct {
	threads            []*thread
	sweeps             pacer
	samples, lastSweep int
	// explainedAt is the last time at which no resting thread can have run for long.
	explainedAt time.Time
	// explained is the part of the process's time that needs no sweep.
	explained float64
	// stale is set when a thread has ended, since another may have taken its place.
	stale bool
}

// A threadLog writes the signals that come from threads.
type threadLog struct {
	writer *Writer
	// scheduled is set if the kernel keeps scheduler statistics. Otherwise only times are known, in ticks.
	scheduled        bool
	names            map[string]int
	named            int
	unnamed          []*threadSignal
	waiting, slices  float64
	waited, switched *counter
	previous         time.Time
}

func newThreadLog(w *Writer, scheduled bool) *threadLog {
	return &threadLog{
		writer: w, scheduled: scheduled, names: map[string]int{},
		waited:   w.counter(model.Signal{Name: "run-queue.wait", Layer: model.OperatingSystem, Unit: model.Nanoseconds}),
		switched: w.counter(model.Signal{Name: "context-switches", Layer: model.OperatingSystem, Unit: model.Count}),
	}
}

// record ends a sample.
func (l *threadLog) record(at time.Time) {
	if l.scheduled {
		l.waited.reach(at, l.waiting)
		l.switched.reach(at, l.slices)
	}
	l.previous = at
	l.release(at.Add(-namingTime))
}

// read reads a process's threads, and gives the children of those that ran.
func (l *threadLog) read(r *reader, p *process, now time.Time) (children []int) {
	p.samples++
	if p.stale || len(p.threads) != p.threadCount {
		l.findThreads(p)
	}
	readThose := func(wanted func(*thread) bool) {
		p.threads = slices.DeleteFunc(p.threads, func(t *thread) bool {
			if !wanted(t) {
				return false
			}
			ran, alive := l.readThread(r, p, t, now)
			if ran {
				for _, child := range r.numbers(r.text(t.children), math.MaxInt) {
					children = append(children, int(child))
				}
			}
			return !alive
		})
	}
	readThose(func(t *thread) bool { return p.samples-t.lastRan <= restingAfter })
	if p.sweeps.due(now) && (p.ownTime-p.explained > unexplainedTime || p.samples-p.lastSweep >= sweepEvery) {
		began := time.Now()
		readThose(func(t *thread) bool { return t.readAt != now })
		p.explained, p.lastSweep = p.ownTime, p.samples
		p.sweeps.spent(now, time.Since(began), 0, sweepParts)
	}
	if p.ownTime-p.explained <= unexplainedTime {
		p.explainedAt = now
	}
	return children
}

func (l *threadLog) findThreads(p *process) {
	known := make(map[int]bool, len(p.threads))
	for _, t := range p.threads {
		known[t.id] = true
	}
	times := "stat"
	if l.scheduled {
		times = "schedstat"
	}
	for _, id := range numberedEntries(processPath(p.id, "task")) {
		if !known[id] {
			p.threads = append(p.threads, &thread{
				id: id, times: openFile(taskPath(p.id, id, times)), children: openFile(taskPath(p.id, id, "children")), lastRan: p.samples,
			})
		}
	}
	p.stale = false
}

func (l *threadLog) readThread(r *reader, p *process, t *thread, now time.Time) (ran, alive bool) {
	var running, waiting, slices float64
	if l.scheduled {
		if fields := r.numbers(r.text(t.times), 3); len(fields) == 3 {
			running, waiting, slices, alive = fields[0], fields[1], fields[2], true
		}
	} else if stat, found := r.stat(t.times); found {
		running, alive = (stat[userTimeField]+stat[userTimeField+1])*clockTick, true
	}
	if !alive {
		t.close()
		p.stale = true
		return false, false
	}
	used := running - t.running
	if ran = used > 0 || slices > t.slices || t.readAt.IsZero(); ran {
		t.lastRan = p.samples
		p.explained += max(used, 0)
		l.waiting += max(waiting-t.waiting, 0)
		l.slices += max(slices-t.slices, 0)
	}
	if used > 0 {
		l.log(r, p, t, now, used)
	}
	t.running, t.waiting, t.slices, t.readAt = running, waiting, slices, now
	return ran, true
}

// log writes a thread's time. A stretch in which it did not run takes one row, however long.
func (l *threadLog) log(r *reader, p *process, t *thread, now time.Time, used float64) {
	since := t.readAt
	if since.IsZero() {
		since = l.previous
	}
	if p.explainedAt.After(since) {
		since = p.explainedAt
	}
	switch starts := l.checkName(r, p, t, now); {
	case t.signal == nil:
		return
	case starts:
		t.signal.add(since, model.Missing())
	case t.loggedAt != since:
		t.signal.add(since, 0)
	}
	t.signal.add(now, used)
	t.loggedAt = now
}
