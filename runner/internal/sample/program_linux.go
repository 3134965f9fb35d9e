package sample

import (
	"os"
	"slices"
	"time"

	"github.com/pulsereport/pulsereport/model"
)

// The quantities that the kernel totals for a process.
const (
	cpuTime = iota
	minorFaults
	majorFaults
	readBytes
	writtenBytes
	quantities
)

type totals [quantities]float64

func (t *totals) add(other totals) {
	for i := range t {
		t[i] += other[i]
	}
}

// A Program samples a process and its children.
type Program struct {
	// processes has parents before their children. A child that is collected
	// between two reads is then missed for one sample, and never counted twice.
	processes []*process
	// departed sums the processes that ended and that no followed parent collected.
	departed totals
	counters [quantities]*counter
	resident series
	peak     float64
	threads  *threadLog
	hardware *hardware
	reader   reader
	// scans paces the search of all of /proc, on kernels that do not list a thread's children.
	scans         pacer
	listsChildren bool
}

// NewProgram prepares to sample, and says what cannot be measured. The program must
// be started next, from the same locked thread, for it to inherit the hardware counters.
func NewProgram(w *Writer) (*Program, []string) {
	p := &Program{resident: w.series(model.Signal{Name: "memory.resident", Layer: model.OperatingSystem, Unit: model.Bytes, Kind: model.Gauge})}
	count := func(name string, unit model.Unit) *counter {
		return w.counter(model.Signal{Name: name, Layer: model.OperatingSystem, Unit: unit})
	}
	p.counters[cpuTime] = count(cpuSignal, model.Nanoseconds)
	p.counters[minorFaults], p.counters[majorFaults] = count("page-faults.minor", model.Count), count("page-faults.major", model.Count)
	var notes []string
	if p.reader.offers("io") {
		p.counters[readBytes], p.counters[writtenBytes] = count("io.read", model.Bytes), count("io.written", model.Bytes)
	} else {
		notes = append(notes, "I/O is not measured: this kernel has no /proc/PID/io.")
	}
	p.threads = newThreadLog(w, p.reader.offers("schedstat"))
	if !p.threads.scheduled {
		notes = append(notes, "Context switches and run-queue wait are not measured: this kernel has no /proc/PID/schedstat.")
	}
	_, err := os.Stat(taskPath(os.Getpid(), os.Getpid(), "children"))
	p.listsChildren = err == nil
	var missing []string
	p.hardware, missing = openHardware(w, hardwareEvents())
	return p, append(notes, missing...)
}

// Follow starts the signals of a process that began at the given time.
func (p *Program) Follow(pid int, began time.Time) {
	p.adopt(pid)
	p.record(began, totals{})
	p.threads.record(began)
	p.hardware.begin(began)
}

// IDs gives the processes that are followed now.
func (p *Program) IDs() (ids []int) {
	for _, followed := range p.processes {
		ids = append(ids, followed.id)
	}
	return ids
}

// PeakResident is the highest sample of the memory that the processes held together, and 0 without one.
func (p *Program) PeakResident() int64 { return int64(p.peak) }

func (p *Program) follows(pid int) bool {
	return slices.ContainsFunc(p.processes, func(followed *process) bool { return followed.id == pid })
}

func (p *Program) adopt(pid int) {
	if !p.follows(pid) {
		p.processes = append(p.processes, openProcess(pid))
	}
}

// Sample takes one reading of every signal.
func (p *Program) Sample() {
	now := time.Now()
	if !p.listsChildren && p.scans.due(now) {
		p.scanForChildren()
		p.scans.spent(now, time.Since(now), 0, sweepParts)
	}
	var sum totals
	resident := 0.0
	// The list grows while it is walked, so a new child is read at once.
	for i := 0; i < len(p.processes); i++ {
		followed := p.processes[i]
		if followed.ended = !followed.read(&p.reader); followed.ended {
			continue
		}
		sum.add(followed.totals)
		resident += followed.resident
		for _, child := range p.threads.read(&p.reader, followed, now) {
			p.adopt(child)
		}
	}
	p.forgetEnded()
	if len(p.processes) > 0 {
		sum.add(p.departed)
		p.record(now, sum)
		// A process that has exited has no memory left to measure.
		if resident > 0 {
			p.resident.add(now, resident)
			p.peak = max(p.peak, resident)
		}
		p.threads.record(now)
	}
	p.hardware.sample(now, len(p.processes) == 0)
}

// Finish takes the last sample, and writes the rows that still wait for their threads' names.
func (p *Program) Finish() {
	p.Sample()
	p.threads.release(time.Now())
}

func (p *Program) record(at time.Time, sum totals) {
	for i, c := range p.counters {
		if c != nil {
			c.reach(at, sum[i])
		}
	}
}

func (p *Program) forgetEnded() {
	for _, followed := range p.processes {
		if followed.ended && !p.follows(followed.parent) {
			p.departed.add(followed.totals)
		}
	}
	p.processes = slices.DeleteFunc(p.processes, func(followed *process) bool {
		if followed.ended {
			followed.close()
		}
		return followed.ended
	})
}

func (p *Program) scanForChildren() {
	for _, pid := range numberedEntries("/proc") {
		file := openFile(processPath(pid, "stat"))
		if stat, found := p.reader.stat(file); found && p.follows(int(stat[parentField])) {
			p.adopt(pid)
		}
		file.close()
	}
}

// Close releases the files that were kept open.
func (p *Program) Close() {
	for _, followed := range p.processes {
		followed.close()
	}
	p.hardware.close()
}
